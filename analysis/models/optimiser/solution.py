"""What is kept of an optimum: estimates with their covariance, and degrees of freedom."""

from contextlib import suppress

import numpy as np

from ..arrays import Floats
from .curvature import Curvature
from .laplace import Point
from .optimum import Optimum
from .satterthwaite import Satterthwaite, at_zero, covariance_of_variances

DIFFERENCE = 1e-6
"""The step in each parameter over which the gradient's change gives a column of the Hessian."""
SADDLE = -0.05
"""A curvature below this is a way further uphill, and not rounding at a flat maximum."""


class Solution:
    """It holds no factorisation, so that many fits of a large design can be kept."""

    def __init__(self, optimum: Optimum) -> None:
        point = optimum.point
        self.objective, self.parameters, self.value = optimum.objective, point.parameters, float(point.value)
        self.root, self.mode, self.separated = point.root, point.mode, optimum.separated
        self.asymptotic = self.objective.ordinal and not self.objective.reml
        """Whether tests are Wald's z, on the full Hessian, as in R's `clmm`."""
        self.converged = False
        unknown = np.full((self.objective.locations.stop,) * 2, np.nan)
        self.locations = self.given_variances = optimum.locations(unknown)
        self._satterthwaite: Satterthwaite | None = None
        if optimum.stationary:
            with suppress(np.linalg.LinAlgError):
                self._read_curvature(optimum)

    def _read_curvature(self, optimum: Optimum) -> None:
        near, far = self.objective.locations, self.objective.variances
        hessian = self._hessian(optimum.curvature)
        covariance = optimum.invert((hessian[near, near] + hessian[near, near].T) / 2)
        carried = covariance @ hessian[near, far]
        profile = hessian[far, far] - hessian[near, far].T @ carried
        profile = (profile + profile.T) / 2
        in_locations = np.linalg.eigvalsh(optimum.bounded.T @ covariance @ optimum.bounded)
        if not ((np.linalg.eigvalsh(profile) > SADDLE).all() and (in_locations > 0).all()):
            return
        if self.asymptotic:
            covariance += carried @ covariance_of_variances(profile) @ carried.T
        else:
            if at_zero(optimum.point).any():
                profile = optimum.curvature.of_variances
            self._satterthwaite = Satterthwaite(optimum.curvature, profile)
        self.locations, self.given_variances = optimum.locations(covariance), optimum.given_variances()
        self.converged = True

    def _hessian(self, curvature: Curvature) -> Floats:
        """The observed information wherever R's results depend on it, and elsewhere the average one."""
        objective, point = self.objective, curvature.point
        if self.asymptotic:
            observed = range(objective.size)
        elif objective.ordinal or objective.structure.layout.approximate:
            observed = range(0)
        else:
            observed = range(objective.variances.start, objective.size)
        hessian = curvature.hessian.copy()
        for index in observed:
            parameters = point.parameters.copy()
            parameters[index] += DIFFERENCE
            # The mode's exact derivative leaves an error of second order, so no search for it is needed.
            mode = point.mode + DIFFERENCE * curvature.motion[:, index]
            hessian[:, index] = (
                Point(objective, parameters, mode, None, point).gradient - point.gradient
            ) / DIFFERENCE
        return hessian

    def degrees_of_freedom(self, combinations: Floats) -> Floats:
        """For each line of weights on the structure's fixed columns; infinite for Wald's z."""
        if self._satterthwaite is None:
            return np.full(len(combinations), np.inf)
        return self._satterthwaite.degrees_of_freedom(combinations)
