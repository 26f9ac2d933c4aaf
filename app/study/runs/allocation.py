"""Which stimuli a listener gets, and which of them are shown in reverse."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from heapq import heapify, heappop, heappush
from random import Random
from typing import NamedTuple

from ..recording import Stimulus


class Allocated(NamedTuple):
    """How often a stimulus has been given to the listeners who count."""

    held: int = 0
    """By listeners who are retained or still active."""
    retained: int = 0
    lead: int = 0
    """Times held in its own order, less times held reversed."""


_UNRATED = Allocated()


_Candidate = tuple[int, int, float, int]
"""Times held, times retained, a draw of lots, and the stimulus's number. The smallest is taken first.

Thousands are made while a listener waits, and a named tuple would double that wait.
"""


class _Share:
    """The stimuli of one design cell and group, and how many of them a listener is still owed."""

    def __init__(self, candidates: list[_Candidate], owed: float) -> None:
        heapify(candidates)
        self.candidates, self.owed = candidates, owed

    def _urgency(self) -> int:
        """Whole shares come first, then fractions of a share, and full cells only if the rest ran dry."""
        if self.owed >= 1:
            return 0
        return 1 if self.owed > 0 else 2

    def __lt__(self, other: "_Share") -> bool:
        return (self._urgency(), self.candidates[0]) < (other._urgency(), other.candidates[0])


def least_rated(
    stimuli: Sequence[Stimulus],
    tallies: Mapping[str, Allocated],
    count: int,
    random: Random,
    *,
    heard: Collection[str] | None = None,
) -> list[Stimulus]:
    """Up to `count` stimuli: each design cell's share of them, and within that the least rated.

    With `heard`, no chosen sentence is among those, and none is chosen twice.
    """
    by_cell = defaultdict(list)
    for number, stimulus in enumerate(stimuli):
        held, retained, _ = tallies.get(stimulus.id, _UNRATED)
        by_cell[stimulus.speaker_set, stimulus.system, stimulus.group].append(
            (held, retained, random.random(), number)
        )
    shares = [_Share(own, count * len(own) / len(stimuli)) for own in by_cell.values()]
    heapify(shares)
    sentences = set(heard or ())
    chosen: list[Stimulus] = []
    while shares and len(chosen) < count:
        share = heappop(shares)
        *_, number = heappop(share.candidates)
        stimulus = stimuli[number]
        if heard is None or stimulus.sentence not in sentences:
            chosen.append(stimulus)
            sentences.add(stimulus.sentence)
            share.owed -= 1
        if share.candidates:
            heappush(shares, share)
    return chosen


def to_reverse(stimuli: Sequence[Stimulus], tallies: Mapping[str, Allocated], random: Random) -> set[str]:
    """Half of a listener's pairs: those that others have most often heard in their own order."""
    ranked = sorted((tallies.get(s.id, _UNRATED).lead + random.random() - 0.5, s.id) for s in stimuli)
    middle = len(ranked) // 2
    if len(ranked) % 2 and ranked[middle][0] < 0:
        middle += 1
    return {stimulus for _, stimulus in ranked[middle:]}
