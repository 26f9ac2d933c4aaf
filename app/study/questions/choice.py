"""One of several unordered options."""

from collections.abc import Sequence
from random import Random
from typing import Annotated, ClassVar, Self

from pydantic import Field, model_validator

from ..model import Model
from ..recording import Recording
from ..sides import speaks_of_sides
from ..wording import Language, Text, stock
from .base import Analysis, Question, Reply, chosen


class Option(Model):
    """`value` goes into the export and `label` on the page. A plain string is both."""

    value: str = Field(min_length=1)
    label: Text

    @model_validator(mode="before")
    @classmethod
    def _its_own_label(cls, given: object) -> object:
        return {"value": given, "label": given} if isinstance(given, str | int | float) else given


Options = Annotated[tuple[Option, ...], Field(min_length=2, max_length=50)]


class Choice(Question):
    type: str = "choice"
    options: Options = (Option(value="yes", label=stock("Yes")), Option(value="no", label=stock("No")))
    follows_side: bool | None = None
    """Whether its options are the sides of a pair. By default the wording decides."""

    analysis: ClassVar[Analysis] = "categorical"
    template = "choice.html"
    needs_audio = False

    @model_validator(mode="after")
    def _options_differ(self) -> Self:
        if len({option.value.casefold() for option in self.options}) < len(self.options):
            raise ValueError("two options have the same value")
        return self

    @property
    def values(self) -> list[str]:
        return [option.value for option in self.options]

    def parse(self, value: str, recordings: Sequence[Recording]) -> Reply:
        return Reply(response=self.options[chosen(value, len(self.options)) - 1].value)

    def simulate(self, random: Random, recordings: Sequence[Recording]) -> str:
        return str(random.randint(1, len(self.options)))

    def is_sided(self) -> bool:
        if self.follows_side is not None:
            return self.follows_side
        return any(
            speaks_of_sides(self.prompt[language], [option.label[language] for option in self.options])
            for language in self.prompt.languages
        )

    def option_named(self, answer: str) -> int | None:
        named = (n for n, value in enumerate(self.values, start=1) if value.casefold() == answer.casefold())
        return next(named, None)

    def passes(self, reply: Reply, right_option: int) -> bool:
        return reply.response == self.values[right_option - 1]

    def scale(self, language: Language) -> list[str]:
        return self.values
