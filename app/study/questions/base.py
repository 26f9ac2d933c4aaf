"""What every question type provides."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from random import Random
from typing import TYPE_CHECKING, Any, ClassVar, Literal, NamedTuple

from pydantic import model_validator

from ..model import Model, Name
from ..recording import Recording
from ..slots import Presented, SlotRole
from ..wording import Language, Text

if TYPE_CHECKING:
    from pandas import DataFrame

Analysis = Literal["ordinal", "categorical", "numeric", "text"]
About = Literal["recording", "pair", "trial"]


@dataclass(frozen=True)
class Reply:
    """An answer as it is stored. It speaks of recordings and systems, never of places on the screen."""

    rating: int | None = None
    """A point of a scale, counting from 1."""
    response: str | None = None
    number: float | None = None
    responses: tuple[str, ...] = ()
    """Of a question that takes several answers."""


class ExportedColumn(NamedTuple):
    """A column that a question type adds to the export."""

    description: str
    """For the codebook."""
    numeric: bool = True


class Counting(NamedTuple):
    """How the dashboard sums up a question's answers."""

    values: Mapping[int, float]
    """What each `point` is worth, lowest first."""
    mean: str = "Mean"
    """The heading over their mean."""
    order: str = "Lowest to highest"
    """The heading over their counts."""


RIGHT_OR_WRONG = Counting({0: 0, 1: 1}, "Share right", "Wrong, right")


class Question(Model):
    type: str
    name: Name
    prompt: Text
    about: About = "trial"
    """Asked once for each recording, once for two recordings together, or once whatever the trial holds."""
    required: bool = True

    analysis: ClassVar[Analysis]
    template: ClassVar[str]
    """The file's name in `templates/listener/questions/`."""
    needs_audio: ClassVar[bool] = True
    needs_roles: ClassVar[tuple[SlotRole, ...]] = ()
    """The page must hold a sound with each of these roles."""
    fresh_sentences: ClassVar[bool] = False
    """Whether having heard the sentence before would spoil the answer."""
    instructions: ClassVar[Text | None] = None
    """For a block that gives none of its own."""
    columns: ClassVar[Mapping[str, ExportedColumn]] = {}
    """Those that `exported` sets besides response, options, expected, correct, score and value."""

    @model_validator(mode="before")
    @classmethod
    def _named_after_its_type(cls, value: Any) -> Any:
        if isinstance(value, dict):
            return {"name": value.get("type", cls.model_fields["type"].default), **value}
        return value

    @property
    def seconds_to_answer(self) -> float:
        return 3 if self.analysis in ("ordinal", "categorical") else 10

    def parse(self, value: str, recordings: Sequence[Presented]) -> Reply:
        """What to store for a form value about these recordings. Raises ValueError for an impossible one."""
        raise NotImplementedError

    def simulate(self, random: Random, recordings: Sequence[Presented]) -> str:
        """A form value that a listener might send."""
        raise NotImplementedError

    def judge(self, impressions: Sequence[float], recordings: Sequence[Presented], random: Random) -> str:
        """The form value of a simulated listener who has these impressions of the recordings.

        Real speech makes an impression of about 0, and a poor system one of about −2.5.
        """
        return self.simulate(random, recordings)

    def scale(self, language: Language) -> list[str]:
        """The possible answers in order, for the codebook."""
        return []

    def scale_values(self) -> tuple[float, ...]:
        """The number that each answer of an ordinal `scale` stands for."""
        return ()

    def is_sided(self) -> bool:
        """Whether, asked of a pair, its answer follows the side of the page and not the recordings."""
        return False

    def counting(self) -> Counting | None:
        """None if the dashboard does not count its answers."""
        return None

    def point(self, reply: Reply) -> int | None:
        """The whole number under which the dashboard counts this answer, if it counts it."""
        return reply.rating if reply.number is None or self.counting() is None else round(reply.number)

    def in_words(self, reply: Reply, language: Language) -> str:
        """For the dashboard's list of one listener's answers."""
        if reply.response is None and reply.number is not None:
            return f"{reply.number:g}"
        return reply.response or "; ".join(reply.responses) or str(reply.rating)

    def option_named(self, answer: str) -> int | None:
        """The number of the option that a gold item's `answer` names."""
        return None

    def passes(self, reply: Reply, right_option: int) -> bool:
        """Whether this is an acceptable answer to a gold item."""
        raise NotImplementedError

    def exported(self, answers: "DataFrame", language: Language) -> dict[str, Any]:
        """Columns to set on this question's rows of the export.

        The rows carry the stimulus table's columns, and the fields of each `Reply`, with `responses` as JSON.
        """
        return {}

    def problems(self, recordings: Sequence[Recording]) -> list[str]:
        """Why the question cannot be asked about these recordings."""
        return []


def chosen(value: str, count: int) -> int:
    """The number, from 1, of the ticked one among `count` radio buttons."""
    if value not in map(str, range(1, count + 1)):
        raise ValueError(f"expected a number from 1 to {count}")
    return int(value)


def compared(recordings: Sequence[Presented]) -> list[int]:
    """The places of the two sounds that a page compares, in the order shown."""
    return [place for place, each in enumerate(recordings) if each.slot.role in ("test", "baseline")]


def nearest_point(position: float, points: int) -> int:
    """The point, from 1, at this position between a scale's low end (0) and its high end (1)."""
    return 1 + round(min(1, max(0, position)) * (points - 1))
