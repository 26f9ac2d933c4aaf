"""What every presentation provides."""

from collections.abc import Iterator, Sequence
from random import Random
from string import ascii_uppercase
from typing import TYPE_CHECKING, ClassVar

from ....stimuli.errors import Problem
from ..recording import Recording, Stimulus
from ..slots import Presented, Slot, SlotRole

if TYPE_CHECKING:
    from ..design import Design
    from ..settings import Block


class Presentation:
    name: ClassVar[str]
    """As `present` names it in study.yaml."""
    noun: ClassVar[str]
    """What its stimuli are called, in the plural."""
    needs: ClassVar[str]
    """What the stimulus table must hold for there to be a stimulus."""
    template: ClassVar[str] = "in_turn.html"
    """The file's name in `templates/listener/presentations/`. It also chooses the rule of playback."""
    settings: ClassVar[tuple[str, ...]] = ()
    """Which of the block's keys for particular presentations it reads."""
    needs_every_cell: ClassVar[bool] = True
    """Whether its analysis averages each system over the speaker sets, and so misses an empty cell."""
    compares_systems: ClassVar[bool] = False
    """Whether a page sets two systems against each other, so that a plain rating belongs to neither."""
    rates_the_original: ClassVar[bool] = False
    """Whether each clone comes with its original, and both are rated alike."""

    def stimuli(self, block: "Block", recordings: Sequence[Recording], role: str) -> list[Stimulus]:
        """What the block can present, of the study's recordings with this role."""
        raise NotImplementedError

    def arrange(self, block: "Block", stimulus: Stimulus, reverse: bool, random: Random) -> list[Slot]:
        """The page's sounds in order. `reverse` holds for half of the trials, in balance."""
        raise NotImplementedError

    def is_rated(self, slot: Slot) -> bool:
        """Whether the page asks about this sound, and does not only offer it for comparison."""
        return slot.role not in ("reference", "x")

    def least_seconds(self, durations: Sequence[float]) -> float:
        """The listening that the page demands, given how long each of its sounds is."""
        return sum(durations)

    def describe(
        self, block: "Block", stimulus: Stimulus, shown: Sequence[Presented], rated: Presented | None
    ) -> dict[str, str]:
        """The export's columns for an answer about `rated`, or else about the whole page.

        They are added to the stimulus's speaker, set, system and item, and may replace those.
        """
        if rated:
            return {**rated.further_columns, "system": rated.system, "item": rated.item}
        first, *others = (recording.further_columns for recording in shown if self.is_rated(recording.slot))
        return {name: cell for name, cell in first.items() if all(o.get(name) == cell for o in others)}

    def subject(self, slots: Sequence[Slot]) -> int | None:
        """The place of the one sound that a question on the whole page is about, if there is such a one."""
        rated = [place for place, slot in enumerate(slots) if self.is_rated(slot)]
        return rated[0] if len(rated) == 1 else None

    def problems(self, design: "Design", block: "Block") -> Iterator[Problem]:
        """Why the block cannot run. Keys start at the block, such as `("baseline",)`."""
        return iter(())

    def notes(self, design: "Design", block: "Block") -> Iterator[str]:
        """What an experimenter should know, though the block can run."""
        return iter(())


def lettered(sounds: Sequence[tuple[str, SlotRole]], *, reverse: bool = False) -> list[Slot]:
    """Recordings with their roles, labelled A, B and so on in the order shown."""
    ordered = reversed(sounds) if reverse else sounds
    return [Slot(id, role, letter) for (id, role), letter in zip(ordered, ascii_uppercase, strict=False)]


def compared_systems(tested: Recording, baseline: Recording, first: Recording) -> dict[str, str]:
    """The export's columns for a trial that compares two systems. `first` is whichever was shown first."""
    return {"tested_system": tested.system, "baseline_system": baseline.system, "first_system": first.system}
