"""The Hessian of the random effects, factorised stage by stage. See docs/mathematics.md.

LAPACK is given transposed views, so the stored upper triangles are its lower ones.
"""

import numpy as np
from scipy.linalg import blas, lapack

from ..arrays import Floats
from .elimination import Elimination
from .stages import BlockBatch

WIDE = 24
"""From this width, a call of LAPACK for each block is quicker than numpy's general inverse of all."""


class Cholesky:
    """Factorises I + A'WA, where `loadings` holds the lines × rows of A and `weight` the diagonal of W."""

    def __init__(self, layout: Elimination, loadings: Floats, weight: Floats) -> None:
        self.layout = layout
        self.flat = _hessian(layout, loadings, weight)

        self.half_log_determinant = 0.0
        self.root = self._remainder_in(self.flat)
        self.inverse_roots = [self._eliminate(batch) for batch in layout.batches]
        """For each batch, the inverse of each block's lower root."""
        if lapack.dpotrf(self.root, lower=True, clean=False, overwrite_a=True)[1]:
            raise np.linalg.LinAlgError
        self.half_log_determinant += float(np.log(self.root.diagonal()).sum())

    def _remainder_in(self, flat: Floats) -> Floats:
        return flat[self.layout.remainder_entries].reshape(self.layout.remainder, -1).T

    def _eliminate(self, batch: BlockBatch) -> Floats:
        """Scale the coupling by each block's inverse root, and subtract its square from the later effects."""
        inverse_root = _inverse_roots(batch.pivots_in(self.flat))
        self.half_log_determinant -= float(np.log(np.einsum("bii->bi", inverse_root)).sum())
        coupling = batch.coupling_in(self.flat)
        multiply_blocks(inverse_root, coupling)
        if batch.reached is None:
            lines = coupling.reshape(-1, batch.reach)
            blas.dsyrk(-1, lines.T, beta=1, c=self.root, lower=True, overwrite_c=True)
        else:
            self.layout.lookups.reached_pairs[batch].subtract_square(coupling, self.flat)
        return inverse_root

    def solve(self, right: Floats) -> Floats:
        """The inverse times a vector, or times a matrix with one line per effect."""
        return self.substitute(right)

    def substitute(self, right: Floats) -> Floats:
        """Forwards through the factor, and back through its transpose."""
        solved = np.array(right, order="C")
        self._substitute_in_place(solved, first_batch=0)
        return solved

    def _substitute_in_place(self, solved: Floats, first_batch: int) -> None:
        steps = list(zip(self.layout.batches, self.inverse_roots, strict=True))[first_batch:]
        for batch, inverse_root in steps:
            multiply_blocks(inverse_root, solved[batch.effects])
            self._pass_on(batch, solved)
        rest = solved[self.layout.leading :]
        if rest.ndim == 1:
            rest[:] = blas.dtrsv(self.root, blas.dtrsv(self.root, rest, lower=True), lower=True, trans=True)
        else:
            rest[:] = lapack.dpotrs(self.root, rest, lower=True)[0]
        for batch, inverse_root in reversed(steps):
            self._take_back(batch, solved)
            multiply_blocks(inverse_root, solved[batch.effects], transposed=True)

    def _pass_on(self, batch: BlockBatch, solved: Floats) -> None:
        """Subtract the transposed coupling, times the batch's lines, from the lines that it reaches."""
        coupling, own = batch.coupling_in(self.flat), solved[batch.effects]
        if batch.reached is None:
            solved[self.layout.leading :] -= coupling.reshape(len(own), -1).T @ own
            return
        stacked = own.reshape(len(coupling), batch.width, -1)
        passed = coupling.mT * stacked if batch.width == 1 else coupling.mT @ stacked
        solved[batch.effects.stop :] -= batch.reached.collect @ passed.reshape(
            batch.reached.effects.size, *own.shape[1:]
        )

    def _take_back(self, batch: BlockBatch, solved: Floats) -> None:
        """Subtract the coupling, times the lines that it reaches, from the batch's lines."""
        coupling, own = batch.coupling_in(self.flat), solved[batch.effects]
        if batch.reached is None:
            own -= coupling.reshape(len(own), -1) @ solved[self.layout.leading :]
            return
        later = solved.take(batch.reached.effects, axis=0).reshape(len(coupling), batch.reach, own[0].size)
        own -= (coupling @ later).reshape(own.shape)

    def inverse_times(self, loadings: Floats) -> Floats:
        """Lines × rows: the inverse, at each row's effects, times that row's loadings."""
        inverse, lookups = self._selected_inverse(), self.layout.lookups
        carried = np.empty_like(loadings)
        for line, pairs in enumerate(lookups.pairs_of):
            entries = inverse[lookups.slots[pairs]]
            np.einsum("jn,jn->n", entries, loadings[: line + 1], out=carried[line])
            carried[:line] += entries[:line] * loadings[line]
        return carried

    def _selected_inverse(self) -> Floats:
        """The inverse wherever the factor has entries, from the last stage to the first (Takahashi 1973)."""
        inverse = np.empty_like(self.flat)
        inverse[self.layout.ignored] = 0
        rest = self._remainder_in(inverse)
        rest[:] = self.root
        lapack.dpotri(rest, lower=True, overwrite_c=True)
        for batch, inverse_root in zip(self.layout.batches[::-1], self.inverse_roots[::-1], strict=True):
            regression = batch.coupling_in(self.flat).copy()
            multiply_blocks(inverse_root, regression, transposed=True)
            if batch.reached is None:
                carried = _dense_product(regression, rest)
            else:
                carried = regression @ self.layout.lookups.reached_pairs[batch].entries_in(inverse)
            np.negative(carried, out=batch.coupling_in(inverse))
            pivots = batch.pivots_in(inverse)
            pivots[:] = inverse_root
            multiply_blocks(inverse_root, pivots, transposed=True)
            pivots += carried @ regression.mT
        return inverse


