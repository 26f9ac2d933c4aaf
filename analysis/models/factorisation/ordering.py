"""The cheapest order in which to eliminate the random effects. See docs/mathematics.md.

An order is a chain of ever coarser partitions of the rows, such as stimuli and then systems. Each stage
eliminates the effects that lie within its blocks, and what no stage takes is a dense remainder.

Costs are rough nanoseconds for one factorisation with its inverse. Only their ratios matter.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from heapq import nsmallest

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ....stimuli.errors import InputError
from ..arrays import Codes, Floats
from .partitions import Partition, RandomLevels

MAX_REMAINDER = 8000
MAX_STAGE_ENTRIES = 250_000_000
MAX_STAGES = 3
PROMISING = 4
"""How many of the best orders or partitions so far a search goes on from."""

MULTIPLY_COST = 0.04
"""Of one multiplication and addition within a product of large matrices."""
ENTRY_COST = 8.0
"""Of filling, copying and reading one stored entry."""
SCATTER_COST = 4.0
"""Of updating and reading an entry through its address."""
SMALL_INVERSE_COST = 700.0
"""Of a call of LAPACK for one block."""
STAGE_COST = 1e5
SEARCH_COST = 30.0
"""For each row and term: an order that costs less than this does not repay a search for a better one."""

LARGE_COST = 1e7
APPROXIMATE_FROM = 1e8
APPROXIMATE_OVERHEAD = 4
"""An approximate order has to be this many times cheaper, because its solves take iterations."""
FEWEST_APPROXIMATE_BLOCKS = 30
"""Leaving out their coupling miscounts about one of these blocks' degrees of freedom."""


def block_cost(width: ArrayLike, reach: ArrayLike, *, dense: bool) -> Floats:
    """For a block of `width` effects that is coupled to `reach` later ones.

    In a `dense` stage all blocks are coupled to the whole remainder, so one matrix product serves them all.
    """
    width, reach = np.asarray(width, dtype=float), np.asarray(reach, dtype=float)
    products = width * (1.5 * width**2 + 3 * width * reach + 1.5 * reach**2)
    cost = MULTIPLY_COST * products + ENTRY_COST * width * (3 * width + reach)
    cost += np.where(width > 1, SMALL_INVERSE_COST, 0)
    if not dense:
        cost += SCATTER_COST * reach * (reach + 2 * width)
    return np.asarray(cost)


@dataclass(frozen=True)
class Order:
    chain: tuple[Partition, ...]
    remainder: int
    ends_dense: bool
    """Whether the last stage is a dense one."""
    sparse_cost: float
    """Of the stages if none is dense, which is what a longer chain builds on."""
    cost: float
    approximate: bool = False
    """Whether the last partition crosses the one before, and what couples its blocks is left out."""

    def is_dense(self, partition: Partition) -> bool:
        return self.ends_dense and partition is self.chain[-1]


def cheapest_order(terms: Sequence[RandomLevels], rows: int, exact: bool) -> Order:
    search = _Search(terms, rows)
    best = search.best
    if not exact and best.cost > APPROXIMATE_FROM:
        near = min(search.approximate_orders(), key=_cost, default=best)
        if APPROXIMATE_OVERHEAD * near.cost < best.cost:
            best = near
    if best.cost == np.inf:
        raise InputError(
            f"The model has too many crossed random effects: the limit is {MAX_REMAINDER:,} besides "
            "those of the largest grouping factor. Remove a random term or a slope."
        )
    return best


def _cost(order: Order) -> float:
    return order.cost


class _Search:
    """Tries each term's levels as the first blocks, then merges blocks that share another term's level."""

    def __init__(self, terms: Sequence[RandomLevels], rows: int) -> None:
        self.terms = terms
        self.cheap_enough = 2 * STAGE_COST + SEARCH_COST * rows * len(terms)
        self.known: dict[bytes, Partition] = {}
        effects = sum(term.count * term.effects for term in terms)
        self.empty = self.best = Order((), effects, False, 0, _remainder_cost(effects))
        self.tried: list[Order] = []
        for term in sorted(terms, key=lambda term: -term.count):
            self._try(self.empty, self._partition(term.codes))
            if self.best.cost <= self.cheap_enough:
                return
        for length in range(1, MAX_STAGES):
            shorter = (order for order in self.tried if len(order.chain) == length)
            for order in nsmallest(PROMISING, shorter, key=lambda order: (order.cost, order.remainder)):
                if self.best.cost > max(self.cheap_enough, order.sparse_cost):
                    for coarser in dict.fromkeys(map(self._partition, _coarser_blocks(order.chain[-1]))):
                        self._try(order, coarser)
                        self._try(self.empty, coarser)

    def _partition(self, block: Codes) -> Partition:
        block = pd.factorize(block)[0]
        if (key := block.tobytes()) not in self.known:
            self.known[key] = Partition(block, self.terms)
        return self.known[key]

    def _try(self, order: Order, partition: Partition) -> None:
        self.tried.append(_extended(order, partition))
        self.best = min(self.best, self.tried[-1], key=_cost)

    def approximate_orders(self) -> Iterator[Order]:
        """One partition on each side of the crossing, such as listeners and then speakers."""
        fine_enough = [part for part in self.known.values() if part.count >= FEWEST_APPROXIMATE_BLOCKS]
        for first in nsmallest(PROMISING, fine_enough, key=lambda part: -part.inside.sum()):
            one_side = _extended(self.empty, first)
            for second in fine_enough:
                if second is not first:
                    yield replace(_extended(one_side, second, only_dense=True), approximate=True)


def _coarser_blocks(partition: Partition) -> list[Codes]:
    joined = (partition.joined_by(links) for links in partition.links if not links.inside.all())
    return [block for block in joined if block.any()]


def _remainder_cost(size: int) -> float:
    return np.inf if size > MAX_REMAINDER else MULTIPLY_COST * size**3 / 2 + ENTRY_COST * size**2


def _extended(order: Order, partition: Partition, *, only_dense: bool = False) -> Order:
    width = partition.added_to(order.chain[-1] if order.chain else None)
    width, reach = width[width > 0], partition.reach[width > 0]
    remainder = order.remainder - int(width.sum())
    sparse = dense = np.inf
    if not only_dense and (width * (width + reach) + reach**2).sum() <= MAX_STAGE_ENTRIES:
        sparse = order.sparse_cost + 2 * STAGE_COST + float(block_cost(width, reach, dense=False).sum())
    if (width * (width + remainder)).sum() <= MAX_STAGE_ENTRIES / 4:
        dense = order.sparse_cost + STAGE_COST + float(block_cost(width, remainder, dense=True).sum())
    cost = min(sparse, dense) + _remainder_cost(remainder)
    return Order((*order.chain, partition), remainder, dense < sparse, sparse, cost)
