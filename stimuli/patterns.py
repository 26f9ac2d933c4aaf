"""Patterns such as `{speaker}/{system}/{item}.wav`, which take labels out of paths and names."""

import re
from functools import lru_cache

_WILDCARD = re.compile(r"(\{[A-Za-z_][A-Za-z0-9_]*\}|\*+)")


class Pattern:
    """A name in braces takes some text and `*` skips any, each up to the first place where what follows fits.

    Slashes are matched from the right, so only the first part can span several folders. Case is ignored.
    """

    def __init__(self, pattern: str) -> None:
        self.wildcards: list[str] = _WILDCARD.findall(pattern)
        self.names = [wildcard[1:-1] for wildcard in self.wildcards if wildcard.startswith("{")]
        self._parts = pattern.split("/")

    def match(self, text: str) -> dict[str, str] | None:
        """The text that each name takes, or None when the pattern does not fit."""
        pieces = text.rsplit("/", len(self._parts) - 1)
        if len(pieces) < len(self._parts):
            return None
        found: dict[str, str] = {}
        for part, piece in zip(self._parts, pieces, strict=True):
            known = tuple((name, value) for name, value in found.items() if f"{{{name}}}" in part)
            if not (match := _expression(part, known).fullmatch(piece)):
                return None
            found |= match.groupdict()
        return {name: value.strip() for name, value in found.items()}


@lru_cache(maxsize=1024)
def _expression(part: str, known: tuple[tuple[str, str], ...]) -> re.Pattern[str]:
    """Atomic groups never go back on a match, so no pattern can take long."""
    opening, *texts = _WILDCARD.split(part)
    wildcards, texts_after = texts[::2], texts[1::2]
    taken = {name: re.escape(value) for name, value in known}
    expression = re.escape(opening)
    for number, (wildcard, text) in enumerate(zip(wildcards, texts_after, strict=True), start=1):
        name = wildcard.strip("{}")
        takes = taken.get(name, f"(?P<{name}>.+?)") if name.isidentifier() else ".*?"
        taken.setdefault(name, f"(?P={name})")  # A name that comes again must take the same text.
        end = r"\Z" if number == len(wildcards) else ""
        expression += f"(?>{takes}{re.escape(text)}{end})"
    return re.compile(expression, re.IGNORECASE | re.DOTALL)
