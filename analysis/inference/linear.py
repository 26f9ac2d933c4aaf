"""Linear mixed models of a number, with the random effects that the design calls for."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from ..models import Fit, lmm
from ..results import Effect, FittedModel
from .contrasts import TEST_COLUMNS, Family, cited, families_of
from .model_plan import ModelPlan, design_of


@dataclass(frozen=True)
class Comparison:
    """A model of one response and its planned contrasts."""

    design: ModelPlan
    fit: Fit
    families: list[Family]

    def model(self, name: str) -> FittedModel:
        return FittedModel(
            name, "concluding", self.fit, self.design.data, contrasts=cited(self.families, name)
        )

    def effects(self, measure: str) -> tuple[Effect, ...]:
        return tuple(effect for family in self.families for effect in family.effects(measure))

    def cell_means(self) -> pd.DataFrame:
        """Each cell of the design tested against zero, as one Holm family."""
        table = self.fit.means(*self.design.crossed).table(family="cells")
        return table[[*self.design.crossed, *TEST_COLUMNS]]

    def overall_mean(self) -> pd.DataFrame:
        """One row: the cells that have an estimate, weighted equally and tested against zero."""
        means = self.fit.means(*self.design.crossed)
        known = means.table()["estimable"]
        weights = list(known / max(known.sum(), 1))
        return means.combine({"mean": weights}).table(family="mean")[TEST_COLUMNS]


def compare(rows: pd.DataFrame, response: str, terms: Sequence[str] = ()) -> Comparison:
    design = design_of(rows, terms)
    fit = lmm(design.data, design.formula(response))
    return Comparison(design, fit, families_of(fit, design))
