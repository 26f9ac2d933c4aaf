"""`study.yaml`."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, model_validator

from .exclusions import Exclusions
from .model import Model, Name
from .questions import AnyQuestion
from .questions.base import Question
from .recruitment import Recruitment
from .screening import QUESTIONS_PER_PAGE, Screening
from .wording import Language, Text, stock

Strings = Annotated[tuple[str, ...], BeforeValidator(lambda v: v if isinstance(v, list | tuple) else [v])]


class Audio(Model):
    sample_rate: Annotated[int, BeforeValidator(lambda v: 48000 if v == "highest" else v)] = Field(
        default=16000, ge=8000, le=96000
    )
    """`highest` stands until the first recordings are added, whose highest rate then replaces it."""
    loudness: float = Field(default=-26, ge=-40, le=-10)
    """In LUFS."""


class Wording(Model):
    """Markdown."""

    consent: Text = stock(
        "You will listen to short recordings of speech and answer questions about them. Some of the voices "
        "are made by a computer. You need headphones and a quiet place.\n\n"
        "We store your answers, a few facts about you, the kind of device that you use, and any participant "
        "number in your link. A cookie keeps your place. Your network address is not stored; a scrambled "
        "code made from it helps us to notice repeated visits.\n\n"
        "Taking part is voluntary. You can withdraw at any time, which erases your answers."
    )
    completed: Text = stock("Your answers are saved. Thank you for taking part.")
    screened_out: Text = stock("This study is not a match for you today. Thank you for your time.")


class Block(Model):
    """A run of trials that present the same kind of stimulus and ask the same questions."""

    name: Name
    present: Literal["pairs", "recordings", "system_pairs"] = "pairs"
    only: dict[str, Strings] = Field(default_factory=dict)
    """Values of stimulus-table columns that a recording (in a pair, the clone) must have."""
    questions: tuple[AnyQuestion, ...] = Field(min_length=1, max_length=20)
    instructions: Text = stock(
        "Play each recording to its end, then answer the questions. "
        "There are no right or wrong opinions: go by your own impression."
    )
    per_listener: Annotated[int | None, BeforeValidator(lambda v: None if v == "all" else v)] = Field(
        default=None, ge=1
    )
    practice: int = Field(default=1, ge=0, le=20)
    attention_checks: int = Field(default=0, ge=0, le=20)
    anchors: int = Field(default=0, ge=0, le=20)
    break_every: int = Field(default=30, ge=0)
    max_plays: int | None = Field(default=None, ge=1)

    @model_validator(mode="before")
    @classmethod
    def _named_after_what_it_presents(cls, given: Any) -> Any:
        return {"name": given.get("present", "pairs"), **given} if isinstance(given, dict) else given

    @property
    def fresh_sentences(self) -> bool:
        return any(question.fresh_sentences for question in self.questions)

    @property
    def plays_allowed(self) -> int | None:
        return self.max_plays or (1 if self.fresh_sentences else None)


class Questionnaire(Model):
    when: Literal["before", "after"] = "after"
    title: Text = stock("A few more questions")
    introduction: Text | None = None
    questions: tuple[AnyQuestion, ...] = Field(min_length=1, max_length=QUESTIONS_PER_PAGE)


class Analysis(Model):
    terms: Strings = ()
    """Further columns of the stimulus table, or questions about the listener, to add to the models."""
    reference_set: str | None = None
    reference_system: str | None = None


class Settings(Model):
    title: Text = stock("Listening study")
    rehearsal: bool = False
    languages: Annotated[
        tuple[Language, ...], BeforeValidator(lambda v: [v] if isinstance(v, str) else v)
    ] = Field(default=("en",), min_length=1)
    audio: Audio = Audio()
    wording: Wording = Wording()
    screening: Screening = Screening()
    blocks: tuple[Block, ...] = Field(min_length=1, max_length=20)
    questionnaires: tuple[Questionnaire, ...] = Field(default=(), max_length=20)
    exclusions: Exclusions = Exclusions()
    recruitment: Recruitment = Recruitment()
    analysis: Analysis = Analysis()

    @property
    def listener_questions(self) -> list[Question]:
        """The questions that are asked once, and so become columns of listeners.csv."""
        screening = self.screening
        return [
            *screening.eligibility,
            *screening.demographics,
            *([screening.headphones] if screening.headphones else []),
            *(question for page in self.questionnaires for question in page.questions),
        ]

    @property
    def trial_questions(self) -> list[Question]:
        return [question for block in self.blocks for question in block.questions]
