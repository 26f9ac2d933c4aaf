"""A real recording and a test sound, of one speaker in half of the trials and of two in the others."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from random import Random
from typing import TYPE_CHECKING

from ....stimuli.errors import Problem
from ..pairing import References, speakers_without_originals
from ..recording import Recording, Stimulus
from ..slots import Slot
from .base import Presentation, lettered

if TYPE_CHECKING:
    from ..design import Design
    from ..settings import Block

_ALIKE_IN = ("gender", "sex", "speaker_set")
"""Another speaker is taken from those who share these columns, as far as any do."""


def _likest(speaker: Recording, others: list[Recording]) -> list[Recording]:
    for column in _ALIKE_IN:
        others = [other for other in others if other.value(column) == speaker.value(column)] or others
    return others


class SpeakerPairs(Presentation):
    name = "speaker_pairs"
    noun = "pairs"
    needs = "originals of at least two speakers"

    def stimuli(self, block: "Block", recordings: Sequence[Recording], role: str) -> list[Stimulus]:
        references = References(recordings, role)
        speakers = [own[0] for own in references.by_speaker.values()]
        foils = {
            one.speaker: _likest(one, [other for other in speakers if other is not one]) for one in speakers
        }
        turns: defaultdict[tuple[str, str], int] = defaultdict(int)
        stimuli = []
        for test in block.chosen(recordings, role):
            own = references.of(test)
            if own is None or not (others := foils.get(test.speaker)):
                continue
            # Each speaker starts at another foil, and every system meets the foils in the same order.
            turn = turns.setdefault((test.speaker, test.system), list(foils).index(test.speaker))
            turns[test.speaker, test.system] += 1
            foil = references.of_speaker(others[turn % len(others)].speaker, test)
            for group, real in (("same", own), ("different", foil)):
                assert real is not None
                stimuli.append(
                    replace(Stimulus.of(test, [real, test]), id=f"{test.id} with {real.id}", group=group)
                )
        return stimuli

    def arrange(self, block: "Block", stimulus: Stimulus, reverse: bool, random: Random) -> list[Slot]:
        real, test = stimulus.recordings
        return lettered([(real, "reference"), (test, "test")], reverse=reverse)

    def is_rated(self, slot: Slot) -> bool:
        """The page does not say which of the two is the real recording."""
        return True

    def subject(self, slots: Sequence[Slot]) -> int | None:
        return [slot.role for slot in slots].index("test")

    def problems(self, design: "Design", block: "Block") -> Iterator[Problem]:
        if design.stimuli[block.name]:
            yield from speakers_without_originals(design.left_out(block))
