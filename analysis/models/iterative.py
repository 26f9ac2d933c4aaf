"""Exact solves with the Hessian of the random effects, from an approximate factorisation of it."""

import numpy as np

from .arrays import Floats
from .cholesky import Cholesky
from .elimination import Elimination

MAX_ITERATIONS = 300
TOLERANCE = 1e-11
"""The share of a solution's squared size, as the Hessian measures it, that may remain as error."""


class IterativeSolver(Cholesky):
    """For an approximate order. The determinant and the inverse's entries stay those of the approximation."""

    def __init__(self, layout: Elimination, loadings: Floats, weight: Floats) -> None:
        super().__init__(layout, loadings, weight)
        self.spread, self.gather = layout.matrices(loadings * np.sqrt(weight))

    def solve(self, right: Floats) -> Floats:
        """Preconditioned conjugate gradients, for all columns at once."""
        solved, residual = np.zeros_like(right), right.copy()
        direction = super().solve(residual)
        error = _dots(residual, direction)
        goal = TOLERANCE * error
        for _ in range(MAX_ITERATIONS):
            if (error <= goal).all():
                return solved
            image = direction + self.gather @ (self.spread @ direction)
            length = np.nan_to_num(error / _dots(direction, image))
            solved += length * direction
            residual -= length * image
            guess = super().solve(residual)
            error, previous = _dots(residual, guess), error
            direction = guess + np.nan_to_num(error / previous) * direction
        raise np.linalg.LinAlgError


def _dots(left: Floats, right: Floats) -> Floats:
    """Of two vectors, or of each pair of columns."""
    return np.asarray(np.einsum("e...,e...->...", left, right))
