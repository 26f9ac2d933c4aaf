"""Ways of dividing the rows into blocks, and which random effects then lie within a single block."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from ..arrays import Codes, Flags

WORTH_TAKING = 0.25
"""If a smaller share of a term's levels lies within single blocks, the term is left whole for later."""


@dataclass(frozen=True)
class RandomLevels:
    """Each row's level of a group, and how many random effects each level has."""

    codes: Codes
    count: int
    effects: int


class Links(NamedTuple):
    """The pairs of a block and a level that share a row, sorted by block."""

    block: Codes
    level: Codes
    inside: Flags
    """Whether all rows of the level lie in that block."""


class Partition:
    def __init__(self, block: Codes, terms: Sequence[RandomLevels]) -> None:
        self.block, self.terms = block, terms
        self.count = int(block.max()) + 1
        self.links = [self._links(term) for term in terms]
        self.inside = np.zeros(self.count, dtype=np.intp)
        """For each block, the number of effects that no other block has."""
        self.reach = np.zeros(self.count, dtype=np.intp)
        """For each block, the number of effects that it shares with others."""
        for term, links in zip(terms, self.links, strict=True):
            self.inside += term.effects * np.bincount(links.block[links.inside], minlength=self.count)
            self.reach += term.effects * np.bincount(links.block[~links.inside], minlength=self.count)

    def _links(self, term: RandomLevels) -> Links:
        keys = np.sort(self.block * term.count + term.codes)
        first = np.ones(len(keys), dtype=bool)
        first[1:] = keys[1:] != keys[:-1]
        block, level = np.divmod(keys[first], term.count)
        alone = np.bincount(level) == 1
        if np.count_nonzero(alone) < WORTH_TAKING * term.count:
            alone[:] = False
        return Links(block, level, alone[level])

    def added_to(self, earlier: "Partition | None") -> Codes:
        """For each block, its effects that did not already lie within a block of an earlier partition."""
        if earlier is None:
            return self.inside
        added = np.zeros(self.count, dtype=np.intp)
        for term, links, taken in zip(self.terms, self.links, earlier.links, strict=True):
            left = np.ones(term.count, dtype=bool)
            left[taken.level[taken.inside]] = False
            new = links.inside & left[links.level]
            added += term.effects * np.bincount(links.block[new], minlength=self.count)
        return added

    def joined_by(self, links: Links) -> Codes:
        """Each row's block, once blocks that share a level of these links are merged."""
        nodes = self.count + int(links.level.max()) + 1
        starts = np.searchsorted(links.block, np.arange(nodes + 1))
        graph = csr_array((np.ones(len(links.level)), self.count + links.level, starts), shape=(nodes, nodes))
        return np.asarray(connected_components(graph, directed=False)[1][self.block], dtype=np.intp)
