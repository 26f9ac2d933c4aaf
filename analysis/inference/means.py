"""Plain means, as papers print them, with intervals that allow for everything that a study sampled.

A plain mean is a weighted sum of answers. The concluding model says how far answers go together when they
share a listener, a speaker or a recording, and so how far that sum would vary in another such study.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import stdtrit

from ..models import Estimates, Fit
from ..results import ALPHA
from .answers import present
from .latent import LatentScale, random_loadings, row_squares
from .model_plan import FACTORS, ModelPlan
from .speaker_sets import CONDITION

POOLED_ANSWERS = 2
"""A cell's own spread is mixed with that of all cells, as if the latter were this many further answers."""


def plain_means(
    answers: pd.DataFrame,
    by: Sequence[str],
    plan: ModelPlan,
    fit: Fit | None,
    limits: tuple[float, float] | None = None,
) -> pd.DataFrame:
    """For each combination of `by`: `ratings`, `listeners`, the `mean` of `value`, `lower` and `upper`.

    The interval lies within `limits`, and is NaN without a model that converged.
    """
    table = _groups(answers, by).agg(
        ratings=("value", "size"), listeners=("listener", "nunique"), mean=("value", "mean")
    )
    table = table.reset_index(drop=not by)
    if fit is None or not fit.converged:
        return table.assign(lower=np.nan, upper=np.nan)
    group = _groups(answers, by).ngroup()
    if len(plan.data) < len(answers):
        # The model leaves out answers that lack a term. The others say how far the mean may lie off.
        group = group[plan.data.index]
    codes, modelled = pd.factorize(group)
    below, above = Sampling(fit, plan.data, codes).reach(averages(codes))
    reach = pd.DataFrame({"below": below, "above": above}, modelled).reindex(table.index)
    ends = {"lower": table["mean"] - reach["below"], "upper": table["mean"] + reach["above"]}
    return table.assign(**{name: end.clip(*limits) if limits else end for name, end in ends.items()})


def averages(codes: np.ndarray) -> sparse.csr_array:
    """Groups × answers: the weights that give each group's mean."""
    return sparse.csr_array((1 / np.bincount(codes)[codes], (codes, np.arange(len(codes)))))


class Sampling:
    """How weighted sums of `value` vary. `rows` are the answers that `fit` was fitted to, in order.

    Each cell of the design is placed on the scale by its own mean. `groups` may divide the cells further.
    """

    def __init__(self, fit: Fit, rows: pd.DataFrame, groups: np.ndarray | None = None) -> None:
        self.fit, self.rows = fit, rows
        self.values = rows["value"].to_numpy(float)
        self.cell = _groups(rows, present(rows, *FACTORS)).ngroup().to_numpy()
        if groups is not None:
            self.cell = pd.factorize(groups * len(rows) + self.cell)[0]
        self.loadings = random_loadings(fit)
        self.scale = LatentScale(fit, rows) if fit.model == "clmm" else None
        means, sizes = averages(self.cell), np.bincount(self.cell)
        self.variance = means @ row_squares(self.loadings)
        """For each cell, that of all random effects together, on the model's scale."""
        if self.scale:
            self.latent = self.scale.latent_of(means @ self.values, sizes, self.variance)
            _, self.slope, total = self.scale.moments(self.latent, self.variance)
            self.residual = np.maximum(total - self.slope**2 * self.variance, 0)
        else:
            self._scale_to_cells(means, sizes, rows)

    def _scale_to_cells(self, means: sparse.csr_array, sizes: np.ndarray, rows: pd.DataFrame) -> None:
        """Error rates near 0 and scores near 100 vary less than others, which a linear model cannot know."""
        residual = np.full(len(sizes), (self.fit.sigma or 0) ** 2)
        if self.fit.residual_by:
            residual = means @ rows[self.fit.residual_by].map(self.fit.residual_sds).to_numpy(float) ** 2
        of_mean = row_squares(means @ self.loadings) + residual / sizes
        expected = sizes * (self.variance + residual - of_mean)
        observed = np.bincount(self.cell, (self.values - (means @ self.values)[self.cell]) ** 2)
        pooled = POOLED_ANSWERS * (self.variance + residual)
        ratio = (observed + pooled) / (expected + pooled)
        self.slope, self.residual = np.sqrt(ratio), ratio * residual

    def errors(self, weights: sparse.csr_array) -> pd.DataFrame:
        """The `estimate`, `se` and `df` of each sum, in scale points. `weights` is sums × answers."""
        shared = row_squares(sparse.csr_array(weights.multiply(self.slope[self.cell])) @ self.loadings)
        own = weights.power(2) @ self.residual[self.cell]
        on_coefficients = (weights @ _members(self.fit.design.cell)) @ self.fit.design.cell_columns.T
        labels = pd.DataFrame({"sum": range(weights.shape[0])})
        df = Estimates(self.fit.fixed_effects, labels, on_coefficients).table()["df"]
        # A cell at an end of the scale has no estimate, and so takes the least favourable df of the others.
        df = df.fillna(df.min()).fillna(1).clip(lower=1)
        if self.fit.residual_by == CONDITION:
            # A condition's few speakers can look alike by luck, and no other condition then corrects that.
            speakers, conditions = (self._levels_in(weights, column) for column in ("speaker", CONDITION))
            df = df.clip(upper=np.maximum(speakers - conditions, 1))
        return pd.DataFrame({"estimate": weights @ self.values, "se": np.sqrt(shared + own), "df": df})

    def _levels_in(self, weights: sparse.csr_array, column: str) -> np.ndarray:
        """For each sum, how many levels of the column its answers have."""
        return np.asarray((abs(weights) @ _members(pd.factorize(self.rows[column])[0]) > 0).sum(axis=1))

    def margin(self, weights: sparse.csr_array) -> np.ndarray:
        """Half the width of each sum's 95% interval."""
        errors = self.errors(weights)
        return np.asarray(errors["se"] * stdtrit(errors["df"], 1 - ALPHA / 2))

    def reach(self, weights: sparse.csr_array) -> tuple[np.ndarray, np.ndarray]:
        """How far the interval of each mean reaches below and above it.

        A rating's interval is symmetric in logits, so it shortens towards the nearer end of the scale.
        """
        margin = self.margin(weights)
        if self.scale is None:
            return margin, margin
        mix = (weights @ _members(self.cell)).tocoo()
        logits = (margin / (mix @ self.slope))[mix.row]
        lower, upper = (
            np.bincount(
                mix.row, mix.data * self.scale.mean(self.latent[mix.col] + shift, self.variance[mix.col])
            )
            for shift in (-logits, logits)
        )
        mean = weights @ self.values
        return np.maximum(mean - lower, 0), np.maximum(upper - mean, 0)


def _members(codes: np.ndarray) -> sparse.csr_array:
    """Answers × groups, with 1 where an answer belongs."""
    return sparse.csr_array((np.ones(len(codes)), (np.arange(len(codes)), codes)))


def _groups(rows: pd.DataFrame, by: Sequence[str]) -> "pd.api.typing.DataFrameGroupBy[Any, Any]":
    return rows.groupby(list(by) or np.zeros(len(rows)), observed=True, dropna=False)
