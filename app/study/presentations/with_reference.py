"""A real recording, named as the reference, and then one test sound of the same speaker (SMOS)."""

from collections.abc import Iterator, Sequence
from random import Random
from typing import TYPE_CHECKING

from ....stimuli.errors import Problem
from ....stimuli.manifest import ORIGINAL
from ..pairing import References, speakers_without_originals
from ..recording import Recording, Stimulus
from ..slots import Slot
from .base import Presentation

if TYPE_CHECKING:
    from ..design import Design
    from ..settings import Block


class WithReference(Presentation):
    name = "with_reference"
    noun = "recordings with references"
    needs = "a recording, and an original of its speaker"

    def stimuli(self, block: "Block", recordings: Sequence[Recording], role: str) -> list[Stimulus]:
        references = References(recordings, role)
        return [
            Stimulus.of(recording, [reference, recording])
            for recording in block.chosen(recordings, role)
            if (reference := references.of(recording))
        ]

    def arrange(self, block: "Block", stimulus: Stimulus, reverse: bool, random: Random) -> list[Slot]:
        reference, test = stimulus.recordings
        return [Slot(reference, "reference"), Slot(test)]

    def problems(self, design: "Design", block: "Block") -> Iterator[Problem]:
        yield from speakers_without_originals(design.left_out(block))

    def notes(self, design: "Design", block: "Block") -> Iterator[str]:
        if all(stimulus.system != ORIGINAL for stimulus in design.stimuli[block.name]):
            yield (
                f"Block {block.name!r} has no real speech among its test sounds, so its ratings have no "
                "ceiling to be compared with. That takes two originals of a speaker."
            )
