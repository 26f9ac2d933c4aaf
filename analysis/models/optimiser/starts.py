"""Where the optimiser starts: from the answers alone, or from an earlier fit's estimates."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..families import Ordinal, quantile
from ..formulas.matrices import Matrices
from .objective import Objective
from .response import Posed

FIRST_ROOT = 0.5
FIRST_LOG_SIGMA = -0.3
"""Random effects take over about half of the variance that least squares leaves."""
SHARPENING = 1.3
"""Random effects flatten the pooled answers, so conditional values are larger than pooled ones."""
SMALLEST_WARM_ROOT = 0.01


@dataclass(frozen=True)
class WarmStart:
    """An earlier fit's estimates, by names that also hold for other rows and for a similar formula."""

    covariances: Mapping[tuple[str, ...], Floats]
    """By the group's name, followed by those of its effects."""
    residual_sds: Sequence[float]
    coefficients: Mapping[str, float]
    thresholds: Mapping[str, float]


def cold_start(objective: Objective) -> Floats:
    start = np.zeros(objective.size)
    start[objective.diagonal] = FIRST_ROOT
    response = objective.response
    if isinstance(response, Ordinal):
        shares = response.counts / len(response.codes)
        below = np.cumsum(shares)
        start[objective.own] = SHARPENING * quantile(response.link, below[:-1])
        typical = SHARPENING * quantile(response.link, below - shares / 2)
        totals = objective.structure.fixed.totals(typical[response.codes])
        start[objective.slopes] = totals[objective.fitted_columns] / len(response.codes)
    elif len(objective.diagonal):
        start[objective.own] = FIRST_LOG_SIGMA
    return start


def warm_start(design: Matrices, posed: Posed, threshold_names: list[str], earlier: WarmStart) -> Floats:
    """The cold start, with whatever the earlier fit has an estimate of."""
    objective, structure = posed.objective, posed.objective.structure
    start = cold_start(objective)
    root = structure.root(start[objective.roots])
    for grouping, span, to_effects in zip(
        design.groupings, structure.spans, structure.to_effects, strict=True
    ):
        if (covariance := earlier.covariances.get((grouping.name, *grouping.names))) is not None:
            back = np.linalg.inv(posed.scale * to_effects)
            lifted = back @ covariance @ back.T + SMALLEST_WARM_ROOT**2 * np.eye(len(back))
            root[span, span] = np.linalg.cholesky(lifted)
    start[objective.roots] = root[structure.free]

    if not objective.ordinal:
        if len(earlier.residual_sds) == objective.response.residual_sds:
            start[objective.own] = np.log(np.divide(earlier.residual_sds, posed.scale))
        return start
    names = [design.coding.names[column] for column in structure.fixed.kept][objective.fitted_columns]
    if names == list(earlier.coefficients) and threshold_names == list(earlier.thresholds):
        effects = structure.fixed.coordinates[:, structure.fixed.kept] @ [0, *earlier.coefficients.values()]
        start[objective.slopes] = effects[objective.fitted_columns]
        # The thresholds take over the mean that centring has removed from the columns.
        start[objective.own] = np.array(list(earlier.thresholds.values())) - effects[0]
    return start
