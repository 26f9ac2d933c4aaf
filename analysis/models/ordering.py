"""The cheapest order in which to eliminate the random effects. See docs/mathematics.md.

An order is a chain of ever coarser partitions of the rows, such as stimuli and then systems. Each stage
eliminates the effects that lie within its blocks, and what no stage takes is a dense remainder.

Costs are rough nanoseconds for one factorisation with its inverse. Only their ratios matter.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ...stimuli.errors import InputError
from .arrays import Codes, Floats
from .partitions import Partition, RandomLevels

MAX_REMAINDER = 8000
MAX_STAGE_ENTRIES = 200_000_000
MAX_STAGES = 3

MULTIPLY_COST = 0.04
"""Of one multiplication and addition within a product of large matrices."""
ENTRY_COST = 8.0
"""Of filling, copying and reading one stored entry."""
SCATTER_COST = 8.0
"""Of updating and reading an entry through its address."""
SMALL_INVERSE_COST = 700.0
"""Of a call of LAPACK for one block."""
STAGE_COST = 1e5
SEARCH_COST = 30.0
"""For each row and term: an order that costs less than this does not repay a search for a better one."""


def block_cost(width: ArrayLike, reach: ArrayLike, *, dense: bool) -> Floats:
    """For a block of `width` effects that is coupled to `reach` later ones.

    In a `dense` stage all blocks are coupled to the whole remainder, so one matrix product serves them all.
    """
    width, reach = np.asarray(width, dtype=float), np.asarray(reach, dtype=float)
    products = width * (1.5 * width**2 + 3 * width * reach + 1.5 * reach**2)
    cost = MULTIPLY_COST * products + ENTRY_COST * width * (3 * width + reach)
    cost += np.where(width > 1, SMALL_INVERSE_COST, 0)
    if not dense:
        cost += SCATTER_COST * reach * (reach / 2 + width)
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


def cheapest_order(terms: Sequence[RandomLevels], rows: int) -> Order:
    effects = sum(term.count * term.effects for term in terms)
    best = Order((), effects, False, 0, _remainder_cost(effects))
    known: dict[bytes, Partition] = {}

    def partition(block: Codes) -> Partition:
        block = pd.factorize(block)[0]
        if (key := block.tobytes()) not in known:
            known[key] = Partition(block, terms)
        return known[key]

    def worth_searching() -> bool:
        return best.cost > 2 * STAGE_COST + SEARCH_COST * rows * len(terms)

    orders: list[Order] = []
    empty = best
    for term in sorted(terms, key=lambda term: -term.count):
        if worth_searching() or not orders:
            orders.append(_extended(empty, partition(term.codes)))
            best = min(best, orders[-1], key=lambda order: order.cost)
    for _ in range(MAX_STAGES - 1):
        shorter, orders = sorted(orders, key=lambda order: order.cost), []
        for order in shorter:
            if worth_searching() and order.sparse_cost < best.cost:
                for coarser in dict.fromkeys(map(partition, _coarser_blocks(order.chain[-1]))):
                    orders += [_extended(order, coarser), _extended(empty, coarser)]
                best = min(best, *orders, best, key=lambda order: order.cost)
    if best.cost == np.inf:
        raise InputError(
            f"The model has too many crossed random effects: the limit is {MAX_REMAINDER:,} besides "
            "those of the largest grouping factor. Remove a random term or a slope."
        )
    return best


def _coarser_blocks(partition: Partition) -> list[Codes]:
    joined = (partition.joined_by(links) for links in partition.links if not links.inside.all())
    return [block for block in joined if block.any()]


def _remainder_cost(size: int) -> float:
    return np.inf if size > MAX_REMAINDER else MULTIPLY_COST * size**3 / 2 + ENTRY_COST * size**2


def _extended(order: Order, partition: Partition) -> Order:
    width = partition.added_to(order.chain[-1] if order.chain else None)
    width, reach = width[width > 0], partition.reach[width > 0]
    remainder = order.remainder - int(width.sum())
    sparse = dense = np.inf
    if (width * (width + reach) + reach**2 / 2).sum() <= MAX_STAGE_ENTRIES:
        sparse = order.sparse_cost + 2 * STAGE_COST + float(block_cost(width, reach, dense=False).sum())
    if (width * (width + remainder)).sum() <= MAX_STAGE_ENTRIES / 3:
        dense = order.sparse_cost + STAGE_COST + float(block_cost(width, remainder, dense=True).sum())
    cost = min(sparse, dense) + _remainder_cost(remainder)
    return Order((*order.chain, partition), remainder, dense < sparse, sparse, cost)
