"""A fit's marginal means on the grid of its plan's factors, and the families of contrasts between them."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ..models import Fit
from .contrasts import Family, term_family
from .model_plan import ModelPlan


def families_of(fit: Fit, plan: ModelPlan) -> list[Family]:
    """Every planned family, the main question first, and then one for each further term."""
    families = []
    if plan.families:
        cells = Cells(fit, plan)
        families = [cells.family(*planned) for planned in plan.families]
    return families + [term_family(fit, term) for term in plan.terms]


class Cells:
    def __init__(self, fit: Fit, plan: ModelPlan) -> None:
        self.plan = plan
        self.means = fit.means(*plan.crossed)
        table = self.means.table()
        self.levels = {factor: list(plan.data[factor].cat.categories) for factor in plan.factors}
        grid = pd.MultiIndex.from_product(list(self.levels.values()), names=plan.factors).to_frame(
            index=False
        )
        if plan.crossed != plan.factors:
            # The originals are a system of their own, and stand as the baseline of every other.
            sources = plan.data.groupby("system", observed=True)["source"].first()
            self.levels["system"] = list(sources.index[sources == "clone"])
            grid = grid[grid["system"].isin(self.levels["system"])]
            grid.loc[grid["source"] == "original", "system"] = sources.index[sources == "original"][0]
        known = pd.MultiIndex.from_frame(table[list(plan.crossed)].astype(str))
        places = known.get_indexer(pd.MultiIndex.from_frame(grid[list(plan.crossed)].astype(str)))
        self.places = places.reshape([len(levels) for levels in self.levels.values()])
        """For each cell of the grid, its row among the marginal means."""
        self.estimates = table["estimate"].to_numpy()[self.places]

    def family(self, compared: tuple[str, ...], within: str = "", weighting: str = "equal") -> Family:
        """All pairs of levels, the later minus the earlier, averaged over the factors that are not named."""
        labels, by_factor = self._rows(compared, within)
        weights = np.ones(len(labels))
        for factor, levels in self.levels.items():
            along = by_factor.get(factor, np.full((len(labels), len(levels)), 1 / len(levels)))
            weights = np.einsum("r...,rl->r...l", weights, along)
        left_out: tuple[str, ...] = ()
        if "system" in self.levels and "system" not in by_factor:
            weights, left_out = self._over_whole_systems(weights, weighting)
        on_coefficients = (
            weights.reshape(len(labels), self.places.size) @ self.means.weights[self.places.ravel()]
        )
        estimates = replace(self.means, labels=labels, weights=on_coefficients.round(12))
        small_sets = self.plan.spread.small if compared[-1] == "speaker_set" else {}
        by_system = compared[-1] == "speaker_set" and within == "system"
        small_cells = self.plan.spread.small_cells if by_system else frozenset()
        return Family(compared, within, labels, estimates, weighting, left_out, small_sets, small_cells)

    def _rows(self, compared: tuple[str, ...], within: str) -> tuple[pd.DataFrame, dict[str, np.ndarray]]:
        """Each contrast's labels, and for each named factor the contrasts × levels of their weights."""
        pairs = [np.triu_indices(len(self.levels[factor]), 1) for factor in compared]
        within_names = np.array(self.levels.get(within, [""]), dtype=str)
        # A contrast for each level of `within` and each pair of levels of each compared factor.
        shape = (len(within_names), *(len(earlier) for earlier, _ in pairs))
        level, *chosen = np.indices(shape).reshape(len(shape), -1)
        weights = {within: np.eye(len(within_names))[level]} if within else {}
        for factor, (earlier, later), pair in zip(compared, pairs, chosen, strict=True):
            unit = np.eye(len(self.levels[factor]))
            weights[factor] = unit[later[pair]] - unit[earlier[pair]]
        names, (earlier, later), pair = np.array(self.levels[compared[-1]], dtype=str), pairs[-1], chosen[-1]
        labels = {"within": within_names[level], "earlier": names[earlier[pair]], "later": names[later[pair]]}
        return pd.DataFrame(labels, dtype=str), weights

    def _over_whole_systems(self, weights: np.ndarray, weighting: str) -> tuple[np.ndarray, tuple[str, ...]]:
        """Let each contrast average over the systems that have an estimate in every cell that it needs."""
        systems = self.levels["system"]
        system_axis = 1 + list(self.levels).index("system")
        others = tuple(axis for axis in range(1, weights.ndim) if axis != system_axis)
        whole = ~((weights != 0) & np.isnan(self.estimates)).any(axis=others)
        whole[~whole.any(axis=1)] = True  # With no such system, the contrast simply has no estimate.
        shares = whole.astype(float)
        if weighting == "proportional":
            shares *= self.plan.data["system"].value_counts()[systems].to_numpy()
        shares /= shares.mean(axis=1, keepdims=True)
        skipped = tuple(system for system, kept in zip(systems, whole.all(axis=0), strict=True) if not kept)
        return weights * np.expand_dims(shares, others), skipped
