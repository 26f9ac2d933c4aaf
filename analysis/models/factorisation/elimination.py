"""Where each random effect, and each entry of their Hessian, is stored. See docs/mathematics.md.

Effects are numbered in the order of their elimination. One flat array holds the Hessian's upper triangle:
stage by stage, and then the dense remainder.
"""

from collections.abc import Iterator
from copy import copy
from functools import cached_property
from typing import TypeVar

import numpy as np
from scipy.sparse import csc_array, csr_array

from ..arrays import Codes, Floats
from .addresses import Addresses
from .lookups import Lookups
from .ordering import LARGE_COST, Order, cheapest_order
from .partitions import Partition, RandomLevels
from .stages import BlockBatch, Reached, batches_of

UNPLACED = -1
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
        """Whether a factorisation costs much more than the rest of an evaluation."""
        self.positions = [np.full(codes.max() + 1, UNPLACED) for codes in line_codes]
        """For each line, the effect of each level."""
        self._place_effects(order)
        self.effects: Codes = np.empty((len(line_codes), rows), dtype=np.intp)
        """Lines × rows."""
        for line, codes in enumerate(line_codes):
            self.effects[line] = self.positions[line][codes]
        self._addresses = self._place_entries(order)

        starts = np.arange(rows + 1, dtype=np.int32) * len(line_codes)
        columns = self.effects.T.astype(np.int32).ravel()
        self._spread = csr_array((np.zeros(len(columns)), columns, starts), shape=(rows, self.size))
        self._gather = self._spread.T

    def _place_effects(self, order: Order) -> None:
        # The remainder ends with an idle effect, which is what padding refers to.
        self.remainder = order.remainder + 1
        self.stages: list[list[BlockBatch]] = []
        effect = entry = 0
        for earlier, partition in zip((None, *order.chain), order.chain, strict=False):
            dense = order.is_dense(partition)
            reach = np.full(partition.count, self.remainder) if dense else partition.reach
            self.stages.append(batches_of(partition.added_to(earlier), reach, dense, effect, entry))
            first_effects = np.zeros(partition.count, dtype=np.intp)
            for batch in self.stages[-1]:
                first_effects[batch.blocks] = np.arange(batch.effects.start, batch.effects.stop, batch.width)
                effect, entry = batch.effects.stop, batch.coupling.stop
            self._fill_blocks(partition, first_effects)
        self.batches = [batch for stage in self.stages for batch in stage]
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

    def _place_entries(self, order: Order) -> Addresses:
        ignored = self.ignored if self.approximate else None
        addresses = Addresses(slice(self.leading, self.size), self.remainder_entries, ignored)
        for stage, partition in zip(self.stages, order.chain, strict=True):
            if order.is_dense(partition):
                for batch in stage:
                    addresses.add(batch, None)
                continue
            for batch, later in self._later_effects(stage, partition):
                addresses.add(batch, later)
                batch.reached = _reached(batch, later, self.size)
        return addresses

    @cached_property
    def lookups(self) -> Lookups:
        return Lookups(self._addresses, self.effects, self.batches)

    def drop_lookups(self) -> None:
        """Free their memory until the next factorisation, which a finished fit seldom needs."""
        vars(self).pop("lookups", None)

    def _later_effects(
        self, stage: list[BlockBatch], partition: Partition
    ) -> Iterator[tuple[BlockBatch, Codes]]:
        """For each batch of a sparse stage, blocks × reach: the later effects, in rising order."""
        keys = [
            links.block[~links.inside] * self.size + self.positions[line][links.level[~links.inside]]
            for lines, links in zip(self._lines, partition.links, strict=True)
            for line in lines
        ]
        by_block = np.sort(np.concatenate(keys)) % self.size
        first = np.cumsum(partition.reach) - partition.reach
        idle = self.size - 1
        for batch in stage:
            rank = np.arange(batch.reach)
            real = rank < partition.reach[batch.blocks, None]
            later = np.full(real.shape, idle)
            later[real] = by_block[(first[batch.blocks, None] + rank)[real]]
            yield batch, later

    def matrices(self, loadings: Floats) -> tuple[csr_array, csc_array]:
        """Rows × effects, and its transpose, from a value for each entry of `effects`."""
        entries = loadings.T.ravel()
        return _with_entries(self._spread, entries), _with_entries(self._gather, entries)

    def totals(self, values: Floats) -> Floats:
        """For each effect, the sum of the values at its entries of `effects`."""
        return np.bincount(self.effects.ravel(), values.ravel(), self.size).astype(float, copy=False)


def _reached(batch: BlockBatch, later: Codes, effects: int) -> Reached:
    one_each = (np.ones(later.size), later.ravel() - batch.effects.stop, np.arange(later.size + 1))
    return Reached(later, csc_array(one_each, shape=(effects - batch.effects.stop, later.size)))


def _ranks(sorted_codes: Codes) -> Codes:
    """For each entry, how many before it have the same code."""
    return np.arange(len(sorted_codes)) - np.searchsorted(sorted_codes, sorted_codes)
