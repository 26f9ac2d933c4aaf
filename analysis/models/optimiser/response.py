"""A response as the optimiser takes it, and the way back from the optimiser's units."""

from dataclasses import dataclass

import numpy as np

from ....stimuli.errors import InputError
from ..arrays import Codes, Floats
from ..families import Continuous, Link, Ordinal
from .objective import Objective
from .structure import Structure
from .uncertain import Uncertain

ROUNDING = 1e-13


@dataclass(frozen=True)
class Posed:
    objective: Objective
    lift: Floats
    shift: Floats | float
    scale: float
    """One of the optimiser's units, in those of the response."""

    def fixed_effects(self, locations: Uncertain) -> Uncertain:
        """The effects of the structure's fixed columns."""
        return locations.through(self.lift, self.shift)


def pose_ordinal(structure: Structure, codes: Codes, link: Link, reml: bool) -> Posed:
    """The intercept is minus the mean threshold, which puts marginal means on emmeans' latent scale."""
    objective = Objective(structure, Ordinal(codes, link), reml)
    intercept = np.zeros(objective.locations.stop)
    intercept[objective.own] = -1 / objective.response.thresholds
    return Posed(objective, np.vstack([intercept, np.eye(len(intercept))[objective.slopes]]), 0, 1)


def pose_continuous(structure: Structure, values: Floats, residual_codes: Codes, reml: bool) -> Posed:
    """The optimiser sees standardised least-squares residuals, so the response's units do not matter."""
    fixed = structure.fixed
    shift = np.linalg.solve(fixed.information(np.ones(len(values))), fixed.totals(values))
    residuals = values - fixed.predictor(shift)
    scale = float(np.sqrt(np.mean(residuals**2)))
    if scale <= ROUNDING * np.abs(values).max():
        raise InputError(
            "The fixed effects reproduce the response exactly, which leaves no variation to test against. "
            "Check that the response varies, or remove a term."
        )
    objective = Objective(structure, Continuous(residuals / scale, residual_codes), reml)
    return Posed(objective, scale * np.eye(len(fixed)), shift, scale)
