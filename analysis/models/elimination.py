"""Where each random effect, and each entry of their Hessian, is stored. See docs/mathematics.md.

Effects are numbered in the order of their elimination. One flat array holds the Hessian's upper triangle:
stage by stage, and then the dense remainder.
"""

from copy import copy
from typing import Any, TypeVar

import numpy as np
from scipy.sparse import csc_array, csr_array

from .arrays import Codes, Floats
from .ordering import LARGE_COST, Order, cheapest_order
from .partitions import Partition, RandomLevels
from .stages import Batch, Reached, batches_of

UNPLACED = -1
MANY_ADDRESSES = 2_000_000
Sparse = TypeVar("Sparse", csr_array, csc_array)


def _with_entries(pattern: Sparse, entries: Floats) -> Sparse:
    """A sparse matrix without the checks of its constructor, which take longer than a small product."""
    matrix = copy(pattern)
    matrix.data = entries
    return matrix


class Elimination:
    """From each line's level in each row. Lines that are given the same array belong to one term."""

    def __init__(self, line_codes: list[Codes], rows: int, exact: bool) -> None:
        lines_of: dict[int, list[int]] = {}
        for line, codes in enumerate(line_codes):
            lines_of.setdefault(id(codes), []).append(line)
        self._lines = list(lines_of.values())
        terms = [
            RandomLevels(line_codes[lines[0]], int(line_codes[lines[0]].max()) + 1, len(lines))
            for lines in self._lines
        ]
        order = cheapest_order(terms, rows, exact)
        self.cost, self.approximate = order.cost, order.approximate
        self.large = order.approximate or order.cost >= LARGE_COST
        """Whether an exact fit takes seconds rather than a moment."""
        self.positions = [np.full(codes.max() + 1, UNPLACED) for codes in line_codes]
        """For each line, the effect of each level."""
        self._place_effects(order)
        self.effects: Codes = np.empty((len(line_codes), rows), dtype=np.intp)
        """Lines × rows."""
        for line, codes in enumerate(line_codes):
            self.effects[line] = self.positions[line][codes]
        self._place_entries(order)

        starts = np.arange(rows + 1, dtype=np.int32) * len(line_codes)
        columns = self.effects.T.astype(np.int32).ravel()
        self._spread = csr_array((np.zeros(len(columns)), columns, starts), shape=(rows, self.size))
        self._gather = self._spread.T

    def _place_effects(self, order: Order) -> None:
        # The remainder ends with an idle effect, which is what padding refers to.
        self.remainder = order.remainder + 1
        self._stages: list[list[Batch]] = []
        effect = entry = 0
        for earlier, partition in zip((None, *order.chain), order.chain, strict=False):
            dense = order.is_dense(partition)
            reach = np.full(partition.count, self.remainder) if dense else partition.reach
            self._stages.append(batches_of(partition.added_to(earlier), reach, dense, effect, entry))
            first_effects = np.zeros(partition.count, dtype=np.intp)
            for batch in self._stages[-1]:
                first_effects[batch.blocks] = np.arange(batch.effects.start, batch.effects.stop, batch.width)
                effect, entry = batch.effects.stop, batch.coupling.stop
            self._fill_blocks(partition, first_effects)
        self.batches = [batch for stage in self._stages for batch in stage]
        self.leading, self.size = effect, effect + self.remainder
        self.remainder_entries = slice(entry, entry + self.remainder**2)
        self.ignored = self.remainder_entries.stop
        """The last entry, which takes whatever an approximate order leaves out."""
        for positions in self.positions:
            left = np.flatnonzero(positions == UNPLACED)
            positions[left] = effect + np.arange(len(left))
            effect += len(left)

    def _fill_blocks(self, partition: Partition, next_free: Codes) -> None:
        for lines, links in zip(self._lines, partition.links, strict=True):
            new = links.inside & (self.positions[lines[0]][links.level] == UNPLACED)
            block, level = links.block[new], links.level[new]
            for line in lines:
                self.positions[line][level] = next_free[block] + _ranks(block)
                next_free += np.bincount(block, minlength=partition.count)

    def _place_entries(self, order: Order) -> None:
        """Prepare `_address`, and look up the entries that rows and blocks add to."""
        self._block_end = np.full(self.size, self.size)
        self._pivot_base = np.empty(self.size, dtype=np.intp)
        self._coupling_base = np.zeros(self.size, dtype=np.intp)
        lines = self.remainder * np.arange(self.remainder)
        self._pivot_base[self.leading :] = self.remainder_entries.start + lines - self.leading
        self._sparse_end = 0
        self._keys = np.empty(0, dtype=np.intp)
        reached: list[tuple[Batch, Codes]] = []
        for stage, partition in zip(self._stages, order.chain, strict=True):
            for batch in stage:
                self._place_batch(batch)
                if order.is_dense(partition):
                    self._coupling_base[batch.effects] -= self.leading
            if not order.is_dense(partition):
                reached += zip(stage, self._link(stage, partition), strict=True)
        # Full-size addresses are quicker to follow, but take twice the memory.
        many = sum(later.size * batch.reach for batch, later in reached) > MANY_ADDRESSES
        for batch, later in reached:
            batch.reached = self._reached(batch, later, np.int32 if many else np.intp)
        self.diagonal = self._pivot_base + np.arange(self.size)
        self._place_rows()

    def _place_rows(self) -> None:
        lines, rows = self.effects.shape
        self.slots = np.empty((lines * (lines + 1) // 2, rows), dtype=np.intp)
        """Pairs of lines × rows: the entry that each pair of a row's effects adds to."""
        self.pairs_of: list[slice] = []
        """For each line, its pairs with each earlier line and then with itself."""
        start = 0
        for line, own in enumerate(self.effects):
            others = self.effects[: line + 1]
            self.pairs_of.append(pairs := slice(start, start + len(others)))
            self.slots[pairs] = self._address(np.minimum(own, others), np.maximum(own, others))
            start = pairs.stop

    def _place_batch(self, batch: Batch) -> None:
        line = np.arange(len(batch.blocks) * batch.width)
        block_start = batch.effects.start + line - line % batch.width
        self._block_end[batch.effects] = block_start + batch.width
        self._pivot_base[batch.effects] = batch.pivots.start + line * batch.width - block_start
        self._coupling_base[batch.effects] = batch.coupling.start + line * batch.reach

    def _link(self, stage: list[Batch], partition: Partition) -> list[Codes]:
        """For each batch of a sparse stage, blocks × reach: the later effects, in rising order."""
        keys = [
            links.block[~links.inside] * self.size + self.positions[line][links.level[~links.inside]]
            for lines, links in zip(self._lines, partition.links, strict=True)
            for line in lines
        ]
        idle = self.size - 1
        effects = np.append(np.sort(np.concatenate(keys)) % self.size, idle)
        first = np.cumsum(partition.reach) - partition.reach
        reached = []
        for batch in stage:
            rank = np.arange(batch.reach)
            real = rank < partition.reach[batch.blocks, None]
            later = effects[np.where(real, first[batch.blocks, None] + rank, -1)]
            first_key = len(self._keys) + batch.reach * np.arange(len(batch.blocks))
            self._coupling_base[batch.effects] -= np.repeat(first_key, batch.width)
            block_ends = self._block_end[batch.effects][:: batch.width, None]
            self._keys = np.append(self._keys, block_ends * self.size + later)
            reached.append(later)
            self._sparse_end = batch.effects.stop
        return reached

    def _reached(self, batch: Batch, later: Codes, kind: type[np.signedinteger[Any]]) -> Reached:
        first, second = np.triu_indices(batch.reach)
        addresses = np.empty((*later.shape, batch.reach), dtype=kind)
        addresses[:, first, second] = self._address(later[:, first], later[:, second])
        addresses[:, second, first] = addresses[:, first, second]
        places = (np.ones(later.size), later.ravel() - batch.effects.stop, np.arange(later.size + 1))
        return Reached(
            later, addresses, csc_array(places, shape=(self.size - batch.effects.stop, later.size))
        )

    def _address(self, earlier: Codes, later: Codes) -> Codes:
        """Where the entries of pairs of effects are stored. Padding gets a harmless place."""
        block_end = self._block_end[earlier]
        apart = later >= block_end
        address = later + np.where(apart, self._coupling_base[earlier], self._pivot_base[earlier])
        listed = apart & (earlier < self._sparse_end)
        if listed.any():
            sought = later[listed]
            address[listed] += np.searchsorted(self._keys, block_end[listed] * self.size + sought) - sought
        if self.approximate:
            address[apart & ~listed & (later < self.leading)] = self.ignored
        return np.asarray(address)

    def matrices(self, loadings: Floats) -> tuple[csr_array, csc_array]:
        """Rows × effects, and its transpose, from a value for each entry of `effects`."""
        entries = loadings.T.ravel()
        return _with_entries(self._spread, entries), _with_entries(self._gather, entries)

    def totals(self, values: Floats) -> Floats:
        """For each effect, the sum of the values at its entries of `effects`."""
        return np.bincount(self.effects.ravel(), values.ravel(), self.size).astype(float, copy=False)


def _ranks(sorted_codes: Codes) -> Codes:
    """For each entry, how many before it have the same code."""
    return np.arange(len(sorted_codes)) - np.searchsorted(sorted_codes, sorted_codes)
