"""One recording at a time."""

from collections.abc import Sequence
from random import Random
from typing import TYPE_CHECKING

from ..recording import Recording, Stimulus
from ..slots import Slot
from .base import Presentation

if TYPE_CHECKING:
    from ..settings import Block


class Recordings(Presentation):
    name = "recordings"
    noun = "recordings"
    needs = "a test recording"
    settings = ("gold",)

    def stimuli(self, block: "Block", recordings: Sequence[Recording], role: str) -> list[Stimulus]:
        return [Stimulus.of(recording, [recording]) for recording in block.chosen(recordings, role)]

    def arrange(self, block: "Block", stimulus: Stimulus, reverse: bool, random: Random) -> list[Slot]:
        return [Slot(recording) for recording in stimulus.recordings]
