"""The Hessian of the random effects, factorised by blocks. See docs/mathematics.md."""

from typing import Any

import numpy as np
from scipy.linalg import lapack
from scipy.sparse import csr_array

from .arrays import Floats
from .elimination import PANEL, Elimination


class Cholesky:
    """Factorises I + A'WA, where `loadings` holds the columns × rows of A and `weight` the diagonal of W."""

    def __init__(self, layout: Elimination, loadings: Floats, weight: Floats) -> None:
        self.layout = layout
        blocks, width, remainder = layout.blocks, layout.width, layout.remainder
        products = np.empty(layout.slots.shape)
        weighted = loadings * weight
        for i in range(len(loadings)):
            np.multiply(weighted[i], loadings[: i + 1], out=products[i * (i + 1) // 2 :][: i + 1])
        size = layout.remainder_start + remainder**2
        flat = np.bincount(layout.slots.ravel(), products.ravel(), size).astype(float, copy=False)

        diagonal = flat[: layout.coupling_start].reshape(blocks, width, width) + np.eye(width)
        self.inverse_root = diagonal**-0.5 if width == 1 else np.linalg.inv(np.linalg.cholesky(diagonal))
        entries = flat[layout.coupling_start : layout.remainder_start]
        self.coupling: Any
        if layout.sparse:
            self.links = np.einsum(
                "lij,lj->li", self.inverse_root[layout.link_block], entries.reshape(-1, width)
            )
            self.coupling = self._sparse(self.links)
            self.transposed = self.coupling.T.tocsr()
            overlap = self._overlap()
        else:
            self.coupling = _times(self.inverse_root, entries.reshape(layout.leading, remainder))
            self.transposed = self.coupling.T
            overlap = self.transposed @ self.coupling
        schur = flat[layout.remainder_start :].reshape(remainder, remainder) - overlap
        schur.flat[:: remainder + 1] += 1
        self.root, failed = lapack.dpotrf(schur, lower=True, overwrite_a=True)
        if failed:
            raise np.linalg.LinAlgError
        leading = np.log(np.einsum("bii->bi", self.inverse_root)).sum()
        self.half_log_determinant = float(np.log(self.root.diagonal()).sum() - leading)

    def _sparse(self, links: Floats) -> csr_array:
        layout = self.layout
        shape = (layout.leading, layout.remainder)
        return csr_array((links.ravel()[layout.link_order], *layout.link_pattern), shape=shape)

    def _overlap(self) -> Floats:
        """The sparse coupling's transpose times itself."""
        if not self.layout.by_block:
            return np.asarray((self.transposed @ self.coupling).toarray())
        overlap = np.zeros((self.layout.remainder, self.layout.remainder))
        for links, square in self.layout.by_block:
            overlap[square] += self.links[links] @ self.links[links].T
        return overlap

    def solve(self, right: Floats) -> Floats:
        """The inverse times a vector, or times a matrix with one line per effect."""
        leading = _times(self.inverse_root, right[: self.layout.leading])
        rest = lapack.dpotrs(self.root, right[self.layout.leading :] - self.transposed @ leading, lower=True)[
            0
        ]
        return np.concatenate([_times(self.inverse_root.mT, leading - self.coupling @ rest), rest])

    def selected_inverse(self) -> Floats:
        """The inverse where the Hessian has entries, in the layout's flat order."""
        layout, root = self.layout, self.inverse_root
        lower = lapack.dpotri(self.root, lower=True)[0]
        rest = np.add(lower, lower.T, order="C")
        rest.flat[:: layout.remainder + 1] /= 2
        if layout.sparse:
            carried = self._linked_product(rest)
            inner = np.add.reduceat(carried[:, :, None] * self.links[:, None], layout.link_starts[:-1])
            coupling = np.einsum("lji,lj->li", root[layout.link_block], carried)
        else:
            carried = self.coupling @ rest
            shape = (layout.blocks, layout.width, layout.remainder)
            inner = carried.reshape(shape) @ self.coupling.reshape(shape).mT
            coupling = _times(root.mT, carried)
        inner += np.eye(layout.width)
        diagonal = root * inner * root if layout.width == 1 else root.mT @ inner @ root
        return np.concatenate([diagonal.ravel(), -coupling.ravel(), rest.ravel()])

    def _linked_product(self, dense: Floats) -> Floats:
        """The coupling times `dense`, at the links alone."""
        layout = self.layout
        product: Floats = np.empty_like(self.links)
        if layout.by_block:
            for span, square in layout.by_block:
                product[span] = dense[square] @ self.links[span]
            return product
        for first, links in zip(range(0, layout.remainder, PANEL), layout.link_panels, strict=True):
            piece = (self.coupling @ dense[:, first : first + PANEL]).reshape(layout.blocks, layout.width, -1)
            product[links] = piece[layout.link_block[links], :, layout.link_column[links] - first]
        return product


def _times(blocks: Floats, right: Floats) -> Floats:
    """A block-diagonal matrix times a vector or a matrix."""
    stacked = right.reshape(*blocks.shape[:2], -1)
    return (blocks * stacked if blocks.shape[1] == 1 else blocks @ stacked).reshape(right.shape)
