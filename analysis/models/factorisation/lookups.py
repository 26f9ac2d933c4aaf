"""The addresses that every factorisation of a design follows, looked up once. They are most of its memory."""

import numpy as np

from ..arrays import Codes
from .addresses import Addresses
from .pairs import AllPairs, KeptPairs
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
        pairs_class = AllPairs if addresses.ignored is None else KeptPairs
        self.reached_pairs: dict[BlockBatch, AllPairs | KeptPairs] = {
            batch: pairs_class(addresses, later, np.int32 if many else np.intp)
            for batch, later in sparse.items()
        }
