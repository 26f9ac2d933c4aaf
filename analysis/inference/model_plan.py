"""The model that a study's design calls for: its fixed factors, and the random effects that follow.

docs/ratings.md states the rules in words.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from ..models import Fit, clmm, lmm, quote
from ..models.families import Link
from ..report.wording import counted
from .answers import filled, varying
from .random_effects import Group, Groupings, random_effects, random_term
from .speaker_sets import SetSpread, spread_of_sets

FACTORS = ("source", "speaker_set", "system")
UNITS = ("listener", "speaker", "stimulus", "recording", "item")
"""What a study samples, and so what its conclusions have to generalise over."""
MOST_LEVELS = 40
"""Of a further term. A column with more is an identifier or free text."""


class Planned(NamedTuple):
    """One family of contrasts."""

    compared: tuple[str, ...]
    """One factor, or two for the difference between two differences."""
    within: str = ""
    weighting: str = "equal"
    """Or "proportional", to weight systems by their numbers of answers."""


@dataclass(frozen=True)
class Preset:
    """What a kind of study compares and samples. A plan uses the factors that vary and the units it has."""

    factors: tuple[str, ...]
    families: tuple[Planned, ...]
    """The main question first."""
    units: tuple[str, ...] = UNITS

    @classmethod
    def comparing(cls, *factors: str, units: tuple[str, ...] = UNITS) -> "Preset":
        """The levels of each factor in pairs, averaged over the other factors."""
        return cls(factors, tuple(Planned((factor,)) for factor in factors), units)


CONDITIONS = Preset(
    ("speaker_set", "system"),
    (
        Planned(("speaker_set",)),
        Planned(("speaker_set",), weighting="proportional"),
        Planned(("speaker_set",), within="system"),
        Planned(("system",)),
    ),
)
GAIN = Preset(
    FACTORS,
    (
        Planned(("source",)),
        Planned(("source", "speaker_set")),
        Planned(("source",), within="speaker_set"),
        Planned(("source", "speaker_set"), within="system"),
        Planned(("source", "system")),
        Planned(("speaker_set",)),
        Planned(("speaker_set",), within="source"),
    ),
)
"""The gain from original to clone."""


@dataclass(frozen=True)
class ModelPlan:
    data: pd.DataFrame
    """The rows that the model can use."""
    factors: tuple[str, ...]
    """Those of the preset that vary."""
    crossed: tuple[str, ...]
    """The factors in the formula. Where originals are a system of their own, that implies the source."""
    terms: tuple[str, ...]
    """Further columns, each added as a main effect."""
    families: tuple[Planned, ...]
    """Those of the preset that the factors allow."""
    groups: dict[Group, list[Group]]
    """Each random intercept, with the others that the design cannot tell from it."""
    slopes: dict[Group, list[str]]
    """The numeric terms that have a random slope in a group."""
    spread: SetSpread
    unsampled: tuple[str, ...]
    """Units of which there are too few to generalise over."""
    notes: tuple[str, ...]

    def formula(self, response: str = "rating") -> str:
        fixed = [part for part in ("*".join(map(quote, self.crossed)), *map(quote, self.terms)) if part]
        random = [term for group in self.groups for term in self._random_terms(group)]
        return f"{response} ~ {' + '.join([*(fixed or ['1']), *random])}"

    def ordinal_fit(self, response: str = "rating", *, link: Link = "logit", start: Fit | None = None) -> Fit:
        """The model that conclusions come from: restricted variances, and so small-sample t tests."""
        return clmm(self.data, self.formula(response), link=link, reml=True, start=start, exact=False)

    def linear_fit(self, response: str) -> Fit:
        return lmm(self.data, self.formula(response), residual_by=self.spread.column or None, exact=False)

    def _random_terms(self, group: Group) -> list[str]:
        slopes = self.slopes.get(group, [])
        if group not in self.spread.groups:
            return [random_term(group, slopes)]
        name = ":".join(map(quote, group))
        return [f"(0+{self.spread.column}||{name})", *(f"(0+{quote(slope)}|{name})" for slope in slopes)]


def plan_model(answers: pd.DataFrame, terms: Sequence[str] = (), preset: Preset | None = None) -> ModelPlan:
    """Derive the model from which columns vary, and from how they are crossed and nested.

    Without a `preset`, it is `GAIN` where both originals and clones were rated, and else `CONDITIONS`. Real
    speech that was rated as a system of its own, with no speaker sets to compare, is just another system.
    """
    chosen = preset or GAIN
    terms, term_notes = _usable_terms(answers, [term for term in terms if term not in chosen.factors])
    answers, row_notes = _complete_rows(answers, varying(answers, *chosen.factors), terms)
    by = Groupings(answers)
    factors, terms, alias_notes = _distinct(by, varying(answers, *chosen.factors), varying(answers, *terms))
    crossed = list(factors)
    if {"source", "system"} <= set(factors) and by.determine(("system",), ("source",)):
        crossed.remove("source")
    if preset is None and ("source" not in factors or crossed == ["system"]):
        chosen, factors = CONDITIONS, crossed
    covariates = [term for term in terms if is_covariate(answers, term)]
    random = random_effects(by, factors, [term for term in terms if term not in covariates], chosen.units)
    slopes: dict[Group, list[str]] = {
        group: [term for term in covariates if not by.determine(group, (term,))]
        for group in random.groups
        if group in (("listener",), ("speaker",), ("stimulus",))
    }
    spread, answers = spread_of_sets(by, factors, random)
    return ModelPlan(
        data=answers,
        factors=tuple(factors),
        crossed=tuple(crossed),
        terms=tuple(terms),
        families=tuple(family for family in chosen.families if _allowed(family, factors)),
        groups=random.groups,
        slopes=slopes,
        spread=spread,
        unsampled=tuple(random.unsampled),
        notes=(*term_notes, *row_notes, *alias_notes, *random.notes),
    )


def is_covariate(rows: pd.DataFrame, column: str) -> bool:
    return pd.api.types.is_numeric_dtype(rows[column]) and not pd.api.types.is_bool_dtype(rows[column])


def _allowed(family: Planned, factors: Sequence[str]) -> bool:
    if family.weighting == "proportional" and "system" not in factors:
        return False
    return {*family.compared, family.within} <= {*factors, ""}


def _usable_terms(answers: pd.DataFrame, terms: Sequence[str]) -> tuple[list[str], list[str]]:
    usable, notes = [], []
    for term in dict.fromkeys(terms):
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


def _complete_rows(
    answers: pd.DataFrame, factors: Sequence[str], terms: Sequence[str]
) -> tuple[pd.DataFrame, list[str]]:
    """The answers that have a value in every column, with the levels as categories."""
    columns = [*factors, *terms]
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
    levels = {
        column: answers[column].astype("category").cat.remove_unused_categories()
        for column in columns
        if column in factors or not is_covariate(answers, column)
    }
    return answers.assign(**levels), notes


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
