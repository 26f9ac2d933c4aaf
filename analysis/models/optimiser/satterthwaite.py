"""Satterthwaite's degrees of freedom. See docs/mathematics.md."""

import numpy as np

from ..arrays import Flags, Floats
from ..families import Normal
from .curvature import Curvature
from .laplace import Point

FLAT = 1e-4
"""The least curvature granted to a variance that the data do not determine."""
ZERO_ROOT = 1e-2
"""Below this SD, in the optimiser's units, a variance by level is treated as lying at zero."""


def covariance_of_variances(information: Floats) -> Floats:
    sizes, directions = np.linalg.eigh(information)
    return np.asarray(directions / np.maximum(np.abs(sizes), FLAT) @ directions.T)


def at_zero(point: Point) -> Flags:
    """Which random columns have a variance by level that is estimated at zero."""
    return np.asarray(point.structure.by_level & (np.abs(point.root.diagonal()) < ZERO_ROOT))


class Satterthwaite:
    """From the `information` on the variance parameters, with the locations eliminated."""

    def __init__(self, curvature: Curvature, information: Floats) -> None:
        point, objective = curvature.point, curvature.point.objective
        self.covariance = point.restriction.covariance
        self.slopes = point.restriction.root_slopes()
        """The derivative of the fixed effects' information in each variance parameter."""
        self.most = np.inf
        if isinstance(point.answers, Normal):
            groups = point.answers.response.residual_groups
            self.slopes = np.concatenate(
                [self.slopes, point.restriction.residual_slopes(point.spread, groups)]
            )
        else:
            # An ordinal model has no residual variance, which is what bounds a linear model's.
            self.most = max(point.structure.rows - objective.locations.stop, 1)
        information = information.copy()
        for column in np.flatnonzero(at_zero(point)):
            self._count_zero_variance(curvature, int(column), information)
        self.of_variances = covariance_of_variances(information)

    def _count_zero_variance(self, curvature: Curvature, column: int, information: Floats) -> None:
        """Take the variance as the parameter in place of the SD, with its expected information.

        Three speakers who happen to agree leave their set's variance as unsure as three who differ. In the
        SD, both the slope and the information vanish at zero, and the variance would count as known.
        """
        point = curvature.point
        place = point.objective.diagonal[column] - point.objective.variances.start
        sd, effects = point.root[column, column], point.structure.effects_of[column]
        observed, expected = curvature.squared_totals(column)
        scale = np.sqrt(max(expected / observed, 1)) / (2 * sd)
        information[place] *= scale
        information[:, place] *= scale
        # This bound holds for any design, and steps in where the levels agree exactly.
        information[place, place] = max(information[place, place], expected**2 / (2 * len(effects)))
        self.slopes[place] /= 2 * sd

    def degrees_of_freedom(self, combinations: Floats) -> Floats:
        solved = combinations @ self.covariance
        variance = np.einsum("kp,kp->k", solved, combinations)
        slopes = np.zeros((len(self.slopes), len(combinations)))
        for parameter, slope in enumerate(self.slopes):
            slopes[parameter] = np.einsum("kp,kp->k", solved @ slope, solved)
        with np.errstate(all="ignore"):
            found = 2 * variance**2 / np.einsum("vk,vk->k", self.of_variances @ slopes, slopes)
        return np.asarray(np.minimum(found, self.most))
