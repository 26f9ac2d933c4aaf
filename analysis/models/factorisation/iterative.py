"""Solves with the Hessian of the random effects, from a factorisation that is only close to it."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from .cholesky import Cholesky, multiply_blocks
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
        self.first_stage = layout.stages[0]
        self.split = self.first_stage[-1].effects.stop
        self.earlier, self.later = self.spread[:, : self.split], self.spread[:, self.split :]

    def substitute(self, right: Floats) -> Floats:
        """The first stage's coupling is applied through the rows, which hold far fewer entries."""
        solved = np.array(right, order="C")
        first, rest = solved[: self.split], solved[self.split :]
        self._solve_first_stage(first)
        rest -= self.later.T @ (self.earlier @ first)
        self._substitute_in_place(solved, first_batch=len(self.first_stage))
        first -= self._solve_first_stage(self.earlier.T @ (self.later @ rest))
        return solved

    def _solve_first_stage(self, lines: Floats) -> Floats:
        """In place."""
        for batch, inverse_root in zip(self.first_stage, self.inverse_roots, strict=False):
            multiply_blocks(inverse_root, lines[batch.effects])
            multiply_blocks(inverse_root, lines[batch.effects], transposed=True)
        return lines

    def solve(self, right: Floats) -> Floats:
        solved, converged = conjugate_gradients(
            self._times, self.substitute, right, TOLERANCE, MAX_ITERATIONS
        )
        if not converged:
            raise np.linalg.LinAlgError
        return solved

    def _times(self, effects: Floats) -> Floats:
        return np.asarray(effects + self.gather @ (self.spread @ effects))
