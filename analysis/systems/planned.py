"""A planned standard test: one system, or one pairing, has an effect, and the others have none."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import expit, ndtri

from ...stimuli.errors import InputError
from ..inference.random_effects import FEWEST_SAMPLED, Group
from ..layout import Layout
from ..report.wording import counted, number
from ..results import ALPHA
from ..scenario import changed_sds, t_test_power
from ..simulation import Truth
from .tasks import Task

USUAL_LAYOUT = Layout(speakers=8, sets=1, systems=4, crossed=True, items=5, shared_items=True, trials=40)
ASSUMED_SDS: Mapping[Group, float] = {
    ("listener",): 1.0,
    ("speaker",): 0.4,
    ("listener", "system"): 0.5,
    ("speaker", "system"): 0.3,
    ("stimulus",): 0.5,
}
"""In logits. Within a pairing, what moves both systems alike cancels, so the first two are left out there."""
NORMAL = ndtri(np.arange(0.5, 200) / 200)
"""Equally likely points of a normal distribution."""
WIDEST = 40.0
"""In logits, further than any effect."""


@dataclass(frozen=True)
class PlannedTest:
    task: Task
    layout: Layout
    """Of one speaker set, with every system or pairing heard for every speaker."""
    sds: Mapping[Group, float]
    effect: float = 0.0
    """In logits."""

    @classmethod
    def assumed(cls, task: Task, layout: Layout | None = None) -> "PlannedTest":
        layout = layout or replace(USUAL_LAYOUT, trials=10 if task.on_one_page else USUAL_LAYOUT.trials)
        shared = [("listener",), ("speaker",)] if task.against_even else []
        return cls(task, layout, {group: sd for group, sd in ASSUMED_SDS.items() if group not in shared})

    @property
    def fewest_speakers(self) -> int:
        return 1

    def with_speakers(self, speakers: int) -> "PlannedTest":
        return replace(self, layout=replace(self.layout, speakers=speakers))

    def with_effect(self, effect: float) -> "PlannedTest":
        return replace(self, effect=effect)

    def with_sds(self, sds: Mapping[Group, Sequence[float]]) -> "PlannedTest":
        if several := [":".join(group) for group, values in sds.items() if len(values) > 1]:
            raise InputError(f"This test is planned without speaker sets, so give {several[0]} one SD.")
        given = {group: values[0] for group, values in sds.items()}
        units = ("listener", "speaker", "stimulus", "item")
        return replace(self, sds=changed_sds(self.sds, given, units, ("system",)))

    def with_difference(self, difference: float) -> "PlannedTest":
        """The effect that comes to this much in the task's own unit."""
        lowest, highest = (self.with_effect(end).difference for end in (-WIDEST / 2, WIDEST / 2))
        if not lowest < difference < highest:
            raise InputError(
                f"--difference is in {self.task.unit}, and here lies between {lowest:.3g} and {highest:.3g}."
            )
        effect = brentq(lambda each: self.with_effect(each).difference - difference, -WIDEST / 2, WIDEST / 2)
        return self.with_effect(float(effect))

    @property
    def difference(self) -> float:
        """The effect in the task's own unit."""
        base = self._base()
        if self.task.noise_conditions:
            false_alarms, hits = expit(np.array([0, self.effect]) + base - self.task.thresholds[0])
            return float(ndtri(hits) - ndtri(false_alarms))
        return self._mean_value(base + self.effect) - self.task.level

    def answers_each(self) -> int:
        """How many answers one listener gives."""
        layout, conditions = self.layout, len(self.task.conditions(self.layout.systems))
        if self.task.on_one_page:
            return min(layout.trials, layout.speakers * layout.items) * conditions
        return min(layout.trials, layout.speakers * layout.items * conditions)

    def problems(self) -> list[str]:
        problems = [] if self.layout.speakers else ["A test needs at least 1 speaker."]
        if not self.layout.crossed:
            problems.append(
                "A standard test is planned with every system heard for every speaker: drop --nested."
            )
        if len(self.task.conditions(self.layout.systems)) < 2 and not self.task.against_even:
            problems.append("With one system there is no difference to find. Give --systems 2 or more.")
        return problems

    def p_values(self, listeners: int, studies: int, generator: np.random.Generator) -> list[float]:
        """What the reports of so many simulated studies would conclude from; NaN where they could not."""
        conditions = self.task.conditions(self.layout.systems)
        rows = self._trials(len(conditions), listeners, generator)
        condition = rows["system"].cat.codes.to_numpy()
        labelled = rows.assign(
            **{str(name): column.to_numpy()[condition] for name, column in conditions.items()}
        )
        truth = Truth(np.full((1, 1, 1), self._base()), self._sampled_sds(), self.task.thresholds)
        results = [math.nan] * studies
        for study in range(studies):
            rating = truth.draw(rows, generator, np.where(condition == 0, self.effect, 0))
            answers = labelled.assign(rating=rating, value=np.array(self.task.values, float)[rating - 1])
            with suppress(InputError):
                results[study] = self.task.p_value(self.task, answers)
        return results

    def ceiling(self) -> float:
        """Power with unlimited listeners, when only the sampling of speakers and sentences is left."""
        layout, compared = self.layout, not self.task.against_even
        levels = {
            "speaker": layout.speakers,
            "item": layout.items,
            "stimulus": layout.speakers * layout.items,
        }
        variance = sum(
            sd**2 / levels[group[0]] * (2 if compared else 1)
            for group, sd in self._sampled_sds().items()
            # An effect that two systems share cancels in their difference.
            if group[0] in levels and not (compared and group in (("speaker",), ("item",)))
        )
        df = (layout.speakers if layout.speakers >= FEWEST_SAMPLED else levels["stimulus"]) - 1
        if compared:
            df *= len(self.task.conditions(layout.systems)) - 1
        in_pairs = compared and not self.task.noise_conditions
        tests = math.comb(layout.systems, 2) if in_pairs else layout.systems
        return t_test_power(self.effect, variance, max(df, 1), ALPHA / tests)

    def assumptions(self) -> list[str]:
        task, layout = self.task, self.layout
        sds = ", ".join(f"{':'.join(group)} {number(sd)}" for group, sd in self.sds.items() if sd)
        return [
            f"Simulated power for {task.subject}: {number(self.difference)} {task.unit}, or "
            f"{number(self.effect)} logits.",
            f"Design: {counted(layout.systems, task.noun)}, of which one has the effect; "
            f"{counted(layout.items, 'sentence')} per speaker; up to {counted(layout.trials, 'trial')} per "
            "listener; Holm's adjustment as in the report.",
            f"SDs in logits: {sds or 'none'}.",
        ]

    def _trials(self, conditions: int, listeners: int, generator: np.random.Generator) -> pd.DataFrame:
        if not self.task.on_one_page:
            return replace(self.layout, systems=conditions).answers(listeners, generator)
        pages = replace(self.layout, systems=1).answers(listeners, generator).drop(columns="system")
        rows = pages.reset_index(names="trial").merge(
            pd.DataFrame({"system": range(conditions)}), how="cross"
        )
        return rows.assign(stimulus=rows.groupby(["stimulus", "system"]).ngroup()).astype("category")

    def _sampled_sds(self) -> dict[Group, float]:
        """With one or two speakers the report is about those, and their own effects are part of the truth."""
        few = self.layout.speakers < FEWEST_SAMPLED
        return {group: sd for group, sd in self.sds.items() if not (few and group[0] == "speaker")}

    def _mean_value(self, latent: float) -> float:
        """Over all listeners and recordings."""
        spread = math.hypot(*self._sampled_sds().values())
        above = expit(latent + spread * NORMAL[:, None] - np.array(self.task.thresholds)).mean(axis=0)
        return float(self.task.values[0] + above @ np.diff(self.task.values))

    def _base(self) -> float:
        """Where on the latent scale the conditions without an effect lie."""
        return float(
            brentq(lambda latent: self._mean_value(latent) - self.task.level, -10 * WIDEST, 10 * WIDEST)
        )
