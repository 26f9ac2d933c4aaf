"""The two failures that a user is told about in words, with no traceback."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

Key = tuple[str | int, ...]
"""The way to a setting, with list positions counted from 0: `("blocks", 0, "per_listener")`."""


@dataclass(frozen=True)
class Problem:
    """One mistake and its place, so that a form can show it beside its field. It prints as a sentence."""

    message: str
    """What is wrong, and what to do."""
    file: str = ""
    key: Key = ()
    """The setting; in a table, the column."""
    line: int | None = None
    row: int | None = None
    """A table has rows in place of lines, numbered as a spreadsheet numbers them."""
    more_rows: int = 0
    """How many later rows have the same problem."""

    def __str__(self) -> str:
        places = [self.file]
        if self.row:
            places.append(f"row {self.row}" + (f" and {self.more_rows:,} more" if self.more_rows else ""))
        else:
            places += [f"line {self.line}" if self.line else "", key_text(self.key)]
        place = ", ".join(filter(None, places))
        return f"{place}: {self.message}" if place else self.message


def key_text(key: Key) -> str:
    """A key as the manual writes it, with list positions counted from 1: `blocks[1].per_listener`."""
    return "".join(f"[{step + 1}]" if isinstance(step, int) else f".{step}" for step in key).lstrip(".")


class InputError(ValueError):
    """A mistake in a user's file or option. Each problem says where, what, and what to do."""

    def __init__(self, *problems: Problem | str) -> None:
        super().__init__(*problems)
        self.problems = tuple(Problem(each) if isinstance(each, str) else each for each in problems)

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


class UnavailableError(RuntimeError):
    """An extra, a model, a database or a service that the job needs cannot be had."""


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise UnavailableError(
            f'This needs the extra "{extra}" ({error}). '
            f'In Soundalike\'s folder, run: pip install ".[{extra}]"'
        ) from error
