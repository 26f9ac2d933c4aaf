"""A rating on any labelled scale."""

from collections.abc import Sequence
from itertools import pairwise
from random import Random
from typing import TYPE_CHECKING, Annotated, Any, Self

from pydantic import Field, model_validator

from ..numerals import own_values
from ..sides import speaks_of_sides
from ..slots import Presented
from ..wording import Language, Text
from .base import Counting, Question, Reply, chosen, nearest_point

if TYPE_CHECKING:
    from pandas import DataFrame

Labels = Annotated[tuple[Text, ...], Field(min_length=2, max_length=11)]
_POINTS_FOR_LEEWAY = 5
"""On a scale this long, a gold item passes within one point of its answer (ITU-T P.808)."""


class Scale(Question):
    type: str = "scale"
    labels: Labels
    """Lowest first. Ratings count from 1."""
    values: tuple[Annotated[float, Field(ge=-1e6, le=1e6)], ...] | None = None
    """One rising number for each label."""
    follows_side: bool | None = None
    """Whether it compares one recording of a pair with the other. By default the wording decides."""

    analysis = "ordinal"
    template = "scale.html"
    needs_audio = False

    @model_validator(mode="after")
    def _values_fit_the_labels(self) -> Self:
        if self.values is not None and len(self.values) != len(self.labels):
            raise ValueError(f"`values` needs one number for each of the {len(self.labels)} labels")
        if any(lower >= higher for lower, higher in pairwise(self.values or ())):
            raise ValueError("`values` must rise, as the labels stand lowest first")
        return self

    def parse(self, value: str, recordings: Sequence[Presented]) -> Reply:
        return Reply(rating=chosen(value, len(self.labels)))

    def simulate(self, random: Random, recordings: Sequence[Presented]) -> str:
        return str(random.randint(1, len(self.labels)))

    def judge(self, impressions: Sequence[float], recordings: Sequence[Presented], random: Random) -> str:
        return str(nearest_point(0.9 + min(impressions) / 4, len(self.labels)))

    def scale(self, language: Language) -> list[str]:
        return [label[language] for label in self.labels]

    def scale_values(self) -> tuple[float, ...]:
        return self.values or own_values(self.scale("en")) or tuple(range(1, len(self.labels) + 1))

    def is_sided(self) -> bool:
        if self.follows_side is not None or self.type != "scale":
            return bool(self.follows_side)
        worded = any(
            speaks_of_sides(self.prompt[language], self.scale(language)) for language in self.prompt.languages
        )
        return worded or self.scale_values()[0] < 0

    def counting(self) -> Counting:
        return Counting(dict(enumerate(self.scale_values(), start=1)))

    def in_words(self, reply: Reply, language: Language) -> str:
        assert reply.rating
        return f"{self.scale_values()[reply.rating - 1]:g}, {self.labels[reply.rating - 1][language]}"

    def option_named(self, answer: str) -> int | None:
        try:
            return self.scale_values().index(float(answer.replace("−", "-"))) + 1
        except ValueError:
            return None

    def passes(self, reply: Reply, right_option: int) -> bool:
        leeway = 1 if len(self.labels) >= _POINTS_FOR_LEEWAY else 0
        return reply.rating is not None and abs(reply.rating - right_option) <= leeway

    def exported(self, answers: "DataFrame", language: Language) -> dict[str, Any]:
        return {
            "response": answers["rating"].map(dict(enumerate(self.scale(language), start=1))),
            "value": answers["rating"].map(self.counting().values),
        }
