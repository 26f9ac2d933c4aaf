"""Two systems' recordings of one speaker in either order, after a real reference if one is wanted."""

from collections.abc import Iterator, Sequence
from random import Random
from typing import TYPE_CHECKING

from ....stimuli.errors import Problem
from ..pairing import References
from ..recording import Recording, Stimulus
from ..rivals import rival_notes, rival_problems, rivals
from ..slots import Presented, Slot
from .base import Presentation, compared_systems, lettered

if TYPE_CHECKING:
    from ..design import Design
    from ..settings import Block


class SystemPairs(Presentation):
    name = "system_pairs"
    noun = "system pairs"
    needs = "two systems' recordings of one speaker and item"
    settings = ("baseline", "real_speech", "sentences", "reference")
    needs_every_cell = False
    compares_systems = True

    def stimuli(self, block: "Block", recordings: Sequence[Recording], role: str) -> list[Stimulus]:
        pairs = rivals(block, recordings, role)
        if not block.reference:
            return [pair.stimulus([pair.tested, pair.baseline]) for pair in pairs]
        references = References(recordings, role)
        return [
            pair.stimulus([reference, pair.tested, pair.baseline])
            for pair in pairs
            if (reference := references.of_speaker(pair.tested.speaker, pair.tested, pair.baseline))
        ]

    def arrange(self, block: "Block", stimulus: Stimulus, reverse: bool, random: Random) -> list[Slot]:
        *references, tested, baseline = stimulus.recordings
        pair = lettered([(tested, "test"), (baseline, "baseline")], reverse=reverse)
        return [*(Slot(reference, "reference") for reference in references), *pair]

    def describe(
        self, block: "Block", stimulus: Stimulus, shown: Sequence[Presented], rated: Presented | None
    ) -> dict[str, str]:
        first, second = shown[-2:]
        tested, baseline = (first, second) if second.id == stimulus.recordings[-1] else (second, first)
        return super().describe(block, stimulus, shown, rated) | compared_systems(tested, baseline, first)

    def problems(self, design: "Design", block: "Block") -> Iterator[Problem]:
        yield from rival_problems(design, block)
        if block.reference:
            recordings = list(design.recordings.values())
            presented = {stimulus.speaker for stimulus in design.stimuli[block.name]}
            if lacking := {pair.tested.speaker for pair in rivals(block, recordings, "test")} - presented:
                yield Problem(
                    f"speaker {min(lacking)!r} has no original left to be the reference. Add one to "
                    "stimuli.csv.",
                    key=("reference",),
                )

    def notes(self, design: "Design", block: "Block") -> Iterator[str]:
        yield from rival_notes(design, block)
