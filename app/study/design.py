"""A study at one moment: the snapshot that trials refer to, so that no later edit relabels an answer."""

from collections.abc import Sequence
from functools import cached_property

from .model import Model
from .pairing import stimuli_for
from .recording import Recording, Stimulus
from .settings import Block, Settings
from .slots import Presented, Slot


class Design(Model):
    settings: Settings
    recordings: dict[str, Recording]
    stimuli: dict[str, tuple[Stimulus, ...]]
    """Each block's test stimuli, by the block's name."""
    practice: dict[str, tuple[Stimulus, ...]]

    @classmethod
    def of(cls, settings: Settings, recordings: Sequence[Recording]) -> "Design":
        return cls(
            settings=settings,
            recordings={recording.id: recording for recording in recordings},
            stimuli={b.name: tuple(stimuli_for(b, recordings, "test")) for b in settings.blocks},
            practice={b.name: tuple(stimuli_for(b, recordings, "practice")) for b in settings.blocks},
        )

    @cached_property
    def blocks(self) -> dict[str, Block]:
        return {block.name: block for block in self.settings.blocks}

    @cached_property
    def by_id(self) -> dict[str, dict[str, Stimulus]]:
        """Each block's test and practice stimuli."""
        return {name: {s.id: s for s in self.stimuli[name] + self.practice[name]} for name in self.blocks}

    @cached_property
    def anchor_recordings(self) -> list[Recording]:
        """Anchors are made of real recordings, where the study has any."""
        tested = [recording for recording in self.recordings.values() if recording.role == "test"]
        return [recording for recording in tested if recording.source == "original"] or tested

    def presented(self, slots: Sequence[Slot]) -> list[Presented]:
        return [Presented.of(self.recordings[slot.recording], slot) for slot in slots]

    def seconds(self, recordings: Sequence[str]) -> float:
        return sum(self.recordings[recording].seconds for recording in recordings)

    def trials_per_listener(self, block: Block) -> int:
        stimuli = self.stimuli[block.name]
        available = len({s.sentence for s in stimuli}) if block.fresh_sentences else len(stimuli)
        return min(block.per_listener or available, available)

    @cached_property
    def expected_minutes(self) -> float:
        """Each recording heard once, 3 s for an answer (10 s for a typed one), and the screening."""
        settings = self.settings
        seconds = 45 + 4 * len(settings.listener_questions) + 60.0 * len(settings.screening.headphone_tests)
        for block in settings.blocks:
            if stimuli := self.stimuli[block.name]:
                listening = sum(self.seconds(stimulus.recordings) for stimulus in stimuli) / len(stimuli)
                answering = sum(
                    (3 if question.analysis in ("ordinal", "categorical") else 10)
                    * (len(stimuli[0].recordings) if question.about == "recording" else 1)
                    for question in block.questions
                    if question.required
                )
                trials = self.trials_per_listener(block) + block.practice + 2 * block.anchors
                seconds += 15 + trials * (listening + answering + 1) + 6 * block.attention_checks
        return seconds / 60
