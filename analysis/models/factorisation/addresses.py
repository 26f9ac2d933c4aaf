"""Where the Hessian's entry for a pair of random effects lies in the flat storage.

An entry is stored in the line of the earlier effect. That line has two parts, each with its own base: the
pivots, for the effects of the same block, and the coupling. Pivots and a dense coupling have a place for
every effect in a range, so the address is the base plus the later effect's number. A sparse coupling has
places only for the effects that its block reaches. Those are listed, and the address is the base plus the
position in that list.
"""

import numpy as np

from ..arrays import Codes
from .stages import BlockBatch


class Addresses:
    """Starts with the dense remainder, which is one block. Batches are then added in their order."""

    def __init__(self, remainder: slice, entries: slice, ignored: int | None) -> None:
        """`ignored` is the address of pairs from different blocks of the last stage, if there are any."""
        self.size, self.leading, self.ignored = remainder.stop, remainder.start, ignored
        self.block_end = np.full(self.size, self.size)
        self.pivot_base = np.empty(self.size, dtype=np.intp)
        self.coupling_base = np.zeros(self.size, dtype=np.intp)
        line_starts = np.arange(entries.start, entries.stop, remainder.stop - remainder.start)
        self.pivot_base[remainder] = line_starts - remainder.start
        self.listed = np.empty(0, dtype=np.intp)
        """A rising key for each pair of a sparse block and an effect that it reaches."""
        self.sparse_end = 0

    def add(self, batch: BlockBatch, reached: Codes | None) -> None:
        """`reached` holds the blocks × later effects of a sparse batch."""
        line = np.arange(len(batch.blocks) * batch.width)
        block = line // batch.width
        block_starts = np.arange(batch.effects.start, batch.effects.stop, batch.width)
        block_ends = block_starts + batch.width
        self.block_end[batch.effects] = block_ends[block]
        self.pivot_base[batch.effects] = batch.pivots.start + line * batch.width - block_starts[block]
        line_starts = batch.coupling.start + line * batch.reach
        if reached is None:
            self.coupling_base[batch.effects] = line_starts - self.leading
            return
        first_listed = len(self.listed) + block * batch.reach
        self.coupling_base[batch.effects] = line_starts - first_listed
        self.listed = np.append(self.listed, self._keys(block_ends[:, None], reached))
        self.sparse_end = batch.effects.stop

    def _keys(self, block_end: Codes, later: Codes) -> Codes:
        return np.asarray(block_end * self.size + later)

    def of(self, earlier: Codes, later: Codes) -> Codes:
        """The two are broadcast together.

        A pair with the idle effect gets some valid address, which is harmless: its value is zero.
        """
        block_end, later = np.broadcast_arrays(self.block_end[earlier], later)
        coupled = later >= block_end
        sparse = coupled & (earlier < self.sparse_end)
        place = later.copy()
        place[sparse] = np.searchsorted(self.listed, self._keys(block_end[sparse], later[sparse]))
        address = place + np.where(coupled, self.coupling_base[earlier], self.pivot_base[earlier])
        if self.ignored is not None:
            address[coupled & ~sparse & (later < self.leading)] = self.ignored
        return np.asarray(address)