def _hessian(layout: Elimination, loadings: Floats, weight: Floats) -> Floats:
    """I + A'WA in the flat storage."""
    lookups = layout.lookups
    products = np.empty(lookups.slots.shape)
    weighted = loadings * weight
    for line, pairs in enumerate(lookups.pairs_of):
        np.multiply(weighted[line], loadings[: line + 1], out=products[pairs])
    flat = np.bincount(lookups.slots.ravel(), products.ravel(), layout.ignored + 1).astype(float, copy=False)
    flat[lookups.diagonal] += 1
    return flat


def _inverse_roots(upper: Floats) -> Floats:
    """From the upper triangle of each block."""
    width = upper.shape[1]
    if width == 1:
        return np.asarray(1 / np.sqrt(upper))
    if width < WIDE:
        return np.linalg.inv(np.linalg.cholesky(upper.mT))
    for block in upper:
        if lapack.dpotrf(block.T, lower=True, overwrite_a=True)[1]:
            raise np.linalg.LinAlgError
        lapack.dtrtri(block.T, lower=True, overwrite_c=True)
    return upper.mT


def multiply_blocks(roots: Floats, lines: Floats, *, transposed: bool = False) -> None:
    """Replace a vector or a matrix by the blocks' lower-triangular roots, or their transposes, times it."""
    stacked = lines.reshape(*roots.shape[:2], -1)
    if roots.shape[1] == 1:
        stacked *= roots
    elif roots.shape[1] < WIDE or stacked.shape[2] < WIDE:
        stacked[:] = (roots.mT if transposed else roots) @ stacked
    else:
        for root, block in zip(roots, stacked, strict=True):
            blas.dtrmm(1, root, block.T, side=True, lower=True, trans_a=not transposed, overwrite_b=True)


def _dense_product(regression: Floats, lower: Floats) -> Floats:
    """Each block's lines times a symmetric matrix, of which the lower triangle is given."""
    lines = regression.reshape(-1, len(lower))
    return np.asarray(blas.dsymm(1, lower, lines.T, lower=True).T.reshape(regression.shape))
