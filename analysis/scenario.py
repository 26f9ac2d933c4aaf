"""A planned study together with the truth assumed for it, given by hand or taken from a pilot."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np
import pandas as pd
from scipy.special import nctdtr, stdtrit

from ..stimuli.errors import InputError
from ..stimuli.listing import listed
from .inference.cells import Cells
from .inference.model_plan import FACTORS, UNITS, ModelPlan, plan_model
from .inference.random_effects import Group
from .layout import Layout
from .models import Fit
from .report.wording import counted, number
from .results import ALPHA
from .simulation import INTELLIGIBILITY, SIMILARITY, Truth, cells_of

TERMS = {
    ("source", "speaker_set"): "the difference in gain between two speaker sets",
    ("speaker_set",): "the difference between two speaker sets",
    ("source",): "the gain from original to clone",
    ("system",): "the difference between the first two systems",
}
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

    def with_sds(self, sds: Mapping[Group, float | Sequence[float]]) -> "Scenario":
        """Set or add random effects, each named as in a formula: a unit, and any factors after it.

        `speaker` may have an SD for each speaker set.
        """
        factors = FACTORS if self.layout.originals else FACTORS[1:]
        units = [unit for unit in UNITS if unit != "recording" or self.layout.originals]
        truth = self.truth
        for group, given in sds.items():
            values = tuple(np.atleast_1d(np.array(given)).tolist())
            if len(values) > 1 and (group, len(values)) != (("speaker",), self.layout.sets):
                sets = counted(self.layout.sets, "speaker set")
                raise InputError(
                    f"Give {':'.join(group)} one SD. Only speaker takes one for each of the {sets}."
                )
            for sd in values:
                truth = replace(truth, sds=changed_sds(truth.sds, {group: sd}, units, factors))
            if group == ("speaker",):
                truth = replace(truth, speaker_sds=values if len(values) > 1 else ())
        return replace(self, truth=truth)

    @property
    def fewest_speakers(self) -> int:
        return self.layout.fewest_speakers

    def answers_each(self) -> int:
        """How many ratings one listener gives."""
        return min(self.layout.trials, self.layout.size) * (2 if self.layout.originals else 1)

    def problems(self) -> list[str]:
        if self.layout.speakers >= self.fewest_speakers:
            return []
        return [
            f"This design needs at least {self.fewest_speakers} speakers per set to show how speakers vary."
        ]

    def p_values(self, listeners: int, studies: int, generator: np.random.Generator) -> list[float]:
        """What the reports of so many simulated studies would conclude from; NaN where they could not."""
        plan = plan_model(self.layout.answers(listeners, generator))
        results = []
        for _ in range(studies):
            study = replace(plan, data=plan.data.assign(rating=self.truth.draw(plan.data, generator)))
            if study.data["rating"].nunique() < 2 or not set(self.term) <= set(plan.factors):
                results.append(math.nan)
            else:
                results.append(Cells(study.ordinal_fit(), study).family(self.term).rows["p_holm"].iloc[0])
        return results

    def assumptions(self) -> list[str]:
        layout, truth = self.layout, self.truth
        cloning = "each cloning every speaker" if layout.crossed else "one for each speaker"
        sds = {group: number(sd) for group, sd in truth.sds.items() if sd}
        if truth.speaker_sds:
            sds["speaker",] = f"{listed(map(number, truth.speaker_sds))} by set"
        return [
            f"Simulated power for {TERMS[self.term]}: {number(self.effect)} logits.",
            f"Design: {counted(layout.sets, 'speaker set')}; {counted(layout.systems, 'system')}, {cloning}; "
            f"{counted(layout.items, 'sentence')} per speaker; up to {counted(layout.trials, 'trial')} per "
            f"listener; {len(truth.thresholds) + 1} points.",
            f"SDs in logits: {', '.join(':'.join(group) + ' ' + sd for group, sd in sds.items()) or 'none'}.",
        ]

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
        sds = {group: np.array(sd) for group, sd in self.truth.sds.items()}
        sds["speaker",] = self.truth.speaker_sd_of(rows)
        variance = sum(
            ((rows["weight"] * sd).groupby([rows[unit] for unit in group], observed=True).sum() ** 2).sum()
            for group, sd in sds.items()
            if "listener" not in group and set(group) <= set(rows)
        )
        df = layout.sets * (layout.speakers - (1 if layout.crossed else layout.systems))
        if layout.crossed and "system" in self.term:
            df *= layout.systems - 1
        if "speaker_set" in self.term and any(by_set := np.square(self.truth.speaker_sds)):
            # As in Welch's test, sets that vary unequally leave fewer degrees of freedom.
            return t_test_power(self.effect, variance, df * by_set.mean() ** 2 / np.mean(by_set**2), ALPHA)
        return t_test_power(self.effect, variance, df, ALPHA)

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


def t_test_power(effect: float, variance: float, df: float, level: float) -> float:
    """Of a two-sided test of an estimate with this variance."""
    critical = stdtrit(df, 1 - level / 2)
    shift = min(abs(effect) / max(math.sqrt(variance), 1e-9), 1e3)
    return float(np.nansum([nctdtr(df, shift, -critical), 1 - np.nan_to_num(nctdtr(df, shift, critical))]))


def changed_sds(
    sds: Mapping[Group, float], changes: Mapping[Group, float], units: Sequence[str], factors: Sequence[str]
) -> dict[Group, float]:
    changed = dict(sds)
    for (unit, *within), sd in changes.items():
        if unit not in units or not set(within) <= set(factors) or not 0 <= sd <= 20:
            raise InputError(
                f"{':'.join([unit, *within])}={sd:g} is not a random effect's SD. Give one from 0 to 20 for "
                f"{listed(units, 'or')}, alone or joined by colons to {listed(factors, 'or')}."
            )
        changed[unit, *(factor for factor in factors if factor in within)] = sd
    return changed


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
    sds = pilot_sds(plan, fit, (INTELLIGIBILITY if layout.originals else SIMILARITY).sds)
    thresholds = fit.thresholds["estimate"]
    return Scenario(layout, Truth(means, sds, tuple(thresholds - thresholds.mean())))


def pilot_sds(plan: ModelPlan, fit: Fit, assumed: Mapping[Group, float]) -> dict[Group, float]:
    """A fit's SDs, pooled over speaker sets. Where it cannot show how speakers vary, `assumed` does."""
    variances: dict[Group, list[float]] = {}
    for grouping, term in zip(fit.design.groupings, fit.random, strict=True):
        variances.setdefault(grouping.group, []).append(term.sd[0] ** 2)
    # Variance that the pilot cannot place goes to speakers, where adding sentences does not shrink it.
    sds = {
        next((alike for alike in (group, *others) if alike[0] == "speaker"), group): math.sqrt(
            np.mean(variances[group])
        )
        for group, others in plan.groups.items()
    }
    if "speaker" in plan.data and ("speaker",) not in plan.groups:
        return {group: sd for group, sd in assumed.items() if group[0] == "speaker"} | sds
    return sds
