"""Solves with the Hessian of the random effects, from a factorisation that is only close to it."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from .arrays import Floats
from .cholesky import Cholesky
from .elimination import Elimination

MAX_ITERATIONS = 300
TOLERANCE = 1e-7
"""The share of a solution's squared size, as the Hessian measures it, that may remain as error."""

LinearMap = Callable[[Floats], Floats]


class Iterated(NamedTuple):
    solved: Floats
    converged: bool


def conjugate_gradients(
    hessian_times: LinearMap, precondition: LinearMap, right: Floats, tolerance: float, iterations: int
) -> Iterated:
    """For a vector, or for all columns of a matrix at once."""
    solved, residual = np.zeros_like(right), right.copy()
    direction = precondition(residual)
    error = _dots(residual, direction)
    goal = tolerance * error
    for _ in range(iterations):
        image = hessian_times(direction)
        length = np.nan_to_num(error / _dots(direction, image))
        solved += length * direction
        residual -= length * image
        guess = precondition(residual)
        error, previous = _dots(residual, guess), error
        if (error <= goal).all():
            return Iterated(solved, True)
        direction = guess + np.nan_to_num(error / previous) * direction
    return Iterated(solved, False)


def _dots(left: Floats, right: Floats) -> Floats:
    """Of two vectors, or of each pair of columns."""
    return np.asarray(np.einsum("e...,e...->...", left, right))


class IterativeSolver(Cholesky):
    """For an approximate order. The determinant and the inverse's entries stay those of the approximation."""

    def __init__(self, layout: Elimination, loadings: Floats, weight: Floats) -> None:
        super().__init__(layout, loadings, weight)
        self.spread, self.gather = layout.matrices(loadings * np.sqrt(weight))

    def solve(self, right: Floats) -> Floats:
        solved, converged = conjugate_gradients(
            self._times, self.substitute, right, TOLERANCE, MAX_ITERATIONS
        )
        if not converged:
            raise np.linalg.LinAlgError
        return solved

    def _times(self, effects: Floats) -> Floats:
        return np.asarray(effects + self.gather @ (self.spread @ effects))
