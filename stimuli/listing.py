"""Names in a sentence."""

from collections.abc import Iterable

LONGEST_NAME = 80


def listed(names: Iterable[object], conjunction: str = "and") -> str:
    """All of them: "a, b and c"."""
    words = [str(name) for name in names]
    if len(words) < 2:
        return "".join(words)
    return f"{', '.join(words[:-1])} {conjunction} {words[-1]}"


def a_few(phrases: Iterable[object], most: int = 4, conjunction: str = "and") -> str:
    """No more than `most` entries, each of them whole: "a, b and 12 others"."""
    entries = list(phrases)
    if len(entries) > most:
        entries = [*entries[: most - 1], f"{len(entries) - most + 1:,} others"]
    return listed(entries, conjunction)


def some(names: Iterable[object], most: int = 8, conjunction: str = "and") -> str:
    """`a_few` for a message about input, whose names may have any length: long ones are cut short."""
    short = (name if len(name) <= LONGEST_NAME else f"{name[:LONGEST_NAME]}…" for name in map(str, names))
    return a_few(short, most, conjunction)
