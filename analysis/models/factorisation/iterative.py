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
        spread, _ = layout.matrices(loadings * np.sqrt(weight))
        self.first_stage = layout.stages[0]
        self.split = self.first_stage[-1].effects.stop
        self.earlier, self.later = spread[:, : self.split], spread[:, self.split :]

    def substitute(self, right: Floats) -> Floats:
        return self._recover(self._substitute_later(self._reduce(right)))

    def solve(self, right: Floats) -> Floats:
        """The first stage is exact, so it is eliminated once and not in each iteration."""
        solved, converged = conjugate_gradients(
            self._reduced_times, self._substitute_later, self._reduce(right), TOLERANCE, MAX_ITERATIONS
        )
        if not converged:
            raise np.linalg.LinAlgError
        return self._recover(solved)

    def _reduce(self, right: Floats) -> Floats:
        """Forwards through the first stage, whose coupling is applied through the rows' far fewer entries."""
        first = self._roots_times(right[: self.split])
        in_rows = self.earlier @ self._roots_times(first, transposed=True)
        return np.concatenate([first, right[self.split :] - self.later.T @ in_rows])

    def _recover(self, solved: Floats) -> Floats:
        """Back through the first stage."""
        first, rest = solved[: self.split], solved[self.split :]
        first = first - self._roots_times(self.earlier.T @ (self.later @ rest))
        return np.concatenate([self._roots_times(first, transposed=True), rest])

    def _reduced_times(self, effects: Floats) -> Floats:
        """What the first stage leaves of the Hessian: I for its own effects, and the Schur complement."""
        in_rows = self.later @ effects[self.split :]
        absorbed = self._roots_times(self._roots_times(self.earlier.T @ in_rows), transposed=True)
        in_rows -= self.earlier @ absorbed
        image = effects.copy()
        image[self.split :] += self.later.T @ in_rows
        return image

    def _substitute_later(self, reduced: Floats) -> Floats:
        solved = reduced.copy()
        self._substitute_in_place(solved, first_batch=len(self.first_stage))
        return solved

    def _roots_times(self, lines: Floats, *, transposed: bool = False) -> Floats:
        """The first stage's inverse roots, or their transposes, times a line for each of its effects."""
        product = lines.copy()
        for batch, inverse_root in zip(self.first_stage, self.inverse_roots, strict=False):
            multiply_blocks(inverse_root, product[batch.effects], transposed=transposed)
        return product
