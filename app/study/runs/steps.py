"""A listener's run is a numbered list of steps. This says what each one plays and asks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from ..design import Design
from ..questions.base import Question, Reply
from ..questions.choice import Choice, Option
from ..questions.scale import Scale
from ..screening import spoken_language
from ..settings import Settings
from ..slots import Presented, Slot
from ..wording import Text, stock, translated

Kind = Literal[
    "eligibility", "about", "headphones", "volume", "headphone_intro", "headphone_test",
    "questionnaire", "instructions", "practice", "test", "anchor", "gold", "attention", "break",
]  # fmt: skip
HEARD = ("practice", "test", "anchor", "gold")
"""The kinds that present recordings and ask their block's questions."""
TRIALS = (*HEARD, "attention")
COUNTED = ("test", "anchor", "gold", "attention")
"""The kinds that count towards progress."""
SAME_ANCHOR = "same recording"
DIFFERENT_ANCHOR = "different speakers"

_INTERVALS = (
    Option(value="1", label=stock("The first")),
    Option(value="2", label=stock("The second")),
    Option(value="3", label=stock("The third")),
)
_HEADPHONE_QUESTIONS = {
    "huggins": Choice(name="interval", prompt=stock("Which noise hides a tone?"), options=_INTERVALS),
    "antiphase": Choice(name="interval", prompt=stock("Which tone is the quietest?"), options=_INTERVALS),
}
_INSTRUCTED = stock("This question checks that you are paying attention. Please choose “{label}”.")


class Step(NamedTuple):
    kind: Kind
    part: str = ""
    """Which block, headphone test or questionnaire (by its index) the step belongs to."""
    stimulus: str | None = None
    slots: tuple[Slot, ...] = ()
    """In the order shown and first heard."""
    expected: int | None = None
    """The right option of a headphone question, gold item or attention check. It never leaves the server."""
    attempt: int = 1
    seed: int | None = None
    """Of the step's synthesised sound, if it has one."""

    @property
    def recordings(self) -> tuple[str, ...]:
        return tuple(slot.recording for slot in self.slots)


@dataclass(frozen=True)
class Field:
    """One input of a form: a question, about the recording in `slot` or else about the whole step."""

    question: Question
    slot: int | None = None
    labels: tuple[str, ...] = ()
    """Of the sounds that the page asks about, for a question that offers a choice among them."""

    @property
    def name(self) -> str:
        return self.question.name if self.slot is None else f"{self.question.name}.{self.slot}"

    def about(self, shown: Sequence[Presented]) -> Sequence[Presented]:
        return shown if self.slot is None else [shown[self.slot]]


def least_seconds(design: Design, step: Step) -> float:
    """The listening without which the page does not let a listener go on."""
    if step.kind not in HEARD:
        return 0.0
    durations = [design.recordings[slot.recording].seconds for slot in step.slots]
    return design.blocks[step.part].presentation.least_seconds(durations)


def attention_labels(design: Design, block: str) -> tuple[Text, ...]:
    """An attention check borrows a scale of its block, so that it looks like the questions around it."""
    scales = [question.labels for question in design.blocks[block].questions if isinstance(question, Scale)]
    return scales[-1] if scales else tuple(Text({"en": str(number)}) for number in range(1, 6))


def as_asked(question: Question, settings: Settings) -> Question:
    """With `{language}` filled in, if it is one of the criteria of eligibility."""
    if question not in settings.screening.eligibility:
        return question
    language = settings.screening.language or spoken_language(settings.languages)
    return question.model_copy(update={"prompt": question.prompt.naming(language=language)})


def _questions(design: Design, step: Step) -> Sequence[Question]:
    settings, screening = design.settings, design.settings.screening
    match step.kind:
        case "practice" | "test" | "anchor" | "gold":
            return design.blocks[step.part].questions
        case "eligibility":
            return [as_asked(criterion, settings) for criterion in screening.eligibility]
        case "about":
            return screening.demographics
        case "headphones" if screening.headphones:
            return [screening.headphones]
        case "headphone_test":
            return [translated(_HEADPHONE_QUESTIONS[step.part], design.translations)]
        case "questionnaire":
            return settings.questionnaires[int(step.part)].questions
        case "attention" if step.expected:
            labels = attention_labels(design, step.part)
            prompt = _INSTRUCTED.translated(design.translations).naming(label=labels[step.expected - 1])
            return [Scale(name="attention", prompt=prompt, labels=labels)]
    return ()


def fields(design: Design, step: Step) -> list[Field]:
    """The step's inputs: those about each recording in turn, then those about the whole."""
    questions = _questions(design, step)
    if step.kind not in HEARD:
        return [Field(question) for question in questions]
    is_rated = design.blocks[step.part].presentation.is_rated
    labels = {number: slot.label for number, slot in enumerate(step.slots) if is_rated(slot)}
    each = [Field(q, number) for number in labels for q in questions if q.about == "recording"]
    return each + [Field(q, None, tuple(labels.values())) for q in questions if q.about != "recording"]


def read_form(design: Design, step: Step, values: Mapping[str, str]) -> list[tuple[Field, Reply]]:
    """The answers in a submitted form. Raises ValueError for one that is missing or impossible."""
    asked = fields(design, step)
    if unknown := values.keys() - {field.name for field in asked}:
        raise ValueError(f"{min(unknown)} is not a question of this step")
    shown = design.presented(step.slots)
    replies = []
    for field in asked:
        value = values.get(field.name, "")
        if value.strip():
            replies.append((field, field.question.parse(value, field.about(shown))))
        elif field.question.required:
            raise ValueError(f"{field.name} is not answered")
    return replies
