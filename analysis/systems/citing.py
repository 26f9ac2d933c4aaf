"""The contrasts that findings on systems cite, in the form that lets `refit.R` test them too."""

import numpy as np
import pandas as pd

from ..inference.model_plan import ModelPlan
from ..models import Fit
from ..results import Contrast, Effect, Question
from .rated import Rated


def as_contrast(label: str, fit: Fit, weights: np.ndarray, effect: Effect, p: float) -> Contrast:
    """`weights` are on the fit's coefficients, and `p` is not adjusted."""
    named = zip(fit.design.coding.names, weights.tolist(), strict=True)
    return Contrast(label, {name: weight for name, weight in named if abs(weight) > 1e-9}, effect, p)


def cited_lead(answers: pd.DataFrame, question: Question, plan: ModelPlan, fit: Fit) -> tuple[Contrast, ...]:
    """The leading synthetic system against the second, where the table of systems tests that."""
    if "system" not in plan.factors or "source" in plan.crossed:
        return ()
    rated = Rated(answers, question, plan, fit)
    if len(rated.synthetic) < 2:
        return ()
    leader, second = rated.synthetic[:2]
    effect = rated.standings.effect(leader, second, question.name)
    if np.isnan(effect.p):
        return ()
    difference = rated.means.contrast("term", [(leader, second)])
    label = f"The leading system against the second: {effect.contrast}"
    return (as_contrast(label, fit, difference.weights[0], effect, difference.table()["p"].iloc[0]),)
