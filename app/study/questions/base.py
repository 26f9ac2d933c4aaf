"""What every question type provides."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from pydantic import model_validator

from ..model import Model, Name
from ..recording import Recording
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
    fresh_sentences: ClassVar[bool] = False
    """Whether having heard the sentence before would spoil the answer."""

    @model_validator(mode="before")
    @classmethod
    def _named_after_its_type(cls, value: Any) -> Any:
        if isinstance(value, dict):
            return {"name": value.get("type", cls.model_fields["type"].default), **value}
        return value

    def parse(self, value: str, recordings: Sequence[Recording]) -> Reply:
        """What to store for a form value about these recordings. Raises ValueError for an impossible one."""
        raise NotImplementedError

    def simulate(self, random: Random, recordings: Sequence[Recording]) -> str:
        """A form value that a listener might send."""
        raise NotImplementedError

    def scale(self, language: Language) -> list[str]:
        """The possible answers in order, for the codebook."""
        return []

    def point(self, reply: Reply) -> int | None:
        """The whole number under which the dashboard counts this answer, if it counts it."""
        return reply.rating

    def in_words(self, reply: Reply, language: Language) -> str:
        """For the dashboard's list of one listener's answers."""
        if self.analysis == "ordinal" and reply.rating:
            return f"{reply.rating}, {self.scale(language)[reply.rating - 1]}"
        if reply.response is None and reply.number is not None:
            return f"{reply.number:g}"
        return reply.response or "; ".join(reply.responses)

    def exported(self, answers: "DataFrame", language: Language) -> dict[str, Any]:
        """Columns to set on this question's rows of the export, which carry the stimulus table's columns."""
        return {}

    def problems(self, recordings: Sequence[Recording]) -> list[str]:
        """Why the question cannot be asked about these recordings."""
        return []


def chosen(value: str, count: int) -> int:
    """The number, from 1, of the ticked one among `count` radio buttons."""
    if value not in map(str, range(1, count + 1)):
        raise ValueError(f"expected a number from 1 to {count}")
    return int(value)
