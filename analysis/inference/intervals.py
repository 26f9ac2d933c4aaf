"""Means and rank correlations whose intervals count speakers, not rows."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from ..report.findings import Evidence
from ..results import ALPHA

FEWEST_CLUSTERS = 5
"""With fewer, a correlation gets no interval."""


def means_over(rows: pd.DataFrame, value: str, *, unit: str, by: Sequence[str]) -> pd.DataFrame:
    """Per group, the mean of each unit's mean, with its t interval and the number of units as `n`."""
    units = rows.dropna(subset=value).groupby([*by, unit], observed=True, dropna=False)[value].mean()
    groups = units.groupby(list(by) or np.zeros(len(units)), observed=True, dropna=False)
    table = pd.DataFrame(groups.agg(n="size", estimate="mean", se="sem")).reset_index(drop=not by)
    margin = stdtrit(table["n"] - 1, 1 - ALPHA / 2) * table.pop("se")
    return table.assign(lower=table["estimate"] - margin, upper=table["estimate"] + margin)


@dataclass(frozen=True)
class Correlation:
    rho: float
    lower: float
    upper: float

    @property
    def reliable(self) -> bool:
        return self.lower > 0 or self.upper < 0

    @property
    def trend(self) -> str:
        if self.reliable:
            return "rose" if self.rho > 0 else "fell"
        return "is not tested for a change" if math.isnan(self.lower) else "did not change reliably"

    def evidence(self, remark: str = "") -> Evidence:
        if math.isnan(self.rho):
            remark = "one of them does not vary"
        elif math.isnan(self.lower):
            remark = ", ".join(filter(None, [remark, "too few for an interval"]))
        return Evidence(self.rho, self.lower, self.upper, label="Spearman ρ =", remark=remark)


def rank_correlation(x: "pd.Series[float]", y: "pd.Series[float]", clusters: "pd.Series[str]") -> Correlation:
    """Spearman's ρ, with a t interval from the leave-one-cluster-out jackknife of Fisher's z.

    Leaving out a whole speaker respects the dependence between that speaker's points.
    """
    points = np.column_stack([x.rank(method="dense"), y.rank(method="dense")]).astype(int)
    codes, names = pd.factorize(clusters)
    rho = _spearman(points)
    if len(names) < FEWEST_CLUSTERS or math.isnan(rho):
        return Correlation(rho, math.nan, math.nan)
    # A perfect order is taken as one swap short of it, which keeps Fisher's z finite.
    limit = 1 - 12 / (len(points) ** 3 - len(points))
    partial = np.array([_spearman(points[codes != code]) for code in range(len(names))])
    se = np.arctanh(partial.clip(-limit, limit)).std() * math.sqrt(len(names) - 1)
    # With few clusters the jackknife can come out near zero; independent points give a floor.
    se = np.maximum(se, math.sqrt(1.06 / (len(points) - 3)))
    z = math.atanh(np.clip(rho, -limit, limit))
    margin = stdtrit(len(names) - 1, 1 - ALPHA / 2) * se
    return Correlation(rho, min(math.tanh(z - margin), rho), max(math.tanh(z + margin), rho))


def _spearman(dense_ranks: np.ndarray) -> float:
    """Midranks follow from counts, so no subset has to be sorted again."""
    centred = []
    for column in dense_ranks.T:
        counts = np.bincount(column)
        centred.append((counts.cumsum() - counts / 2)[column] - len(column) / 2)
    x, y = centred
    spread = math.sqrt((x @ x) * (y @ y))
    return float(x @ y / spread) if spread else math.nan
