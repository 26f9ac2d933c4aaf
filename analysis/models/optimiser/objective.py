"""A response on a structure, and where each kind of parameter lies in the optimiser's vector."""

import numpy as np

from ..arrays import Floats
from ..families import Continuous, Ordinal
from .structure import Structure


class Objective:
    """Parameters run: thresholds, fixed effects, roots of the covariances, logs of the residual SDs.

    The first two are the locations, and the rest the variances. An ordinal model has neither an intercept
    nor a residual SD, and a linear one has no thresholds.
    """

    def __init__(self, structure: Structure, response: Ordinal | Continuous, reml: bool) -> None:
        self.structure, self.response, self.reml = structure, response, reml
        self.ordinal = isinstance(response, Ordinal)
        self.fitted_columns = slice(1 if self.ordinal else 0, None)
        """The fixed columns that have a parameter."""
        fixed_effects = len(structure.fixed.columns[self.fitted_columns])
        lines, columns = structure.free

        self.slopes = slice(response.thresholds, response.thresholds + fixed_effects)
        self.locations = slice(0, self.slopes.stop)
        self.roots = slice(self.slopes.stop, self.slopes.stop + len(lines))
        self.size: int = self.roots.stop + response.residual_sds
        self.variances = slice(self.roots.start, self.size)
        self.own = slice(0, response.thresholds) if self.ordinal else slice(self.roots.stop, self.size)
        """The response's own parameters: thresholds or residual SDs."""
        self.diagonal = self.roots.start + np.flatnonzero(lines == columns)
        """For each random column, the root's entry on the diagonal."""
        self.last = self.diagonal[[span.stop - 1 for span in structure.spans]]
        """For each grouping, the last of those."""

    def offset(self, parameters: Floats) -> Floats:
        """The fixed part of each row's linear predictor."""
        effects = np.zeros(len(self.structure.fixed))
        effects[self.fitted_columns] = parameters[self.slopes]
        return self.structure.fixed.predictor(effects)
