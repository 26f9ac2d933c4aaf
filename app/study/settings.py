"""`study.yaml`."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, ValidationInfo, field_validator, model_validator

from .catalogues import translations_of
from .exclusions import Exclusions
from .model import Model, Name
from .presentations import PRESENTATIONS
from .presentations.base import Presentation
from .questions import AnyQuestion
from .questions.base import Question
from .recording import Recording
from .recruitment import Recruitment
from .screening import QUESTIONS_PER_PAGE, Screening
from .wording import Language, StockText, Text, stock, translated

Strings = Annotated[tuple[str, ...], BeforeValidator(lambda v: v if isinstance(v, list | tuple) else [v])]
Cutoff = Annotated[Literal[3500, 7000], BeforeValidator(lambda v: int(v) if str(v).isdecimal() else v)]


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


_INSTRUCTIONS = stock(
    "Play each recording to its end, then answer the questions. "
    "There are no right or wrong opinions: go by your own impression."
)
_SMOS_INSTRUCTIONS = stock(
    "Each page has a reference, which is a real person, and then a second recording. Rate how much the "
    "second voice sounds like that person. Judge the voice alone, not the words or the sound quality."
)


class Block(Model):
    """A run of trials that present the same kind of stimulus and ask the same questions."""

    name: Name
    present: str = Field(default="pairs", json_schema_extra={"enum": [*PRESENTATIONS]})
    only: dict[str, Strings] = Field(default_factory=dict)
    """Values of stimulus-table columns that a recording (in a pair, the clone) must have."""
    questions: tuple[AnyQuestion, ...] = Field(min_length=1, max_length=20)
    instructions: Text = Field(default=_INSTRUCTIONS, validate_default=True)
    """Markdown. By default, those of the first question that has any."""
    per_listener: Annotated[int | None, BeforeValidator(lambda v: None if v == "all" else v)] = Field(
        default=None, ge=1
    )
    max_trials: int | None = Field(default=None, ge=1)
    """A ceiling on `per_listener`. Unlike that, it may be more than there are stimuli."""
    practice: int = Field(default=1, ge=0, le=20)
    attention_checks: int = Field(default=0, ge=0, le=20)
    anchors: int = Field(default=0, ge=0, le=20)
    break_every: int = Field(default=30, ge=0)
    max_plays: int | None = Field(default=None, ge=1)

    # Each of these is read only by the presentations that list it in their `settings`.
    gold: int = Field(default=0, ge=0, le=20)
    """How many recordings with a known answer each listener meets."""
    baseline: str | None = None
    """The system that every other is compared with. Without one, every two systems are compared."""
    real_speech: bool = False
    """Whether `original` is one of the systems that are compared."""
    sentences: Literal["same", "any"] = "same"
    """With `any`, recordings of different sentences share a page where there are none of the same."""
    reference: bool | None = None
    """Whether a real recording is offered as the reference. By default only MUSHRA offers one."""
    low_pass_anchors: tuple[Cutoff, ...] = Field(default=(3500, 7000), max_length=2)
    """In Hz."""

    @field_validator("present")
    @classmethod
    def _is_a_presentation(cls, name: str) -> str:
        if name not in PRESENTATIONS:
            raise ValueError(f"write one of {', '.join(PRESENTATIONS)}")
        return name

    @field_validator("instructions")
    @classmethod
    def _suited_to_the_questions(cls, given: Text, block: ValidationInfo) -> Text:
        if not isinstance(given, StockText):
            return given
        questions = block.data.get("questions", ())
        if block.data.get("present") == "with_reference" and [q.type for q in questions] == ["similarity"]:
            return _SMOS_INSTRUCTIONS
        return next((question.instructions for question in questions if question.instructions), given)

    @model_validator(mode="before")
    @classmethod
    def _named_after_what_it_presents(cls, given: Any) -> Any:
        return {"name": given.get("present", "pairs"), **given} if isinstance(given, dict) else given

    @property
    def presentation(self) -> Presentation:
        return PRESENTATIONS[self.present]

    def wants(self, recording: Recording, *, whatever: str = "") -> bool:
        """Whether `only` lets the recording through, whatever it says about that one column."""
        return all(recording.value(name) in values for name, values in self.only.items() if name != whatever)

    def chosen(self, recordings: Sequence[Recording], role: str) -> list[Recording]:
        return [recording for recording in recordings if recording.role == role and self.wants(recording)]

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
    margin: float | None = Field(default=None, gt=0)
    """In scale points: a system within this of real speech is as good as it."""


class Settings(Model):
    title: Text = stock("Listening study")
    rehearsal: bool = False
    languages: Annotated[
        tuple[Language, ...], BeforeValidator(lambda v: [v] if isinstance(v, str) else v)
    ] = Field(default=("en",), min_length=1, max_length=50)
    audio: Audio = Audio()
    wording: Wording = Wording()
    screening: Screening = Screening()
    blocks: tuple[Block, ...] = Field(min_length=1, max_length=20)
    questionnaires: tuple[Questionnaire, ...] = Field(default=(), max_length=20)
    exclusions: Exclusions = Exclusions()
    recruitment: Recruitment = Recruitment()
    analysis: Analysis = Analysis()

    @model_validator(mode="after")
    def _worded_in_its_languages(self) -> Self:
        """From the shipped catalogues. Reading a study's folder then applies the study's own."""
        vars(self).update(translated(self, translations_of(self.languages, {})))
        return self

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
