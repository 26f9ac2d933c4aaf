"""An original and its clone, in either order."""

from collections.abc import Iterator, Sequence
from random import Random
from typing import TYPE_CHECKING

from ....stimuli.errors import Problem
from ....stimuli.manifest import ORIGINAL
from ..pairing import pair_with_originals, speakers_without_originals
from ..recording import Recording, Stimulus
from ..slots import Presented, Slot
from .base import Presentation, compared_systems, lettered

if TYPE_CHECKING:
    from ..design import Design
    from ..settings import Block


class Pairs(Presentation):
    name = "pairs"
    noun = "pairs"
    needs = "a clone and its original"
    rates_the_original = True

    def stimuli(self, block: "Block", recordings: Sequence[Recording], role: str) -> list[Stimulus]:
        clones = {recording.id for recording in block.chosen(recordings, role)}
        return [pair for pair in pair_with_originals(recordings, role) if pair.id in clones]

    def arrange(self, block: "Block", stimulus: Stimulus, reverse: bool, random: Random) -> list[Slot]:
        original, clone = stimulus.recordings
        return lettered([(original, "baseline"), (clone, "test")], reverse=reverse)

    def describe(
        self, block: "Block", stimulus: Stimulus, shown: Sequence[Presented], rated: Presented | None
    ) -> dict[str, str]:
        """Both recordings' rows have the clone's system and item, and the columns that only it fills."""
        by_id = {recording.id: recording for recording in shown}
        original, clone = (by_id[id] for id in stimulus.recordings)
        columns = {**clone.further_columns, "original": original.id, "clone": clone.id}
        columns["heard_first"] = ORIGINAL if shown[0] is original else "clone"
        if rated:
            columns |= {**rated.further_columns, "source": ORIGINAL if rated is original else "clone"}
        if any("baseline" in question.needs_roles for question in block.questions):
            columns |= compared_systems(clone, original, shown[0])
        return columns

    def problems(self, design: "Design", block: "Block") -> Iterator[Problem]:
        yield from speakers_without_originals(design.left_out(block))
        for speaker_set, system in design.empty_cells(block):  # The sets are compared for every system.
            yield Problem(
                f"speaker set {speaker_set!r} has no recording by system {system!r}, so that design cell "
                "is empty. Add recordings, or leave the set or the system out with `only`."
            )

    def notes(self, design: "Design", block: "Block") -> Iterator[str]:
        mixed = design.with_mixed_sentences(block)
        if mixed and any(question.about == "recording" for question in block.questions):
            yield (
                f"In {mixed} of the {len(design.stimuli[block.name])} pairs of block {block.name!r} the two "
                "recordings say different sentences, so the gain from original to clone also compares "
                "sentences."
            )
