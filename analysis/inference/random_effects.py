"""The random effects that follow from how a study's units and conditions are crossed and nested.

docs/ratings.md states the rules in words.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from ...stimuli.listing import listed
from ..models import quote
from .answers import filled, present

FEWEST_SAMPLED = 3
"""Two speakers or sentences do not show how others would vary, so results are for those two."""

Group = tuple[str, ...]
"""Columns whose combinations are the levels of a random effect: `("listener", "system")`."""


class Groupings:
    """How combinations of columns divide the rows."""

    def __init__(self, rows: pd.DataFrame) -> None:
        self.rows = rows
        self._known: dict[Group, np.ndarray] = {(): np.zeros(len(rows), dtype=np.int32)}

    def codes(self, *columns: str) -> np.ndarray:
        """Levels numbered by first appearance, so that groupings which are alike get equal arrays."""
        if columns not in self._known:
            if len(columns) == 1:
                values = self.rows[columns[0]].array
            else:
                values = self.codes(*columns[:-1]) * np.int64(len(self.rows)) + self.codes(columns[-1])
            self._known[columns] = pd.factorize(values, use_na_sentinel=False)[0].astype(np.int32)
        return self._known[columns]

    def count(self, *columns: str) -> int:
        return int(self.codes(*columns).max(initial=-1)) + 1

    def determine(self, columns: Group, others: Group) -> bool:
        """Whether rows that agree on `columns` always agree on `others`."""
        known, other = self.codes(*columns), self.codes(*others)
        value = np.zeros(len(known), dtype=np.int32)
        value[known] = other
        return bool((value[known] == other).all())


@dataclass(frozen=True)
class RandomEffects:
    groups: dict[Group, list[Group]]
    """Each random intercept, with the others that the design cannot tell from it."""
    residual: list[Group]
    """Those whose levels hold too few answers to be told from the residual."""
    unsampled: list[str]
    """Units of which there are too few to generalise over, such as the speakers of a two-voice study."""

    @property
    def notes(self) -> list[str]:
        notes = []
        merged = [(group, *others) for group, others in self.groups.items() if others]
        if merged:
            equations = "; ".join(" = ".join(map(random_term, alike)) for alike in merged)
            notes.append(f"Random effects that group the answers alike are fitted as one: {equations}.")
        if self.residual:
            names = listed(map(random_term, self.residual))
            notes.append(f"Merged with the residual, because their levels hold too few answers: {names}.")
        return notes


def random_effects(
    by: Groupings, factors: Sequence[str], terms: Sequence[str], units: Sequence[str]
) -> RandomEffects:
    """`terms` are the further factors, which enter as main effects."""
    known = [unit for unit in present(by.rows, *units) if filled(by.rows, unit).all()]
    unsampled = [unit for unit in known if unit != "listener" and by.count(unit) < FEWEST_SAMPLED]
    alike: dict[bytes, list[Group]] = {}
    for group in _candidates(by, factors, terms, [unit for unit in known if unit not in unsampled]):
        alike.setdefault(by.codes(*group).tobytes(), []).append(group)
    fixed = [tuple(factors), *((term,) for term in terms)]
    groups: dict[Group, list[Group]] = {}
    residual = []
    for group, *others in alike.values():
        if any(by.determine(cells, group) for cells in fixed):
            unsampled += [name[0] for name in (group, *others) if len(name) == 1]
        elif _too_few_answers(by, group):
            residual.append(group)
        else:
            groups[group] = others
    return RandomEffects(groups, residual, unsampled)


def random_term(group: Group, slopes: Sequence[str] = ()) -> str:
    return f"({'+'.join(['1', *map(quote, slopes)])}|{':'.join(map(quote, group))})"


def _tested_terms(factors: Sequence[str]) -> list[Group]:
    """The main effects and interactions that are concluded from.

    Where originals are rated too, systems are compared by their gain over the originals.
    """
    terms = [term for size in range(1, len(factors) + 1) for term in combinations(factors, size)]
    if "source" in factors:
        return [term for term in terms if "source" in term or "system" not in term]
    return terms


def _candidates(by: Groupings, factors: Sequence[str], terms: Sequence[str], units: list[str]) -> list[Group]:
    """An intercept for each unit, and one for each unit within the levels of whatever is tested."""
    finest = "recording" if "recording" in units else "stimulus"
    slopes = []
    for unit in units:
        tested = [] if _finer_unit_covers(by, unit, units) else _tested_terms(factors)
        if unit in ("listener", "speaker", finest):
            tested += [(term,) for term in terms]
        within = {column for column in (*factors, *terms) if not by.determine((unit,), (column,))}
        slopes += [(unit, *(column for column in term if column in within)) for term in tested]
    return list(dict.fromkeys([*((unit,) for unit in units), *slopes]))


def _finer_unit_covers(by: Groupings, unit: str, units: list[str]) -> bool:
    """Whether the unit needs no slopes, because the intercepts of stimuli or recordings are the same thing.

    A pair's slope from original to clone, for one, is the difference between its two recordings.
    """
    if unit == "item":
        return "speaker" in units and by.determine(("item",), ("speaker",))
    return unit == "recording" or (unit == "stimulus" and "recording" in units)


def _too_few_answers(by: Groupings, group: Group) -> bool:
    """Whether most answers are alone in their level."""
    return bool((np.bincount(by.codes(*group)) == 1).sum() > len(by.rows) / 2)
