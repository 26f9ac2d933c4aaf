"""One stage of the elimination: its blocks in batches of one shape, and their place in the flat storage."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse import csc_array

from ..arrays import Codes, Floats
from .ordering import STAGE_COST, block_cost

PADDING = 0.15
"""The share of a batch's work that may go into padding its blocks to one shape."""
BATCH_ENTRIES = 1_000_000
"""The arrays made in passing for one batch have about this many entries at most."""


class Reached(NamedTuple):
    """The later effects that the blocks of a sparse batch are coupled to."""

    effects: Codes
    """Blocks × reach, in rising order."""
    collect: csc_array
    """Adds a value for each entry of `effects` to its place among all effects after the batch."""


@dataclass(eq=False)
class BlockBatch:
    """Blocks of `width` effects, each coupled to `reach` later ones. Smaller blocks have idle effects."""

    blocks: Codes
    width: int
    reach: int
    effects: slice
    """In the vector of all effects. The next two are parts of the flat storage."""
    pivots: slice
    coupling: slice
    reached: Reached | None = None
    """None in a dense stage, whose blocks reach the whole remainder."""

    def pivots_in(self, flat: Floats) -> Floats:
        return flat[self.pivots].reshape(len(self.blocks), self.width, self.width)

    def coupling_in(self, flat: Floats) -> Floats:
        return flat[self.coupling].reshape(len(self.blocks), self.width, self.reach)


def batches_of(width: Codes, reach: Codes, dense: bool, effect: int, entry: int) -> list[BlockBatch]:
    """A stage's blocks that have any effects, stored from the given first `effect` and `entry`."""
    batches = []
    for blocks in _alike(np.flatnonzero(width), width, reach, dense):
        wide, far = int(width[blocks].max()), int(reach[blocks].max())
        lines = len(blocks) * wide
        pivots = slice(entry, entry + lines * wide)
        coupling = slice(pivots.stop, pivots.stop + lines * far)
        batches.append(BlockBatch(blocks, wide, far, slice(effect, effect + lines), pivots, coupling))
        effect, entry = effect + lines, coupling.stop
    return batches


def _alike(blocks: Codes, width: Codes, reach: Codes, dense: bool) -> Iterator[Codes]:
    """Split the blocks, by size, until padding costs less than a further batch would."""
    if not len(blocks):
        return
    widths, reaches = width[blocks], reach[blocks]
    costs = block_cost(widths, reaches, dense=dense)
    waste = len(blocks) * block_cost(widths.max(), reaches.max(), dense=dense) - costs.sum()
    if waste <= STAGE_COST + PADDING * costs.sum():
        entries = len(blocks) * int(reaches.max()) * int(widths.max() if dense else reaches.max())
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
