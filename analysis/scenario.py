"""A planned study together with the truth assumed for it, given by hand or taken from a pilot."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np
import pandas as pd
from scipy.special import nctdtr, stdtrit

from ..stimuli.errors import InputError
from .inference.cells import Cells
from .inference.model_plan import FACTORS, UNITS, plan_model
from .inference.random_effects import Group
from .layout import Layout
from .report.wording import listed
from .results import ALPHA
from .simulation import INTELLIGIBILITY, SIMILARITY, Truth, cells_of

TERMS = (("source", "speaker_set"), ("speaker_set",), ("source",), ("system",))
"""Power is for the first of these that the layout has, between the first two levels of each factor."""


@dataclass(frozen=True)
class Scenario:
    layout: Layout
    truth: Truth

    @property
    def term(self) -> tuple[str, ...]:
        sizes = dict(zip(FACTORS, self._shape, strict=True))
        for term in TERMS:
            if all(sizes[factor] > 1 for factor in term):
                return term
        raise InputError("With one speaker set, one system and no originals, there is no effect to find.")

    @property
    def effect(self) -> float:
        """The true size of the tested contrast, in logits."""
        return float((self._weights * self._means).sum())

    def with_effect(self, effect: float) -> "Scenario":
        later = self._grid(
            [np.arange(size) == 1 if name in self.term else np.ones(size) for name, size in self._axes]
        )
        return replace(self, truth=replace(self.truth, means=self._means + (effect - self.effect) * later))

    def with_sds(self, sds: Mapping[Group, float]) -> "Scenario":
        """Set or add random effects, each named as in a formula: a unit, and any factors after it."""
        factors = FACTORS if self.layout.originals else FACTORS[1:]
        units = [unit for unit in UNITS if unit != "recording" or self.layout.originals]
        changed = dict(self.truth.sds)
        for (unit, *within), sd in sds.items():
            if unit not in units or not set(within) <= set(factors) or not 0 <= sd <= 20:
                raise InputError(
                    f"{':'.join([unit, *within])}={sd:g} is not a random effect's SD. Give one from "
                    f"0 to 20 for {listed(units, 'or')}, alone or joined by colons to "
                    f"{listed(factors, 'or')}."
                )
            changed[unit, *(factor for factor in factors if factor in within)] = sd
        return replace(self, truth=replace(self.truth, sds=changed))

    def with_speakers(self, speakers: int) -> "Scenario":
        return replace(self, layout=replace(self.layout, speakers=speakers))

    def ceiling(self) -> float:
        """Power with unlimited listeners, when only the sampling of speakers and sentences is left.

        Every recording's latent mean is then known, and the test becomes a t test between speakers.
        """
        layout = self.layout
        rows = replace(layout, trials=layout.size).answers(1, np.random.default_rng(0))
        cells = np.ravel_multi_index(cells_of(rows), self._shape)
        rows["weight"] = self._weights.ravel()[cells] / np.bincount(cells)[cells]
        variance = sum(
            sd**2 * (rows.groupby(list(group), observed=True)["weight"].sum() ** 2).sum()
            for group, sd in self.truth.sds.items()
            if "listener" not in group and set(group) <= set(rows)
        )
        df = layout.sets * (layout.speakers - (1 if layout.crossed else layout.systems))
        if layout.crossed and "system" in self.term:
            df *= layout.systems - 1
        critical = stdtrit(df, 1 - ALPHA / 2)
        shift = min(abs(self.effect) / max(math.sqrt(variance), 1e-9), 1e3)
        return float(
            np.nansum([nctdtr(df, shift, -critical), 1 - np.nan_to_num(nctdtr(df, shift, critical))])
        )

    @property
    def _shape(self) -> tuple[int, int, int]:
        return 1 + self.layout.originals, self.layout.sets, self.layout.systems

    @property
    def _axes(self) -> list[tuple[str, int]]:
        return list(zip(FACTORS, self._shape, strict=True))

    @property
    def _means(self) -> np.ndarray:
        places = (
            np.arange(size) % known for size, known in zip(self._shape, self.truth.means.shape, strict=True)
        )
        return self.truth.means[np.ix_(*places)]

    @property
    def _weights(self) -> np.ndarray:
        return self._grid(
            [
                np.r_[-1, 1, np.zeros(size - 2)] if name in self.term else np.full(size, 1 / size)
                for name, size in self._axes
            ]
        )

    @staticmethod
    def _grid(axes: Sequence[np.ndarray]) -> np.ndarray:
        return reduce(np.multiply.outer, axes)


def from_pilot(answers: pd.DataFrame) -> Scenario:
    """The design, cell means, SDs and thresholds of the concluding model for one question's answers.

    A pilot with one speaker to a condition cannot show how speakers vary, and gets the default SDs for that.
    """
    plan = plan_model(answers)
    if not plan.factors or plan.data["rating"].nunique() < 2:
        raise InputError("The pilot shows no effect: it needs differing ratings of two conditions or more.")
    fit = plan.ordinal_fit()
    cells = Cells(fit, plan)
    if np.isnan(cells.estimates).any():
        raise InputError(
            "The pilot gives no estimate for some conditions. Give the effect and SDs by hand.", *fit.warnings
        )
    layout = Layout.of(plan.data)
    means = cells.estimates.reshape([len(cells.levels.get(factor, [""])) for factor in FACTORS])
    variances: dict[Group, list[float]] = {}
    for grouping, term in zip(fit.design.groupings, fit.random, strict=True):
        variances.setdefault(grouping.group, []).append(term.sd[0] ** 2)
    fitted = {group: math.sqrt(np.mean(by_set)) for group, by_set in variances.items()}
    # Variance that the pilot cannot place goes to speakers, where adding sentences does not shrink it.
    sds = {
        next((alike for alike in (group, *others) if alike[0] == "speaker"), group): float(fitted[group])
        for group, others in plan.groups.items()
    }
    if "speaker" in plan.data and ("speaker",) not in plan.groups:
        assumed = (INTELLIGIBILITY if layout.originals else SIMILARITY).sds
        sds = {group: sd for group, sd in assumed.items() if group[0] == "speaker"} | sds
    thresholds = fit.thresholds["estimate"]
    return Scenario(layout, Truth(means, sds, tuple(thresholds - thresholds.mean())))
