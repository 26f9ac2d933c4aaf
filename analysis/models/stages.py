"""One stage of the elimination: its blocks in batches of one shape, and their place in the flat storage."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array, csr_array

from .arrays import Codes, Floats
from .ordering import STAGE_COST, block_cost

PADDING = 0.15
"""The share of a batch's work that may go into padding its blocks to one shape."""
BATCH_ENTRIES = 200_000
"""A batch's update of later effects has at most about this many entries, which keeps it in the cache."""


@dataclass
class Batch:
    """Blocks of `width` effects, each coupled to `reach` later ones. Smaller blocks have idle effects."""

    blocks: Codes
    width: int
    reach: int
    effects: slice
    """In the vector of all effects. The next two are parts of the flat storage."""
    pivots: slice
    coupling: slice
    targets: NDArray[np.signedinteger[Any]] = field(init=False)
    """In a sparse stage, blocks × reach × reach: the address of each pair of effects that a block reaches."""

    def pivots_in(self, flat: Floats) -> Floats:
        return flat[self.pivots].reshape(len(self.blocks), self.width, self.width)

    def coupling_in(self, flat: Floats) -> Floats:
        return flat[self.coupling].reshape(len(self.blocks), self.width, self.reach)


class Stage:
    """Its storage holds every block's pivots, and then the coupling with one line for each effect."""

    pattern: csr_array
    transposed_pattern: csc_array
    """In a sparse stage, which later effect each entry of the coupling belongs to; and its transpose."""

    def __init__(self, width: Codes, reach: Codes, dense: bool, first_effect: int, first_entry: int) -> None:
        self.dense = dense
        groups = list(_alike(np.flatnonzero(width), width, reach, dense))
        shapes = [(len(blocks), int(width[blocks].max()), int(reach[blocks].max())) for blocks in groups]
        effect, pivot = first_effect, first_entry
        coupling = first_coupling = first_entry + sum(count * wide**2 for count, wide, _ in shapes)
        self.batches = []
        for blocks, (count, wide, far) in zip(groups, shapes, strict=True):
            effects = slice(effect, effect + count * wide)
            pivots = slice(pivot, pivot + count * wide**2)
            couplings = slice(coupling, coupling + count * wide * far)
            self.batches.append(Batch(blocks, wide, far, effects, pivots, couplings))
            effect, pivot, coupling = effects.stop, pivots.stop, couplings.stop
        self.effects = slice(first_effect, effect)
        self.coupling = slice(first_coupling, coupling)

    def first_effects(self, blocks: int) -> Codes:
        """The position of each block's first effect."""
        first = np.zeros(blocks, dtype=np.intp)
        for batch in self.batches:
            first[batch.blocks] = np.arange(batch.effects.start, batch.effects.stop, batch.width)
        return first


def _alike(blocks: Codes, width: Codes, reach: Codes, dense: bool) -> Iterator[Codes]:
    """Split the blocks, by size, until padding costs less than a further batch would."""
    if not len(blocks):
        return
    widths, reaches = width[blocks], reach[blocks]
    costs = block_cost(widths, reaches, dense=dense)
    waste = len(blocks) * block_cost(widths.max(), reaches.max(), dense=dense) - costs.sum()
    if waste <= STAGE_COST + PADDING * costs.sum():
        entries = 0 if dense else len(blocks) * int(reaches.max()) ** 2
        yield from np.array_split(blocks, min(1 + entries // BATCH_ENTRIES, len(blocks)))
        return

    def padded_costs(order: Codes) -> Floats:
        """Of a batch of the first block, of the first two, and so on."""
        most = np.maximum.accumulate(widths[order]), np.maximum.accumulate(reaches[order])
        return np.arange(1, len(order) + 1) * block_cost(*most, dense=dense)

    order = np.argsort(costs, kind="stable")
    cut = 1 + np.argmin(padded_costs(order[:-1]) + padded_costs(order[:0:-1])[::-1])
    yield from _alike(blocks[order[:cut]], width, reach, dense)
    yield from _alike(blocks[order[cut:]], width, reach, dense)
