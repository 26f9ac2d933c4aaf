"""The order in which random effects are eliminated. See docs/mathematics.md.

All terms nested in one grouping factor come first: their part of the Hessian is block-diagonal, with one
block per level of that factor. The other effects form a dense remainder.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from ...stimuli.errors import InputError
from .arrays import Codes, Floats

MAX_REMAINDER = 8000
MAX_BLOCK_ENTRIES = 64_000_000
PANEL = 48
"""A sparse coupling multiplies this many dense columns at a time, so that they stay in the cache."""
PANEL_COST = 0.3
"""Rough nanoseconds for each of those products."""


@dataclass(frozen=True)
class Plan:
    """Levels × columns positions of each term's effects, and the sizes that follow from them."""

    positions: list[Codes]
    blocks: int
    width: int
    remainder: int
    sparse: bool
    cost: float


def representatives(codes: Codes) -> Codes:
    """One row of each level."""
    rows = np.empty(codes.max() + 1, dtype=np.intp)
    rows[codes] = np.arange(len(codes))
    return rows


def plan(blocking: Codes, groups: list[Codes], widths: list[int]) -> Plan:
    """Eliminate first every term that is nested in `blocking`. Blocks are padded to one width."""
    blocks = int(blocking.max()) + 1
    filled = np.zeros(blocks, dtype=np.intp)
    places: list[tuple[Codes | None, Codes]] = []
    remainder = crossings = 0
    for codes, columns in zip(groups, widths, strict=True):
        block = blocking[representatives(codes)]
        rank = np.arange(len(block))
        if np.array_equal(block[codes], blocking):
            counts = np.bincount(block)
            rank[np.argsort(block, kind="stable")] = rank - np.repeat(np.cumsum(counts) - counts, counts)
            places.append((block, filled[block] + rank * columns))
            filled += counts * columns
        else:
            places.append((None, remainder + rank * columns))
            remainder += len(block) * columns
            crossings += min(len(codes), blocks * len(block)) * columns
    width = max(int(filled.max()), 1)
    positions = [
        (offset + width * (blocks if within is None else within))[:, None] + np.arange(columns)
        for (within, offset), columns in zip(places, widths, strict=True)
    ]
    # Rough nanoseconds per evaluation. Sparse products do less arithmetic, and do it more slowly.
    dense = blocks * width * remainder * (4 + 0.06 * remainder + 0.15 * width)
    sparse = 2e5 + width * (0.3 * remainder * (crossings + 3 * blocks) + 3 * crossings**2 / blocks)
    sparse += 8 * crossings * width**2
    cost = min(dense, sparse) + 0.04 * remainder**3 + blocks * width**2 * (20 + 0.2 * width)
    if remainder > MAX_REMAINDER or max(blocks, crossings * (sparse < dense)) * width**2 > MAX_BLOCK_ENTRIES:
        cost = np.inf
    # One idle effect stands in for an empty remainder, which LAPACK refuses.
    return Plan(positions, blocks, width, max(remainder, 1), sparse < dense, cost)


class Elimination:
    """Where each row's contributions lie in the flat Hessian: blocks, then coupling, then remainder."""

    def __init__(self, groups: list[Codes], widths: list[int], rows: int) -> None:
        candidates = groups or [np.zeros(rows, dtype=np.intp)]
        best = min((plan(codes, groups, widths) for codes in candidates), key=lambda option: option.cost)
        if best.cost == np.inf:
            raise InputError(
                f"The model has too many crossed random effects: the limit is {MAX_REMAINDER:,} besides "
                "those of the largest grouping factor. Remove a random term or a slope."
            )
        self.positions, self.sparse = best.positions, best.sparse
        self.blocks, self.width, self.remainder = best.blocks, best.width, best.remainder
        self.leading = self.blocks * self.width
        self.size = self.leading + self.remainder
        by_term = [places[codes].T for places, codes in zip(self.positions, groups, strict=True)]
        self.effects: Codes = np.ascontiguousarray(np.vstack([np.empty((0, rows), dtype=np.intp), *by_term]))
        """Columns × rows: the effect that each random column of each row multiplies."""
        self._columns = self.effects.T.astype(np.int32).ravel()
        self._starts = np.arange(rows + 1, dtype=np.int32) * len(self.effects)
        self.pairs = [(i, j) for i in range(len(self.effects)) for j in range(i + 1)]
        self._assign_slots(rows)

    def _assign_slots(self, rows: int) -> None:
        """Give each pair of a row's effects its place in a lower triangle or in the coupling."""
        self.slots = np.empty((len(self.pairs), rows), dtype=np.intp)
        self.coupling_start = self.leading * self.width
        crossing, inner = [], []
        for pair, (i, j) in enumerate(self.pairs):
            low, high = np.minimum(*self.effects[[i, j]]), np.maximum(*self.effects[[i, j]])
            if high[0] < self.leading:
                self.slots[pair] = high * self.width + low % self.width
            elif low[0] < self.leading:
                self.slots[pair] = low * self.remainder + high - self.leading
                crossing.append(pair)
            else:
                self.slots[pair] = (high - self.leading) * self.remainder + low - self.leading
                inner.append(pair)
        entries = self.leading * self.remainder
        if self.sparse:
            self.slots[crossing] = self._compress(self.slots[crossing])
            entries = len(self.link_block) * self.width
        self.remainder_start = self.coupling_start + entries
        self.slots[crossing] += self.coupling_start
        self.slots[inner] += self.remainder_start

    def _compress(self, places: Codes) -> Codes:
        """Keep only links: pairs of a block and a remaining effect that share a row."""
        effect, column = np.divmod(places, self.remainder)
        links, link = np.unique(effect // self.width * self.remainder + column, return_inverse=True)
        self.link_block, self.link_column = np.divmod(links, self.remainder)
        self.link_starts = np.searchsorted(self.link_block, np.arange(self.blocks + 1))
        self.by_block: list[tuple[slice, tuple[Codes, ...]]] = []
        """Each block's links and the square of the remainder that they touch, if those squares are small."""
        gathering = 8 * np.square(np.diff(self.link_starts)).sum() + 2e4 * self.blocks
        if gathering < PANEL_COST * self.width * self.remainder * len(links):
            spans = map(slice, self.link_starts[:-1], self.link_starts[1:])
            self.by_block = [(span, np.ix_(*[self.link_column[span]] * 2)) for span in spans]
        panel = self.link_column // PANEL
        self.link_panels = [np.flatnonzero(panel == index) for index in range(panel.max() + 1)]
        lines = (self.link_block[:, None] * self.width + np.arange(self.width)).ravel()
        self.link_order = np.argsort(lines, kind="stable")
        self.link_pattern = (
            np.repeat(self.link_column, self.width)[self.link_order].astype(np.int32),
            np.searchsorted(lines[self.link_order], np.arange(self.leading + 1)).astype(np.int32),
        )
        return np.asarray(link.reshape(places.shape) * self.width + effect % self.width)

    def matrix(self, values: Floats) -> csr_array:
        """Rows × effects, from a value for each entry of `effects`."""
        shape = (len(self._starts) - 1, self.size)
        return csr_array((values.T.ravel(), self._columns, self._starts), shape=shape)
