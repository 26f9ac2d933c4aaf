"""The model that a study's design calls for: its fixed factors, and the random effects that follow.

docs/ratings.md states the rules in words.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd

from ..models import quote
from ..report.wording import counted, listed
from .answers import filled, present, varying

FACTORS = ("source", "speaker_set", "system")
UNITS = ("listener", "speaker", "stimulus", "recording", "item")
"""What a study samples, and so what its conclusions have to generalise over."""
MOST_LEVELS = 40
"""Of a further term. A column with more is an identifier or free text."""
MANY_STIMULI = 2000
"""With more, a slope with two answers to a level takes minutes to fit, and is left to the residual."""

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
            self._known[columns] = pd.factorize(values)[0].astype(np.int32)
        return self._known[columns]

    def determine(self, columns: Group, others: Group) -> bool:
        """Whether rows that agree on `columns` always agree on `others`."""
        known, other = self.codes(*columns), self.codes(*others)
        value = np.zeros(len(known), dtype=np.int32)
        value[known] = other
        return bool((value[known] == other).all())


@dataclass(frozen=True)
class ModelPlan:
    data: pd.DataFrame
    """The rows that the model can use."""
    factors: tuple[str, ...]
    """Those of `FACTORS` that vary."""
    crossed: tuple[str, ...]
    """The factors in the formula. Where originals are a system of their own, that implies the source."""
    terms: tuple[str, ...]
    """Further columns, each added as a main effect."""
    groups: dict[Group, list[Group]]
    """Each random intercept, with the others that the design cannot tell from it."""
    slopes: dict[Group, list[str]]
    """The numeric terms that have a random slope in a group."""
    notes: tuple[str, ...]

    def formula(self, response: str = "rating") -> str:
        fixed = [part for part in ("*".join(self.crossed), *map(quote, self.terms)) if part]
        random = [_random_term(group, self.slopes.get(group, [])) for group in self.groups]
        return f"{response} ~ {' + '.join([*(fixed or ['1']), *random])}"


def design_of(answers: pd.DataFrame, terms: Sequence[str] = ()) -> ModelPlan:
    """Derive the model from which columns vary, and from how they are crossed and nested."""
    terms, term_notes = _usable_terms(answers, terms)
    answers, row_notes = _complete_rows(answers, [*varying(answers, *FACTORS), *terms])
    by = Groupings(answers)
    factors, terms, alias_notes = _distinct(by, varying(answers, *FACTORS), varying(answers, *terms))
    implied = {"source", "system"} <= set(factors) and by.determine(("system",), ("source",))
    covariates = [term for term in terms if is_covariate(answers, term)]
    groups, group_notes = _groups(by, factors, [term for term in terms if term not in covariates])
    slopes: dict[Group, list[str]] = {
        group: [term for term in covariates if not by.determine(group, (term,))]
        for group in groups
        if group in (("listener",), ("speaker",), ("stimulus",))
    }
    notes = (*term_notes, *row_notes, *alias_notes, *group_notes)
    return ModelPlan(answers, tuple(factors), tuple(factors[implied:]), tuple(terms), groups, slopes, notes)


def tested_terms(factors: Sequence[str]) -> list[tuple[str, ...]]:
    """The main effects and interactions that are concluded from.

    Where originals are rated too, systems are compared by their gain over the originals.
    """
    terms = [sum(parts, ()) for parts in product(*(((), (factor,)) for factor in factors))][1:]
    if "source" in factors:
        terms = [term for term in terms if "source" in term or "system" not in term]
    return sorted(terms, key=lambda term: (len(term), [FACTORS.index(factor) for factor in term]))


def is_covariate(rows: pd.DataFrame, column: str) -> bool:
    return pd.api.types.is_numeric_dtype(rows[column]) and not pd.api.types.is_bool_dtype(rows[column])


def _usable_terms(answers: pd.DataFrame, terms: Sequence[str]) -> tuple[list[str], list[str]]:
    usable, notes = [], []
    for term in dict.fromkeys(term for term in terms if term not in FACTORS):
        values = answers.loc[filled(answers, term), term].nunique() if term in answers else 0
        if values < 2:
            notes.append(f"The term {term} is left out: it does not vary among these answers.")
        elif values > MOST_LEVELS and not is_covariate(answers, term):
            notes.append(
                f"The term {term} is left out: it has {values} levels, and {MOST_LEVELS} is the limit."
            )
        else:
            usable.append(term)
    return usable, notes


def _complete_rows(answers: pd.DataFrame, columns: Sequence[str]) -> tuple[pd.DataFrame, list[str]]:
    if {"source", "system"} <= set(columns):
        ownerless = (answers["source"] == "original") & ~filled(answers, "system")
        if ownerless.any():
            order = dict.fromkeys([*answers["system"].astype("category").cat.categories, "original"])
            system = answers["system"].astype(str).mask(ownerless, "original")
            answers = answers.assign(system=pd.Categorical(system, list(order)))
    notes = []
    for column in columns:
        if missing := int((~filled(answers, column)).sum()):
            notes.append(f"The models leave out {counted(missing, 'answer')} with no {column}.")
            answers = answers[filled(answers, column)]
    factors = [column for column in columns if not is_covariate(answers, column)]
    return answers.assign(
        **{c: answers[c].astype("category").cat.remove_unused_categories() for c in factors}
    ), notes


def _distinct(by: Groupings, factors: list[str], terms: list[str]) -> tuple[list[str], list[str], list[str]]:
    """Of two columns of which one fixes the other, keep the earlier: the user's terms, then the factors."""

    def aliased(earlier: str, later: str) -> bool:
        if (earlier, later) == ("source", "system"):
            return by.determine(("source",), ("system",))
        ways = ((earlier, later), (later, earlier))
        return any(by.determine((a,), (b,)) for a, b in ways if not is_covariate(by.rows, a))

    kept: list[str] = []
    notes = []
    for column in (*terms, *factors):
        rival = next((earlier for earlier in kept if aliased(earlier, column)), None)
        if rival is None:
            kept.append(column)
        elif (rival, column) != ("source", "system"):
            notes.append(
                f"The model leaves out {column}, which this design cannot separate from {rival}: "
                f"an effect of {rival} may be one of {column}."
            )
    return [factor for factor in factors if factor in kept], [term for term in terms if term in kept], notes


