"""A positive approximation to the Hessian that costs about one evaluation. See docs/mathematics.md."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from ..families import Cumulative, Normal
from .laplace import Point
from .reml import RIDGE

TINY = 1e-12
LEAST_SCORING = 0.3
"""Expected information is believed down to this share of the average one."""


class SquaredTotals(NamedTuple):
    """The sum over levels of their squared total score."""

    observed: float
    expected: float
    """If the variances were as they now stand."""


class Curvature:
    def __init__(self, point: Point) -> None:
        self.point = point
        objective, structure = point.objective, point.structure
        self.totals: Floats = structure.layout.totals(
            structure.onto_lines @ structure.random * point.answers.score
        )
        """For each effect, the sum of its rows' scores times its random column."""
        self.information, self.motion = self._eliminate_effects()
        """The information on all parameters, and the exact derivative of the mode in each."""
        for parameter, (i, j) in enumerate(zip(*structure.free, strict=True), objective.roots.start):
            self.motion[structure.effects_of[j], parameter] += self.totals[structure.effects_of[i]]

        # Average information is half of what remains of the variates once the locations are fitted.
        near, far, information = objective.locations, objective.variances, self.information
        information[near, near] += RIDGE * np.eye(near.stop)
        self._shared = information[far, near] @ np.linalg.solve(
            information[near, near], information[near, far]
        )
        self.of_variances = (information[far, far] - self._shared) / 2
        """The average information, with the locations eliminated."""
        information[far, far] = self._shared + self.of_variances

    def squared_totals(self, column: int) -> SquaredTotals:
        """For a random column that has a variance to itself. The gradient is the difference of the two."""
        point = self.point
        totals = self.totals[point.structure.effects_of[column]]
        observed = max(float(totals @ totals), TINY)
        return SquaredTotals(
            observed, observed + point.root_gradient[column, column] / point.root[column, column]
        )

    def _variates(self) -> Floats:
        """For each variance parameter, the derivative of the rows' covariance times their scores."""
        point, structure = self.point, self.point.structure
        lines, columns = structure.free
        effects, loadings = structure.layout.effects[structure.line_of], point.root.T @ structure.random
        variates = structure.random[lines] * point.mode[effects[columns]]
        variates += loadings[columns] * self.totals[effects[lines]]
        if isinstance(point.answers, Normal):
            by_group = np.where(point.answers.response.residual_groups, point.answers.residual, 0)
            return np.concatenate([variates, 2 * by_group])
        return variates

    def _eliminate_effects(self) -> tuple[Floats, Floats]:
        point, objective = self.point, self.point.objective
        slopes, fitted, far = objective.slopes, objective.fitted_columns, objective.variances
        information = np.empty((objective.size, objective.size))
        motion = np.empty((len(point.mode), objective.size))
        information[slopes, slopes] = point.restriction.information[fitted, fitted]
        motion[:, slopes] = -point.restriction.absorbed[:, fitted]

        # Thresholds and variances: how each one moves the rows' scores, and so the mode.
        others = np.r_[: slopes.start, far]
        variates = self._variates()
        weighted = variates * point.answers.weight
        direct = np.empty((len(others), len(others)))
        thresholds = slice(slopes.start)
        if isinstance(point.answers, Cumulative):
            direct[thresholds, thresholds], cross = point.answers.information()
            weighted = np.concatenate([cross, weighted])
        variances = slice(slopes.start, None)
        direct[:, variances] = weighted @ variates.T
        direct[variances, thresholds] = direct[thresholds, variances].T
        pulled = point.gather @ weighted.T
        motion[:, others] = moved = -point.cholesky.solve(pulled)
        information[others[:, None], others] = direct + pulled.T @ moved

        with_fixed = np.array([point.structure.fixed.totals(line) for line in weighted])
        with_fixed = with_fixed - pulled.T @ point.restriction.absorbed
        information[others, slopes] = with_fixed[:, fitted]
        information[slopes, others] = with_fixed[:, fitted].T
        return information, motion

    @cached_property
    def hessian(self) -> Floats:
        """With the curvature that comes from a root entering squared, which is all there is at zero."""
        point, roots = self.point, self.point.objective.roots
        lines, columns = point.structure.free
        slope = np.linalg.solve(point.root.T, point.root_gradient.T)
        for span in point.structure.spans:
            slope[span, span] = _positive_part(slope[span, span])
        hessian, far, scale = self.information.copy(), point.objective.variances, self._scoring()
        hessian[far, far] = self._shared + self.of_variances * np.outer(scale, scale)
        hessian[roots, roots] += slope[lines[:, None], lines] * (columns[:, None] == columns)
        return hessian

    def _scoring(self) -> Floats:
        """For each variance parameter, the root of its expected information over its average one.

        The two agree at the maximum. Below it, the average one lets a variance at most double in a step,
        and the expected one, in a balanced design, goes the whole way.
        """
        objective = self.point.objective
        ratios = np.ones(objective.size)
        for span in objective.structure.spans:
            if span.stop == span.start + 1:
                observed, expected = self.squared_totals(span.start)
                ratios[objective.diagonal[span.start]] = expected / observed
        return np.asarray(np.sqrt(ratios[objective.variances].clip(LEAST_SCORING, 1)))


def _positive_part(matrix: Floats) -> Floats:
    if len(matrix) == 1:
        return matrix.clip(min=0)
    values, vectors = np.linalg.eigh((matrix + matrix.T) / 2)
    return np.asarray(vectors * np.maximum(values, 0) @ vectors.T)
