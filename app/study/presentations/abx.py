"""Two systems' recordings, A and B, and then X, which is from one of them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from random import Random
from typing import TYPE_CHECKING

from ....stimuli.errors import Problem
from ..recording import Recording, Stimulus
from ..rivals import rival_notes, rival_problems, rivals
from ..slots import Presented, Slot
from .base import Presentation, compared_systems, lettered

if TYPE_CHECKING:
    from ..design import Design
    from ..settings import Block


class Abx(Presentation):
    """Where A and B say the same sentence, X is one of them again.

    Otherwise its words would give it away, so X is the same speaker saying a third sentence.
    """

    name = "abx"
    noun = "ABX trials"
    needs = "two systems' recordings of one speaker and item or, with `sentences: any`, of several items"
    settings = ("baseline", "real_speech", "sentences")
    needs_every_cell = False
    compares_systems = True

    def stimuli(self, block: "Block", recordings: Sequence[Recording], role: str) -> list[Stimulus]:
        spoken = defaultdict(list)
        for recording in recordings:
            if recording.role == role:
                spoken[recording.speaker, recording.system].append(recording)
        turns: Counter[tuple[str, str]] = Counter()

        def another(like: Recording, taken: set[str]) -> Recording | None:
            unheard = [each for each in spoken[like.speaker, like.system] if each.sentence not in taken]
            turns[like.speaker, like.system] += 1
            return unheard[turns[like.speaker, like.system] % len(unheard)] if unheard else None

        stimuli = []
        for pair in rivals(block, recordings, role):
            taken = {pair.tested.sentence, pair.baseline.sentence}
            candidates = (
                pair
                if pair.tested.item == pair.baseline.item or len(taken) == 1
                else [another(each, taken) for each in pair]
            )
            xs = [x for x in candidates if x]
            if len(xs) == 2:  # Either answer must be right as often as the other.
                for x in xs:
                    stimulus = pair.stimulus([*pair, x])
                    stimuli.append(replace(stimulus, id=f"{stimulus.id}, X {x.id}", group=x.system))
        return stimuli

    def arrange(self, block: "Block", stimulus: Stimulus, reverse: bool, random: Random) -> list[Slot]:
        tested, baseline, x = stimulus.recordings
        return [*lettered([(tested, "test"), (baseline, "baseline")], reverse=reverse), Slot(x, "x", "X")]

    def describe(
        self, block: "Block", stimulus: Stimulus, shown: Sequence[Presented], rated: Presented | None
    ) -> dict[str, str]:
        by_role = {recording.slot.role: recording for recording in shown}
        systems = compared_systems(by_role["test"], by_role["baseline"], shown[0])
        return super().describe(block, stimulus, shown, rated) | systems

    def problems(self, design: "Design", block: "Block") -> Iterator[Problem]:
        yield from rival_problems(design, block)

    def notes(self, design: "Design", block: "Block") -> Iterator[str]:
        yield from rival_notes(design, block)
        stimuli = design.stimuli[block.name]
        if new := sum(len(set(stimulus.recordings)) == 3 for stimulus in stimuli):
            yield (
                f"In {new} of the {len(stimuli)} trials of block {block.name!r}, X says a third sentence, "
                "since its words would otherwise give it away. That is a harder task than hearing A or B "
                "again."
            )
