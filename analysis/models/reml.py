"""What the data say about the fixed effects, and how that depends on the variances.

REML and Satterthwaite's degrees of freedom both follow from it. See docs/mathematics.md.
"""

import numpy as np
from scipy.sparse import csr_array

from .arrays import Floats
from .cholesky import Cholesky
from .structure import Structure


class Restriction:
    """Exact for a normal response. For an ordinal one the answers' weights are held where they are."""

    def __init__(self, structure: Structure, spread: csr_array, cholesky: Cholesky, weight: Floats) -> None:
        self.structure = structure
        self.absorbed = cholesky.solve(spread.T @ (structure.fixed * weight).T)
        unexplained = (structure.fixed.T - spread @ self.absorbed) * weight[:, None]
        self.totals = structure.random_transposed @ unexplained
        information = structure.fixed @ unexplained + 1e-10 * np.eye(len(structure.fixed))
        self.covariance = np.linalg.inv(information)
        self.penalty = float(np.linalg.slogdet(information / (2 * np.pi))[1]) / 2

    def _products(self, left: Floats, right: Floats) -> Floats:
        """Sums over levels of `left` at one random column and `right` at another of the same term."""
        together, effects_of = self.structure.together, self.structure.effects_of
        sums = np.zeros((*together.shape, left.shape[1]))
        for i, j in zip(*np.nonzero(together), strict=True):
            sums[i, j] = np.einsum("lk,lk->k", left[effects_of[i]], right[effects_of[j]])
        return sums

    def root_gradient(self) -> Floats:
        """The derivative of `penalty` in each entry of the covariance's root."""
        return np.asarray(-self._products(self.totals @ self.covariance, self.absorbed).sum(axis=2))

    def variances(self, combinations: Floats) -> tuple[Floats, Floats]:
        """The variance of each line of `combinations`, and its derivative in each root parameter."""
        solved = self.covariance @ combinations.T
        slopes = 2 * self._products(self.totals @ solved, self.absorbed @ solved)
        return np.einsum("kp,pk->k", combinations, solved), slopes[self.structure.free]
