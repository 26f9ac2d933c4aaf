"""Telling when two names are meant to be the same."""

import re
import unicodedata
from collections.abc import Iterable
from difflib import get_close_matches

_SEPARATORS = re.compile(r"(?:[\s_]|-(?![0-9]))+")
"""A hyphen before a digit may be a minus sign, so it is kept."""


def plain(name: str) -> str:
    """A name without its case, letter width, choice of separator or final full stop."""
    return _SEPARATORS.sub("_", unicodedata.normalize("NFKC", name).casefold().strip().rstrip(".。"))


def suggestion(name: str, choices: Iterable[str]) -> str:
    """A sentence that offers the closest choice, after a space; empty when none is close."""
    spellings = {plain(choice): choice for choice in choices}
    close = get_close_matches(plain(name)[:200], spellings, n=1)
    return f" Did you mean {spellings[close[0]]}?" if close else ""
