"""A study at one moment: the snapshot that trials refer to, so that no later edit relabels an answer."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import product
from random import Random

from pydantic import Field

from .catalogues import Translation, Words, translations_of
from .model import Model
from .questions.base import Question
from .recording import Recording, Stimulus
from .settings import Block, Settings
from .slots import Presented, Slot
from .wording import Language, StockText, Text, parts_of, with_each_text


class Design(Model):
    settings: Settings
    recordings: dict[str, Recording]
    stimuli: dict[str, tuple[Stimulus, ...]]
    """Each block's test stimuli, by the block's name."""
    practice: dict[str, tuple[Stimulus, ...]]
    catalogues: dict[Language, Words] = Field(default_factory=dict)
    """The study's own translations of the stock wording."""

    @classmethod
    def of(
        cls,
        settings: Settings,
        recordings: Sequence[Recording],
        catalogues: Mapping[Language, Words] | None = None,
    ) -> "Design":
        return cls(
            settings=settings,
            recordings={recording.id: recording for recording in recordings},
            stimuli={b.name: tuple(b.presentation.stimuli(b, recordings, "test")) for b in settings.blocks},
            practice={
                b.name: tuple(b.presentation.stimuli(b, recordings, "practice")) for b in settings.blocks
            },
            catalogues=dict(catalogues or {}),
        )

    @cached_property
    def translations(self) -> dict[Language, Translation]:
        return translations_of(self.settings.languages, self.catalogues)

    @property
    def offered_settings(self) -> Settings:
        """Without the wording in languages that the study does not offer."""
        languages = self.settings.languages
        return with_each_text(self.settings, lambda text: Text({code: text[code] for code in languages}))

    def rewords_pages_of(self, stored: "Design") -> bool:
        """Whether the catalogues differ in any words but those that the settings hold written out."""
        in_settings = {part.english for _, part in parts_of(self.settings) if isinstance(part, StockText)}
        for language in self.settings.languages:
            old, new = stored.catalogues.get(language, {}), self.catalogues.get(language, {})
            if any(english not in in_settings for english, _ in old.items() ^ new.items()):
                return True
        return False

    def is_same_as(self, stored: "Design") -> bool:
        """In all that a listener meets, and that the export tells."""
        new, old = (
            design.model_copy(update={"settings": design.offered_settings, "catalogues": {}})
            for design in (self, stored)
        )
        return new.model_dump_json() == old.model_dump_json() and not self.rewords_pages_of(stored)

    @cached_property
    def blocks(self) -> dict[str, Block]:
        return {block.name: block for block in self.settings.blocks}

    @cached_property
    def by_id(self) -> dict[str, dict[str, Stimulus]]:
        """Each block's test, practice and gold stimuli."""
        return {
            name: {s.id: s for s in self.stimuli[name] + self.practice[name] + self.gold[name]}
            for name in self.blocks
        }

    @cached_property
    def gold(self) -> dict[str, tuple[Stimulus, ...]]:
        """Each block's recordings with a known answer. `only` does not apply to them."""
        items = tuple(Stimulus.of(each, [each]) for each in self.recordings.values() if each.role == "gold")
        return {name: items if block.gold else () for name, block in self.blocks.items()}

    @cached_property
    def anchor_recordings(self) -> list[Recording]:
        """Anchors are made of real recordings, where the study has any."""
        tested = [recording for recording in self.recordings.values() if recording.role == "test"]
        return [recording for recording in tested if recording.source == "original"] or tested

    def left_out(self, block: Block) -> list[Recording]:
        """The test recordings that `only` lets through, but that are in none of the block's stimuli."""
        used = {id for stimulus in self.stimuli[block.name] for id in stimulus.recordings}
        return [each for each in block.chosen(list(self.recordings.values()), "test") if each.id not in used]

    def empty_cells(self, block: Block) -> list[tuple[str, str]]:
        """Each speaker set and system that have stimuli in the block, but none together."""
        cells = {stimulus.cell for stimulus in self.stimuli[block.name]}
        crossing = product({speaker_set for speaker_set, _ in cells}, {system for _, system in cells})
        return sorted(set(crossing) - cells)

    def with_mixed_sentences(self, block: Block) -> int:
        """How many of the block's stimuli hold more than one sentence."""
        stimuli = self.stimuli[block.name]
        return sum(len({self.recordings[id].sentence for id in each.recordings}) > 1 for each in stimuli)

    def example_page(self, block: Block) -> list[Slot]:
        """The slots of one of the block's trials."""
        return block.presentation.arrange(block, self.stimuli[block.name][0], False, Random(0))

    def follows_side(self, block: Block, question: Question) -> bool:
        """Whether the answer would be the opposite if the page's sounds changed places."""
        if question.about == "recording" or not self.stimuli[block.name]:
            return False
        return sum(map(block.presentation.is_rated, self.example_page(block))) > 1 and question.is_sided()

    def presented(self, slots: Sequence[Slot]) -> list[Presented]:
        return [Presented.of(self.recordings[slot.recording], slot) for slot in slots]

    def seconds(self, recordings: Sequence[str]) -> float:
        return sum(self.recordings[recording].seconds for recording in recordings)

    def trials_per_listener(self, block: Block) -> int:
        stimuli = self.stimuli[block.name]
        available = len({s.sentence for s in stimuli}) if block.fresh_sentences else len(stimuli)
        return min(block.per_listener or available, block.max_trials or available, available)

    @cached_property
    def expected_minutes(self) -> float:
        """The screening, each sound heard once, and the time that each answer takes."""
        settings = self.settings
        seconds = 45 + 4 * len(settings.listener_questions) + 60.0 * len(settings.screening.headphone_tests)
        for block in settings.blocks:
            if stimuli := self.stimuli[block.name]:
                page = self.example_page(block)
                played = [id for stimulus in stimuli for id in stimulus.recordings]
                listening = len(page) * self.seconds(played) / len(played)
                rated = sum(map(block.presentation.is_rated, page))
                answering = sum(
                    question.seconds_to_answer * (rated if question.about == "recording" else 1)
                    for question in block.questions
                    if question.required
                )
                trials = self.trials_per_listener(block) + block.practice + 2 * block.anchors + block.gold
                seconds += 15 + trials * (listening + answering + 1) + 6 * block.attention_checks
        return seconds / 60
