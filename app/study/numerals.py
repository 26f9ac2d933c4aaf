"""Labels that are numbers, such as `7`, `−3` or `0 (not at all)`."""

import re
from collections.abc import Sequence
from itertools import pairwise

_NUMERAL = re.compile(r"\s*([+\-−–]?\d+(?:\.\d+)?)(?:\s*$|\s*[(（:：=]|\s+(?![\-–]\s*\d|to \d))")


def _numeral(label: str) -> float | None:
    found = _NUMERAL.match(label)
    return float(re.sub("[−–]", "-", found[1])) if found else None


def numbering(labels: Sequence[str]) -> tuple[float, ...] | None:
    """The number of each label, or None if they are not numbered.

    Words may stand in for some numbers of a consecutive run, as in `Never, 1, 2, 3, Always`.
    """
    numerals = {
        place: number for place, label in enumerate(labels) if (number := _numeral(label)) is not None
    }
    if len(numerals) < 2 or len(set(numerals.values())) < len(numerals):
        return None
    if len(numerals) == len(labels):
        return tuple(numerals.values())
    start, *other_starts = {number - place for place, number in numerals.items()}
    return None if other_starts else tuple(start + place for place in range(len(labels)))


def own_values(labels: Sequence[str]) -> tuple[float, ...] | None:
    """The numbers of a scale that rises from a negative point, which would mislead if counted from 1."""
    numbers = numbering(labels)
    if numbers and numbers[0] < 0 and all(lower < higher for lower, higher in pairwise(numbers)):
        return numbers
    return None


def shortcut_keys(labels: Sequence[str]) -> list[str]:
    """The digit that chooses each option, if any does: the number that it shows, or else its place."""
    numbers = numbering(labels) or range(1, len(labels) + 1)
    return [f"{number:g}" if number in range(10) else "" for number in numbers]
