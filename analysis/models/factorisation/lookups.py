"""The addresses that every factorisation of a design follows, looked up once. They are most of its memory."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..arrays import Codes
from .addresses import Addresses
from .stages import BlockBatch

MANY_ADDRESSES = 2_000_000
"""Full-size addresses are quicker to follow, but take twice the memory, so more than this are half-size."""


class Lookups:
    """`effects` is lines × rows."""

    def __init__(self, addresses: Addresses, effects: Codes, batches: list[BlockBatch]) -> None:
        self.diagonal = addresses.of(np.arange(addresses.size), np.arange(addresses.size))

        lines, rows = effects.shape
        self.slots = np.empty((lines * (lines + 1) // 2, rows), dtype=np.intp)
        """Pairs of lines × rows: the entry that each pair of a row's effects adds to."""
        self.pairs_of: list[slice] = []
        """For each line, its pairs with each earlier line and then with itself."""
        start = 0
        for line, own in enumerate(effects):
            others = effects[: line + 1]
            self.pairs_of.append(pairs := slice(start, start + len(others)))
            self.slots[pairs] = addresses.of(np.minimum(own, others), np.maximum(own, others))
            start = pairs.stop

        sparse = {batch: batch.reached.effects for batch in batches if batch.reached}
        many = sum(later.size * batch.reach for batch, later in sparse.items()) > MANY_ADDRESSES
        self.reached_pairs: dict[BlockBatch, NDArray[np.signedinteger[Any]]] = {
            batch: _pairs(addresses, later).astype(np.int32 if many else np.intp)
            for batch, later in sparse.items()
        }
        """For each sparse batch, blocks × reach × reach: the entry of each pair that it reaches."""


def _pairs(addresses: Addresses, later: Codes) -> Codes:
    """Only a pair with its earlier effect first has an address, so the lower triangle mirrors the upper."""
    upper = addresses.of(later[:, :, None], later[:, None, :])
    return np.where(np.tri(later.shape[1], dtype=bool), upper.mT, upper)
