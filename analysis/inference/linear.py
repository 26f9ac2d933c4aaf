"""Linear mixed models of a number, with the random effects that the design calls for."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import pandas as pd

from ..models import Estimates, Fit
from ..results import Contrast, Effect, FittedModel
from .cells import families_of
from .contrasts import Family, cited, effects_of, family_tests
from .model_plan import ModelPlan, Preset, plan_model
from .speaker_sets import spread_of_conditions


@dataclass(frozen=True)
class Comparison:
    """A model of one response and its planned contrasts."""

    plan: ModelPlan
    fit: Fit
    families: list[Family]

    def model(self, name: str, measure: str = "", title: str = "") -> FittedModel:
        contrasts = cited(self.families, measure or name)
        return FittedModel(name, "concluding", self.fit, self.plan.data, title, contrasts=contrasts)

    def effects(self, measure: str) -> tuple[Effect, ...]:
        return effects_of(self.families, measure)

    def cell_means(self) -> pd.DataFrame:
        """Each cell of the design tested against zero, as one Holm family."""
        means = self.fit.means(*self.plan.crossed)
        return means.labels[list(self.plan.crossed)].join(family_tests(means))

    def overall_mean(self) -> pd.DataFrame:
        """One row: the cells that have an estimate, weighted equally and tested against zero."""
        return family_tests(self._average())

    def overall_contrast(self, label: str) -> tuple[Contrast, ...]:
        """The test of `overall_mean`, if there is one, as a sum of the model's coefficients."""
        test = self.overall_mean().iloc[0]
        estimate, se, df, lower, upper, p = test[["estimate", "se", "df", "lower", "upper", "p"]]
        if pd.isna(p):
            return ()
        weights = dict(zip(self.fit.design.coding.names, self._average().weights[0].tolist(), strict=True))
        return (
            Contrast(label, weights, Effect(label, "mean", label, estimate, lower, upper, p, "", se, df), p),
        )

    def _average(self) -> Estimates:
        means = self.fit.means(*self.plan.crossed)
        known = means.table()["estimable"]
        weights = list(known / max(known.sum(), 1))
        return means.combine({"mean": weights})


def compare(
    rows: pd.DataFrame,
    response: str,
    terms: Sequence[str] = (),
    preset: Preset | None = None,
    *,
    by_condition: bool = False,
) -> Comparison:
    """With `by_condition`, each system in each set gets its own variances, if the design allows."""
    plan = plan_model(rows, terms, preset)
    if by_condition:
        spread, data = spread_of_conditions(plan.spread, plan.data)
        plan = replace(plan, spread=spread, data=data)
    fit = plan.linear_fit(response)
    return Comparison(plan, fit, families_of(fit, plan))
