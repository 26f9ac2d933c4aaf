"""What the data say about the fixed effects, and how that depends on the variances.

REML and Satterthwaite's degrees of freedom both follow from it. See docs/mathematics.md.
"""

from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from ..arrays import Flags, Floats
from ..factorisation.cholesky import Cholesky
from .structure import Structure

RIDGE = 1e-10
"""Keeps an information matrix invertible when separation has taken all weight from a cell."""


class Restriction:
    """Exact for a normal response. For an ordinal one the answers' weights are held where they are."""

    def __init__(
        self, structure: Structure, root: Floats, loadings: Floats, weight: Floats, cholesky: Cholesky
    ) -> None:
        self.structure, self.root, self.weight = structure, root, weight
        layout = structure.layout
        pulled = structure.fixed.level_totals(layout.effects, loadings * weight, layout.size)
        self.absorbed = cholesky.solve(pulled)
        """Effects × fixed columns: how much of each column the random effects take over."""
        self.information = structure.fixed.information(weight) - pulled.T @ self.absorbed
        self.information += RIDGE * np.eye(len(structure.fixed))

    @cached_property
    def covariance(self) -> Floats:
        return np.linalg.inv(self.information)

    @property
    def penalty(self) -> float:
        return float(np.linalg.slogdet(self.information / (2 * np.pi))[1]) / 2

    def root_gradient(self) -> Floats:
        """The derivative of `penalty` in each entry of the covariance's root."""
        effects_of, weighted = self.structure.effects_of, self.absorbed @ self.covariance
        sums = np.zeros_like(self.root)
        for i, j in zip(*self.structure.free, strict=True):
            sums[i, j] = sums[j, i] = np.vdot(weighted[effects_of[i]], self.absorbed[effects_of[j]])
        return -np.linalg.solve(self.root.T, sums)

    def root_slopes(self) -> Floats:
        """The derivative of `information` in each root parameter."""
        slopes = [np.empty((0, *self.information.shape))]
        for span in self.structure.spans:
            absorbed = self.absorbed[np.array(self.structure.effects_of[span])]
            unexplained = np.tensordot(np.linalg.inv(self.root[span, span].T), absorbed, axes=1)
            for i, j in zip(*np.tril_indices(len(absorbed)), strict=True):
                product = unexplained[i].T @ absorbed[j]
                slopes.append(-(product + product.T)[None])
        return np.concatenate(slopes)

    def residual_slopes(self, spread: csr_array, groups: Flags) -> Floats:
        """The derivative of `information` in the log of the residual SD of each group of rows."""
        if len(groups) == 1:
            return np.asarray(-2 * (self.information - self.absorbed.T @ self.absorbed))[None]
        left = (self.structure.fixed.by_row.T - spread @ self.absorbed) * np.sqrt(self.weight)[:, None]
        return np.array([-2 * left[rows].T @ left[rows] for rows in groups])
