"""The likelihood-ratio test of two nested models."""

from dataclasses import dataclass
from itertools import compress

import numpy as np
from scipy import special

from ...stimuli.errors import InputError
from ...stimuli.listing import some
from .arithmetic import arithmetic
from .arrays import Codes, Floats
from .estimated import TOLERANCE
from .fit import Fit
from .formulas.variables import Factor
from .identification import beyond, patterns_of, vectors_needed
from .optimiser.objective import Objective
from .optimiser.restarts import highest_optimum

ROUNDING = 1e-20


@dataclass(frozen=True)
class LikelihoodRatio:
    """`chisq` and `p` are NaN if either fit did not converge."""

    chisq: float
    df: int
    p: float


def likelihood_ratio_test(full: Fit, reduced: Fit) -> LikelihoodRatio:
    """Compares maximum likelihoods, refitting a REML model. For a variance the test is conservative."""
    _require_same_answers(full, reduced)
    if extra := _beyond(reduced, full):
        remedy = (
            "Compare them by AIC." if _beyond(full, reduced) else "Swap them: the larger model comes first."
        )
        raise InputError(
            f"{reduced.formula} is not a special case of {full.formula}, "
            f"which lacks its {some(extra)}. {remedy}"
        )
    df = full.n_parameters - reduced.n_parameters
    if df < 1:
        raise InputError(
            f"{reduced.formula} is not a special case of {full.formula}, but the same model. "
            "Remove a term from it."
        )
    chisq = float(np.maximum(2 * (_maximum(full) - _maximum(reduced)), 0))
    return LikelihoodRatio(chisq, df, float(special.chdtrc(df, chisq)))


def _require_same_answers(full: Fit, reduced: Fit) -> None:
    need = "A likelihood-ratio test needs two fits of one kind of model to the same rows"
    if full.link != reduced.link:
        raise InputError(
            f"{need}, but one is {full.link or 'linear'} and the other {reduced.link or 'linear'}."
        )
    if full.rows != reduced.rows:
        causes = [
            note.fact for fit in (full, reduced) for note in fit.warnings if note.code == "missing_rows"
        ]
        raise InputError(
            f"{need}, but {full.formula} has {full.rows:,} and {reduced.formula} has {reduced.rows:,}. "
            + " ".join([*causes, "Remove the rows that only one of them can use."])
        )
    if not np.array_equal(_answers(full), _answers(reduced)):
        first, second = (fit.design.formula.response for fit in (full, reduced))
        difference = (
            f"the values of {first} differ" if first == second else f"one explains {first}, and one {second}"
        )
        raise InputError(f"{need}, but {difference}.")


def _beyond(inner: Fit, outer: Fit) -> list[str]:
    """What the `inner` model has and the `outer` one cannot express."""
    columns, basis = inner.design.columns, outer.structure.fixed.by_row
    left = columns - columns @ basis.T / outer.rows @ basis
    lacking = (left**2).sum(axis=1) > ROUNDING * (columns**2).sum(axis=1)
    vectors = vectors_needed(inner.design, outer.design)
    patterns = (patterns_of(fit.design, fit.solution.objective, vectors) for fit in (inner, outer))
    return [
        *(f"coefficient {name}" for name in compress(inner.design.coding.names, lacking)),
        *(f"variances for {group}" for group in beyond(*patterns)),
    ]


def _answers(fit: Fit) -> Codes | Floats:
    return fit.response.codes if isinstance(fit.response, Factor) else fit.response


def _maximum(fit: Fit) -> float:
    if not fit.reml:
        return fit.loglik
    with arithmetic(fit.structure.layout.remainder):
        objective = Objective(fit.structure, fit.posed.objective.response, reml=False)
        optimum = highest_optimum(objective, fit.solution.parameters, TOLERANCE)
    loglik = float(-optimum.point.value - fit.rows * np.log(fit.posed.scale))
    return loglik if optimum.stationary else np.nan
