"""The likelihood-ratio test of two nested models."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from ...stimuli.errors import InputError
from .arithmetic import arithmetic
from .arrays import Codes, Floats
from .estimated import TOLERANCE
from .fit import Fit
from .objective import Objective
from .optimum import Optimum
from .variables import Factor


@dataclass(frozen=True)
class LikelihoodRatio:
    """`chisq` and `p` are NaN if either fit did not converge."""

    chisq: float
    df: int
    p: float


def likelihood_ratio_test(full: Fit, reduced: Fit) -> LikelihoodRatio:
    """Compares maximum likelihoods, refitting a REML model. For a variance the test is conservative."""
    if full.link != reduced.link or not np.array_equal(_answers(full), _answers(reduced)):
        raise InputError("A likelihood-ratio test needs two fits of one kind of model to the same rows.")
    df = full.n_parameters - reduced.n_parameters
    if df < 1 or not _is_nested(reduced, full):
        raise InputError(f"{reduced.formula} is not a special case of {full.formula}. Compare them by AIC.")
    chisq = float(np.maximum(2 * (_maximum(full) - _maximum(reduced)), 0))
    return LikelihoodRatio(chisq, df, float(special.chdtrc(df, chisq)))


def _is_nested(reduced: Fit, full: Fit) -> bool:
    inner, outer = reduced.structure.fixed.by_row, full.structure.fixed.by_row
    explained = ((inner @ outer.T / full.rows) ** 2).sum(axis=1)
    larger, smaller = ({frozenset(part.group) for part in fit.design.groupings} for fit in (full, reduced))
    return bool((explained > 1 - 1e-6).all()) and smaller <= larger


def _answers(fit: Fit) -> Codes | Floats:
    return fit.response.codes if isinstance(fit.response, Factor) else fit.response


def _maximum(fit: Fit) -> float:
    if not fit.reml:
        return fit.loglik
    with arithmetic(fit.structure.layout.remainder):
        objective = Objective(fit.structure, fit.posed.objective.response, reml=False)
        optimum = Optimum(objective, fit.solution.parameters, TOLERANCE)
    loglik = float(-optimum.point.value - fit.rows * np.log(fit.posed.scale))
    return loglik if optimum.stationary else np.nan
