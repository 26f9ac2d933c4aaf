"""The sentences that open a report: the concluding tests, told in the points of the question's own scale."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..inference.contrasts import Family
from ..inference.means import Sampling
from ..inference.model_plan import ModelPlan
from ..models import Fit
from ..results import Effect, Question
from .findings import Evidence, Finding, Tally, joined
from .sentences import named, only_these
from .wording import number

MOST_DESCRIBED = 4
NEARLY_ALL = 0.9
"""Of the scale. An interval that reaches this far rules nothing out."""
ToPoints = Callable[[float], float]


@dataclass(frozen=True)
class HeadlineWriter:
    """What the headlines of one question are made from."""

    question: Question
    answers: pd.DataFrame
    plan: ModelPlan
    fit: Fit

    @property
    def decimals(self) -> int:
        return self.question.decimals

    @property
    def unit(self) -> str:
        return " points" if self.fit.model == "clmm" else ""

    @property
    def _span(self) -> float:
        """The largest difference that the model can express."""
        if self.fit.model == "clmm":
            return float(np.ptp(self.plan.data["value"]))
        lowest, highest = self.question.limits or (0, np.inf)
        return 1 if self.question.type == "transcription" else highest - lowest

    def headlines(self, families: Sequence[Family]) -> tuple[Finding, ...]:
        """The main question, and after the gain its difference between speaker sets."""
        overall = [family for family in families if family.is_overall]
        wanted = overall[:1] + [
            family for family in overall[1:] if family.compared == ("source", "speaker_set")
        ]
        these = only_these(self.plan)
        lead = f"{these}, " if these else ""
        claims = [
            self._tested(family) if len(family.tested) else self._described(family) for family in wanted
        ]
        return tuple(Finding(lead, claim).opening() for claim in claims if claim)

    def _tested(self, family: Family) -> Finding:
        effects = family.effects(self.question.name)
        effect, row = effects[family.surest], family.tested.iloc[family.surest]
        points = self._in_points(family, row, effect)
        if effect.reliable:
            return self._difference(family, row, effect, points)
        # Of several pairs, the one with the furthest limit bounds them all.
        limits = [each.evidence() for each in effects]
        return self._no_difference(family, row, points(max(max(-each.lower, each.upper) for each in limits)))

    def _no_difference(self, family: Family, row: "pd.Series[str]", bound: float) -> Finding:
        subject, possible = self._subject(family), f"up to {number(bound, self.decimals)}{self.unit}"
        if family.is_slope:
            term = family.compared[0]
            return Finding(f"{subject} did not change reliably with {term}; {possible} a unit is possible.")
        if bound > NEARLY_ALL * self._span:
            possible = "any size"
        if len(family.tested) == 1:
            between = joined([self._level(family, row["later"]), self._level(family, row["earlier"])])
        elif len(family.tested) < len(family.rows):
            between = Finding(f"the {family.plural} that could be compared")
        else:
            between = Finding(family.plural)
        outlook = f"; a difference of {possible} is still possible."
        return Finding(f"{subject} did not differ reliably between ", between, outlook)

    def _difference(self, family: Family, row: "pd.Series[str]", effect: Effect, points: ToPoints) -> Finding:
        subject, factor = self._subject(family), family.compared[-1]
        near, far = sorted([abs(effect.lower), abs(effect.upper)])
        size = Finding(
            f"by an estimated {number(points(abs(effect.estimate)), self.decimals)}{self.unit} ",
            Evidence(lower=points(near), upper=points(far), decimals=self.decimals),
        )
        if family.is_slope:
            trend = "rose" if effect.estimate > 0 else "fell"
            return Finding(f"{subject} {trend} with {factor}, ", size, " a unit.")
        higher, lower = row[["later", "earlier"]] if effect.estimate > 0 else row[["earlier", "later"]]
        return Finding(
            f"{subject} was higher for ",
            self._level(family, higher),
            " than for ",
            self._level(family, lower),
            ", ",
            size,
            ".",
        )

    def _described(self, family: Family) -> Finding | None:
        levels = list(dict.fromkeys([*family.labels["earlier"], *family.labels["later"]]))
        if len(family.compared) > 1 or family.is_slope or not 0 < len(levels) <= MOST_DESCRIBED:
            return None
        factor = family.compared[0]
        means = [
            Finding(self._rated(factor, level).mean("value", self.decimals), f" for {named(factor, level)}")
            for level in levels
        ]
        lack = "there are too few speakers" if family.small_sets else "the answers are too few or too alike"
        return Finding(
            f"{self.question.measure} averaged ", joined(means), f"; {lack} to test the difference."
        )

    def _subject(self, family: Family) -> str:
        measure = self.question.measure
        if len(family.compared) == 1:
            return measure
        if self.fit.model == "lmm":
            return f"the change in {measure} from original to clone"
        # Speakers who start near the top of the scale have less room to gain, and the model allows for that.
        return f"allowing for where they started on the scale, the gain in {measure}"

    def _level(self, family: Family, level: str) -> Finding:
        factor = family.compared[-1]
        if len(family.compared) > 1 or factor not in self.plan.factors:
            return Finding(named(factor, level))
        return Finding(
            f"{named(factor, level)} (mean ", self._rated(factor, level).mean("value", self.decimals), ")"
        )

    def _rated(self, factor: str, level: str) -> Tally:
        """The answers at one level. For the gain, only speakers heard both as original and as clone."""
        answers = Tally(self.answers).where(question=self.question.name)
        if factor == "source" and "speaker" in self.answers:
            both = self.answers.groupby("speaker", observed=True)["source"].nunique() > 1
            if both.any() and not both.all():
                answers = answers.where(speaker=tuple(both.index[both]))
        return answers.where(**{factor: level})

    def _in_points(self, family: Family, row: "pd.Series[str]", effect: Effect) -> ToPoints:
        """How far the mean rating moves for a difference of so many logits, in the conditions compared."""
        if self.fit.model == "lmm":
            return float
        sampling = Sampling(self.fit, self.plan.data)
        scale, latent, variance = sampling.scale, sampling.latent, sampling.variance
        assert scale is not None
        factor = family.compared[-1]
        if len(family.compared) == 1 and factor in self.plan.factors:
            level = self.plan.data[factor].astype(str).groupby(sampling.cell).first()
            side = level.map({row["later"]: 1, row["earlier"]: -1}).to_numpy(float)
            compared = ~np.isnan(side)
            latent, variance = (latent - side * effect.estimate / 2)[compared], variance[compared]

        def points(logits: float) -> float:
            return float(
                np.mean(scale.mean(latent + logits / 2, variance) - scale.mean(latent - logits / 2, variance))
            )

        return points
