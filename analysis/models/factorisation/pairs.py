"""The entries of the pairs of later effects that each block of a sparse batch reaches.

Both classes take `later`, the blocks × reach of those effects, in rising order.
"""

from typing import Any

import numpy as np

from ..arrays import Codes, Flags, Floats
from .addresses import Addresses

AddressType = type[np.signedinteger[Any]]


class AllPairs:
    """An address for each pair in either order, which is quickest to follow."""

    def __init__(self, addresses: Addresses, later: Codes, kind: AddressType) -> None:
        upper = addresses.of(later[:, :, None], later[:, None, :])
        self.addresses = np.where(np.tri(later.shape[1], dtype=bool), upper.mT, upper).astype(kind, order="C")

    def subtract_square(self, coupling: Floats, flat: Floats) -> None:
        """Entries off the diagonal are halved, since (i, j) and (j, i) have the same address."""
        halved = coupling / 2
        square = (
            np.einsum("bwi,bwj->bij", coupling, halved) if coupling.shape[1] == 1 else coupling.mT @ halved
        )
        np.einsum("bii->bi", square)[:] *= 2
        np.subtract.at(flat, self.addresses.ravel(), square.ravel())

    def entries_in(self, flat: Floats) -> Floats:
        """Blocks × reach × reach."""
        return flat[self.addresses]


class KeptPairs:
    """For an approximate order: an address only for each pair that it keeps, in one order.

    Its blocks reach hundreds of effects, so `AllPairs` would take three times the memory.
    """

    def __init__(self, addresses: Addresses, later: Codes, kind: AddressType) -> None:
        upper = addresses.of(later[:, :, None], later[:, None, :])
        kept = np.triu(upper != addresses.ignored)
        self.addresses = upper[kept].astype(kind)
        self._bits, self._reach = np.packbits(kept, axis=-1), later.shape[1]

    def _kept(self) -> Flags:
        return np.unpackbits(self._bits, axis=-1, count=self._reach).view(bool)

    def subtract_square(self, coupling: Floats, flat: Floats) -> None:
        # Without the copy, numpy takes a routine for symmetric products that is slower at this size.
        square = coupling.mT @ coupling.copy()
        np.subtract.at(flat, self.addresses, square[self._kept()])

    def entries_in(self, flat: Floats) -> Floats:
        """Blocks × reach × reach, with zero for the pairs that are left out."""
        kept = self._kept()
        entries = np.zeros(kept.shape)
        entries[kept] = entries.mT[kept] = flat.take(self.addresses)
        return entries
