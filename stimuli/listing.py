"""Names in a sentence."""

from collections.abc import Iterable

LONGEST_NAME = 80


def listed(names: Iterable[object], conjunction: str = "and") -> str:
    """All of them: "a, b and c"."""
    words = [str(name) for name in names]
    if len(words) < 2:
        return "".join(words)
    return f"{', '.join(words[:-1])} {conjunction} {words[-1]}"


def some(names: Iterable[object], most: int = 8, conjunction: str = "and") -> str:
    """No more than `most` entries, however many and long a user's names are: "a, b and 12 others"."""
    words = [str(name) for name in names]
    if len(words) > most:
        words = [*words[: most - 1], f"{len(words) - most + 1:,} others"]
    short = (word if len(word) <= LONGEST_NAME else f"{word[:LONGEST_NAME]}…" for word in words)
    return listed(short, conjunction)
