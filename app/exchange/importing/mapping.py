"""The mapping file: what the columns and values of an export mean."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from ...study.exclusions import Exclusions
from ...study.model import Model, Name
from ...study.numerals import own_values
from ..formats import cells
from ..formats.spelling import plain

LABELS = ("stimulus", "speaker", "speaker_set", "system", "source", "recording", "item")
"""What an answer is about."""
SYSTEM_FIELDS = ("tested_system", "baseline_system", "first_system", "second_system")
"""The two systems that a trial compares: by their roles, or in the order in which they were shown."""
FIELDS = (*LABELS, *SYSTEM_FIELDS, "kind", "position", "expected", "confidence")
TYPE_ANALYSES = {
    "number": "numeric",
    "text": "text",
    "comparison": "ordinal",
    "mushra": "numeric",
    **dict.fromkeys(("preference", "abx", "same_different", "real_fake"), "categorical"),
}


def value_key(text: str) -> str:
    """What two spellings of a value share: 4.0 is 4, and YES is Yes."""
    number = cells.number(text)
    return (number is not None and cells.as_text(number)) or plain(text)


def _rises(numbers: Sequence[float]) -> bool:
    return all(low < high for low, high in pairwise(numbers))


def _as_list(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


def _own_labels(value: Any) -> Any:
    if not isinstance(value, list):
        return value
    if not all(isinstance(item, str) for item in value) or len(set(value)) < len(value):
        raise ValueError("list each value once, in quotes if it holds a colon or a comma")
    return {item: item for item in value}


Values = Annotated[tuple[str, ...], BeforeValidator(_as_list)]
Codes = Annotated[dict[str, str], BeforeValidator(_own_labels)]
"""The label of each value in the export, in order. Values that share a label are one point."""


class Selector(Model):
    """Some cells of the export. Every text here may be a pattern."""

    column: str
    heading: str | None = None
    where: dict[str, str] = Field(default_factory=dict)

    @model_validator(mode="before")
    @classmethod
    def _from_a_column_name(cls, value: Any) -> Any:
        return {"column": value} if isinstance(value, str) else value


class CellCondition(Selector):
    accept: Values = Field(min_length=1)


class Demographic(Selector):
    labels: Codes | None = None


class Tone(Selector):
    expected: str


class HeadphoneTest(Model):
    answers: tuple[Tone, ...] = Field(min_length=1)
    needed: int = Field(ge=1)


class AnswerCells(Selector):
    """In each of `FIELDS`, a name in braces stands for that part of a pattern, or that column's cell."""

    question: str
    scale: Codes | None = None
    stimulus: str | None = None
    speaker: str | None = None
    speaker_set: str | None = None
    system: str | None = None
    source: str | None = None
    recording: str | None = None
    item: str | None = None
    kind: str | None = None
    position: str | None = None
    expected: str | None = None
    tested_system: str | None = None
    baseline_system: str | None = None
    first_system: str | None = None
    second_system: str | None = None
    confidence: str | None = None


class MappedQuestion(Model):
    scale: Codes | None = None
    options: Codes | None = None
    type: (
        Literal["number", "text", "comparison", "mushra", "preference", "abx", "same_different", "real_fake"]
        | None
    ) = None
    values: tuple[float, ...] | None = None
    baseline: str | None = None
    hidden_reference: str | None = None
    low_anchor: str | None = None
    mid_anchor: str | None = None
    unordered: Codes | None = None
    wording: str = ""

    @model_validator(mode="after")
    def _has_one_form(self) -> Self:
        if self.unordered is not None:
            raise ValueError(
                "put the values under `unordered` in order, lowest first, add any that nobody chose, and "
                "rename the key to `scale`; or to `options` if they have no order"
            )
        if self.type == "comparison" and (self.options or not self.scale):
            raise ValueError("a comparison needs its scale, from much worse to much better, and no options")
        if self.type != "comparison" and not self._has_one_kind_of_answer():
            raise ValueError("give exactly one of scale, options and type")
        if self.type != "mushra" and (self.hidden_reference or self.low_anchor or self.mid_anchor):
            raise ValueError("a hidden reference and anchors go with `type: mushra`")
        if self.values and not (self.scale and len(self.values) == len(self.labels) and _rises(self.values)):
            raise ValueError("`values` needs a number for each point of the scale, each above the one before")
        codes = self.scale or self.options or {}
        if len(set(map(value_key, codes))) < len(codes):
            raise ValueError("two of the values differ only in spelling; list each once")
        if self.scale and len(self.labels) < 2:
            raise ValueError("a scale needs two points or more; list those that nobody chose too")
        return self

    def _has_one_kind_of_answer(self) -> bool:
        if self.type is None:
            return bool(self.scale) != bool(self.options)
        return not self.scale and (self.analysis == "categorical" or not self.options)

    @property
    def analysis(self) -> str:
        if self.type:
            return TYPE_ANALYSES[self.type]
        return "ordinal" if self.scale else "categorical"

    @property
    def scale_values(self) -> tuple[float, ...]:
        """The number that each point stands for. Empty where the points simply count from 1."""
        if self.values or not self.scale:
            return self.values or ()
        for texts in (self.labels, tuple(self.scale)):
            if len(texts) == len(self.labels) and (numbers := own_values(texts)):
                return numbers
            if len(texts) == len(self.labels) and (backwards := own_values(texts[::-1])):
                return tuple(0 - number for number in reversed(backwards))  # Coded from +3 down to −3.
        if self.type == "comparison":
            return tuple(point - (len(self.labels) - 1) / 2 for point in range(len(self.labels)))
        return ()

    @property
    def points(self) -> tuple[float, ...]:
        return self.scale_values or tuple(map(float, range(1, len(self.labels) + 1)))

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys((self.scale or self.options or {}).values()))


class ImportMapping(Model):
    listener: str | None = None
    response_id: str | None = None
    recruiter_id: Selector | None = None
    started: Selector | None = None
    statuses: Values | None = None
    missing: Values = ("-99",)

    finished: CellCondition | None = None
    answers_expected: int | None = Field(None, ge=1, le=1_000_000)
    eligibility: tuple[CellCondition, ...] = ()
    headphones: CellCondition | None = None
    headphone_test: HeadphoneTest | None = None
    exclusions: Exclusions = Exclusions.model_validate({})
    by_hand: Values = ()
    demographics: dict[Name, Demographic] = Field(default_factory=dict)

    questions: dict[Name, MappedQuestion] = Field(min_length=1)
    answers: tuple[AnswerCells, ...] = Field(min_length=1)
    stimulus_pattern: str | None = None
    stimulus_table: str | None = None
    original: Values = ()
    keep: Values = ()
    rehearsal: bool = False

    @model_validator(mode="after")
    def _answers_fit_their_questions(self) -> Self:
        problems = []
        for number, answer in enumerate(self.answers, start=1):
            question = self.questions.get(answer.question)
            if question is None:
                problems.append(
                    f"answers[{number}]: {answer.question} is not under `questions`. Add it there."
                )
            elif answer.scale and not (question.scale and len(answer.scale) == len(question.labels)):
                problems.append(
                    f"answers[{number}]: its scale needs one value for each of the question's points."
                )
        if problems:
            raise ValueError("\n".join(problems))
        return self