def _candidates(by: Groupings, factors: list[str], terms: list[str]) -> list[Group]:
    """An intercept for each unit, and one for each unit within the levels of whatever is tested."""
    units = [unit for unit in present(by.rows, *UNITS) if filled(by.rows, unit).all()]
    further = [(term,) for term in terms]
    tracked = ("listener", "speaker", "recording" if "recording" in units else "stimulus")
    slopes = []
    for unit in units:
        covered = _finer_unit_covers(by, unit, units)
        within = {column for column in (*factors, *terms) if not by.determine((unit,), (column,))}
        for term in ([] if covered else tested_terms(factors)) + (further if unit in tracked else []):
            slopes.append((unit, *(column for column in term if column in within)))
    return list(dict.fromkeys([*((unit,) for unit in units), *slopes]))


def _finer_unit_covers(by: Groupings, unit: str, units: list[str]) -> bool:
    """The intercept of a recording is the slope of its pair, and of a sentence that only one speaker says."""
    if unit == "item":
        return "speaker" in units and by.determine(("item",), ("speaker",))
    return unit == "recording" or (unit == "stimulus" and "recording" in units)


def _groups(
    by: Groupings, factors: list[str], terms: list[str]
) -> tuple[dict[Group, list[Group]], list[str]]:
    alike: dict[bytes, list[Group]] = {}
    for group in _candidates(by, factors, terms):
        alike.setdefault(by.codes(*group).tobytes(), []).append(group)
    fixed = [tuple(factors), *((term,) for term in terms)]
    groups: dict[Group, list[Group]] = {}
    residual, confounded = [], []
    large = "stimulus" in by.rows and by.codes("stimulus").max(initial=0) >= MANY_STIMULI
    for group, *others in alike.values():
        sizes = np.bincount(by.codes(*group))
        if any(by.determine(cells, group) for cells in fixed):
            confounded += [name[0] for name in (group, *others) if len(name) == 1]
        elif sizes[sizes <= (2 if large and len(group) > 1 else 1)].sum() > len(by.rows) / 2:
            residual.append(group)
        else:
            groups[group] = others
    notes = []
    if merged := [
        " = ".join(map(_random_term, (group, *others))) for group, others in groups.items() if others
    ]:
        notes.append(f"Random effects that group the answers alike are fitted as one: {'; '.join(merged)}.")
    if residual:
        names = listed(map(_random_term, residual))
        notes.append(f"Merged with the residual, because their levels hold too few answers: {names}.")
    if confounded:
        notes.append(
            f"No condition has more than one {listed(confounded, 'or')}, so their variation is unknown and "
            "the results hold only for those that were in the study."
        )
    return groups, notes


def _random_term(group: Group, slopes: Sequence[str] = ()) -> str:
    return f"({'+'.join(['1', *map(quote, slopes)])}|{':'.join(map(quote, group))})"
