"""A finding: a claim with the numbers behind it kept as data. Only this file turns those into text."""

import math
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, Self

import pandas as pd

from .wording import capital, counted, interval, number, p_clause

Source = Literal["trials", "listeners", "scores", "distances"]
"""The table that an observed number comes from. Of the trials, only answered tests by retained listeners."""
Selection = Mapping[str, tuple[Hashable, ...]]
"""The rows in which each of these columns has one of its values."""


@dataclass(frozen=True)
class Observed:
    """A count, share or mean that a sentence states, and how anyone gets it from the exported tables."""

    statistic: Literal["rows", "distinct", "share", "mean"]
    value: float
    table: Source
    where: Selection
    column: str = ""
    """Whose distinct values are counted, or whose mean or share is taken."""
    among: tuple[Hashable, ...] = ()
    """For a share, the values of `column` that count."""
    noun: str = ""
    """For a count, what follows it: "1 rating", "336 ratings"."""
    decimals: int = 2

    def __str__(self) -> str:
        if self.statistic == "share":
            return percent(self.value)
        if self.statistic == "mean":
            return number(self.value, self.decimals)
        if not self.noun:
            return f"{int(self.value):,}"
        return counted(int(self.value), self.noun, "stimuli" if self.noun == "stimulus" else "")


@dataclass(frozen=True)
class Tally:
    """Rows that remember how they were selected, so that each number taken from them can say so.

    >>> alder = Tally(answers).where(question="similarity", system="alder")
    >>> Finding("Alder averaged ", alder.mean("value"), " over ", alder.count("rating"), ".")
    """

    rows: pd.DataFrame
    table: Source = "trials"
    selection: Selection = field(default_factory=dict)

    def where(self, **wanted: Hashable) -> "Tally":
        """The rows in which each column has the given value, or one of a tuple of values."""
        rows, selection = self.rows, dict(self.selection)
        for column, value in wanted.items():
            values = value if isinstance(value, tuple) else (value,)
            selection[column] = tuple(v for v in values if v in selection.get(column, values))
            if column in rows:
                rows = rows[rows[column].isin(values)]
        return replace(self, rows=rows, selection=selection)

    def count(self, noun: str = "") -> Observed:
        return Observed("rows", len(self.rows), self.table, self.selection, noun=noun)

    def distinct(self, column: str, noun: str = "") -> Observed:
        return Observed(
            "distinct", self.rows[column].nunique(), self.table, self.selection, column, noun=noun
        )

    def share(self, column: str, *among: Hashable) -> Observed:
        share = float(self.rows[column].isin(among).mean())
        return Observed("share", share, self.table, self.selection, column, among)

    def mean(self, column: str, decimals: int = 2) -> Observed:
        mean = float(self.rows[column].mean())
        return Observed("mean", mean, self.table, self.selection, column, decimals=decimals)


@dataclass(frozen=True)
class Evidence:
    """What a model estimated, printed in brackets: "(b − a: 0.92 logits, 95% CI 0.31 to 1.53, p = .006)".

    Whatever is NaN or empty is left out.
    """

    estimate: float = math.nan
    lower: float = math.nan
    upper: float = math.nan
    p: float = math.nan
    label: str = ""
    """What stands before the estimate, with its own punctuation: "b − a:" or "Spearman ρ ="."""
    unit: str = ""
    """Such as "logits". With "%" the numbers are shares, and print as percentages."""
    decimals: int = 2
    tests: int = 1
    """With more than one, `p` is Holm's over that many."""
    simultaneous: bool = False
    """The interval is widened to hold for all of those tests at once."""
    remark: str = ""

    def __str__(self) -> str:
        if self.unit == "%":
            size, limits = percent(self.estimate), f"{percent(self.lower)} to {percent(self.upper)}"
        else:
            size = f"{number(self.estimate, self.decimals)} {self.unit}".strip()
            limits = interval(self.lower, self.upper, self.decimals)
        clauses = []
        if not math.isnan(self.estimate):
            clauses.append(f"{self.label} {size}".strip())
        if not math.isnan(self.lower):
            adjusted = f" adjusted for {self.tests:,} tests" if self.simultaneous else ""
            clauses.append(f"95% CI {limits}{adjusted}")
        if not math.isnan(self.p):
            clauses.append(f"Holm {p_clause(self.p)}" if self.tests > 1 else p_clause(self.p))
        return f"({'; '.join(filter(None, [', '.join(clauses), self.remark]))})"


Part = str | Observed | Evidence


class Finding(str):
    """The sentence that its parts make when joined as they are. Code reads the parts, never the text.

    A part that is itself a finding contributes its own parts.
    """

    parts: tuple[Part, ...]

    def __new__(cls, *parts: Part) -> Self:
        flat = [inner for part in parts for inner in (part.parts if isinstance(part, Finding) else (part,))]
        finding = super().__new__(cls, "".join(map(str, flat)))
        finding.parts = tuple(part for part in flat if part != "")
        return finding

    @property
    def observed(self) -> list[Observed]:
        return [part for part in self.parts if isinstance(part, Observed)]

    @property
    def evidence(self) -> list[Evidence]:
        return [part for part in self.parts if isinstance(part, Evidence)]

    def opening(self) -> "Finding":
        """The same words at the start of a sentence."""
        first, *rest = self.parts
        return Finding(capital(first) if isinstance(first, str) else first, *rest)


def joined(clauses: list[Finding], conjunction: str = "and") -> Finding:
    """Clauses as a list in a sentence: "a, b and c"."""
    *rest, last = clauses
    parts = [part for clause in rest for part in (", ", clause)][1:]
    return Finding(*parts, f" {conjunction} ", last) if rest else last


def percent(share: float) -> str:
    """Whole percent, except that only all is 100% and only none is 0%."""
    if 0.995 <= share < 1 or 0 < share <= 0.005:
        return f"{min(max(share, 0.001), 0.999):.1%}"
    return f"{number(100 * share, 0)}%"
