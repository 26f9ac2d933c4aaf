"""Systems in order, with the test of every pair of them. Ratings and paired comparisons both end here."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from ..inference.contrasts import FEWEST_DF
from ..models import holm
from ..report.findings import Evidence
from ..results import ALPHA, Effect, Figure, Section, Table
from .letters import group_letters

LETTERS = "Systems that share a letter do not differ reliably, with Holm's adjustment over all pairs."


@dataclass(frozen=True)
class Standings:
    estimates: "pd.Series[float]"
    """By system, best first. Infinite where all answers lie at one end of the scale, and NaN if unknown."""
    pairs: pd.DataFrame
    """`system` minus an `other` that stands below it, with the columns of `t_tests`."""
    unit: str
    """Of the estimates: "logits" or "points"."""

    @cached_property
    def outcomes(self) -> pd.DataFrame:
        """Systems × systems: 1 where the row is reliably higher, −1 lower, 0 neither and NaN untested."""
        systems = self.estimates.index
        tested = self.pairs.dropna(subset="p_holm")
        rows, columns = (systems.get_indexer(pd.Index(tested[role])) for role in ("system", "other"))
        matrix = np.full((len(systems), len(systems)), np.nan)
        matrix[rows, columns] = np.where(tested["p_holm"] < ALPHA, np.sign(tested["estimate"]), 0)
        matrix[columns, rows] = 0 - matrix[rows, columns]
        return pd.DataFrame(matrix, systems, systems)

    @cached_property
    def places(self) -> pd.DataFrame:
        """`system`, `estimate`, `rank` and `group`. Equal estimates share a rank."""
        tested = self.outcomes.notna().any().to_numpy()
        # A pair without a test is not known to differ.
        tied = self.outcomes.fillna(0).eq(0).to_numpy() & np.outer(tested, tested)
        estimates = self.estimates.round(8).reset_index(drop=True)
        position = pd.Series(range(1, len(estimates) + 1))
        return pd.DataFrame(
            {
                "system": self.estimates.index,
                "estimate": self.estimates.to_numpy(),
                "rank": position.groupby(estimates).transform("min"),
                "group": group_letters(tied),
            }
        )

    def effect(self, system: str, other: str, measure: str) -> Effect:
        """The test of a system against one that stands below it."""
        pair = self.pairs[(self.pairs["system"] == system) & (self.pairs["other"] == other)]
        return effect_of(self.pairs, pair.index[0], measure, f"{system} − {other}")

    def section(self, model: str = "") -> Section:
        """The matrix of pairwise results, as a figure and as tables."""
        caption = f"Every pair of systems, in {self.unit}: the one ranked higher minus the other."
        key = "Pairwise results, with Holm's adjustment"
        matrix = self.outcomes.rename_axis(index=None, columns=None)
        return Section(
            figures=(Figure("pairwise", f"{key}: each row against each column.", "pairwise", matrix),),
            tables=(
                Table("pairs", caption, self.pairs, "concluding", "all pairs of systems", model, folded=True),
            ),
        )


def pairs_of(systems: pd.Index) -> tuple[pd.DataFrame, np.ndarray]:
    """Each system with every later one, and the pairs × systems weights that take their difference."""
    earlier, later = np.triu_indices(len(systems), 1)
    identity = np.eye(len(systems))
    labels = pd.DataFrame({"system": systems[earlier], "other": systems[later]})
    return labels, identity[earlier] - identity[later]


def t_tests(rows: pd.DataFrame) -> pd.DataFrame:
    """To `estimate`, `se` and `df`, add the interval and the test against zero, as one Holm family."""
    rows = rows.assign(se=rows["se"].where(rows["df"] >= FEWEST_DF))
    statistic = rows["estimate"] / rows["se"]
    reach = rows["se"] * stdtrit(rows["df"], 1 - ALPHA / 2)
    p = 2 * stdtr(rows["df"], -statistic.abs())
    limits = {"lower": rows["estimate"] - reach, "upper": rows["estimate"] + reach}
    return rows.assign(statistic=statistic, **limits, p=p, p_holm=holm(p))


def effect_of(
    tests: pd.DataFrame, label: object, measure: str, contrast: str, term: str = "system"
) -> Effect:
    """One row of a family of `t_tests`."""
    row = tests[tests.index == label].iloc[0]
    return Effect(
        measure,
        term,
        contrast,
        row["estimate"],
        row["lower"],
        row["upper"],
        row["p_holm"],
        se=row["se"],
        df=row["df"],
        tests=int(tests["p_holm"].notna().sum()),
    )


def bounded(evidence: Evidence, span: float) -> Evidence:
    """With an interval that ends where a difference on a scale of this length must."""
    return replace(evidence, lower=max(evidence.lower, -span), upper=min(evidence.upper, span))
