"""Where the optimiser stopped, and the directions in which separation leaves the locations without bound."""

import numpy as np

from ..arrays import Flags, Floats
from ..families import SIGNS, Cumulative, cdf
from .newton import minimise
from .objective import Objective
from .uncertain import Uncertain

REMOTE = 1e-3
"""A category's edge no longer pulls on an answer that has less than this probability of lying beyond it."""
NEGLIGIBLE = 1e-6


class Optimum:
    def __init__(self, objective: Objective, start: Floats | None, tolerance: float) -> None:
        self.curvature, self.stationary = minimise(objective, start, tolerance)
        self.point = self.curvature.point
        self.objective = self.point.objective
        self.bounded = np.eye(objective.locations.stop)
        self.unbounded = self.bounded[:, :0]
        self.separated: Flags = np.zeros(objective.structure.rows, dtype=bool)
        """The rows that a direction without bound fits ever better."""
        if self.stationary and isinstance(self.point.answers, Cumulative):
            self._find_separation(self.point.answers)

    def _find_separation(self, answers: Cumulative) -> None:
        """Directions that move only category edges so far from their answers that these no longer pull."""
        response, fixed = answers.response, self.objective.structure.fixed
        inner = (response.edges > 0) & (response.edges <= response.thresholds)
        remote = inner & (cdf(response.link, answers.bounds * SIGNS) < REMOTE)
        if not remote.any():
            return

        def edges(chosen: Flags) -> tuple[Floats, Flags]:
            """Locations × the distinct pairs of a threshold and a cell among the chosen; and those pairs."""
            used = np.zeros((response.thresholds, len(fixed.counts)), dtype=bool)
            used[response.edges[chosen] - 1, fixed.cell[np.nonzero(chosen)[1]]] = True
            threshold, cell = np.nonzero(used)
            slopes = fixed.columns[self.objective.fitted_columns]
            return np.vstack([np.eye(response.thresholds)[:, threshold], -slopes[:, cell]]), used

        pulling, _ = edges(inner & ~remote)
        sizes, directions = np.linalg.eigh(pulling @ pulling.T)
        free = sizes < NEGLIGIBLE
        self.bounded, self.unbounded = directions[:, ~free], directions[:, free]
        idle, moved = edges(remote)
        moved[moved.copy()] = (np.abs(self.unbounded.T @ idle) > NEGLIGIBLE).any(axis=0)
        rows = np.nonzero(remote)[1]
        self.separated[rows[moved[response.edges[remote] - 1, fixed.cell[rows]]]] = True

    def invert(self, information: Floats) -> Floats:
        """The covariance of the locations within the directions that have a bound."""
        return self.bounded @ np.linalg.solve(self.bounded.T @ information @ self.bounded, self.bounded.T)

    def locations(self, covariance: Floats) -> Uncertain:
        return Uncertain(self.point.parameters[self.objective.locations], covariance, self.unbounded)

    def given_variances(self) -> Uncertain:
        """The locations as if the variances were known, which costs nothing further."""
        near = self.objective.locations
        return self.locations(self.invert(self.curvature.information[near, near]))
