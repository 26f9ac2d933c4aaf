"""A score from 0 to 100 for each sound of a MUSHRA page."""

from collections.abc import Sequence
from random import Random
from typing import TYPE_CHECKING, Any

from pydantic import Field

from ..slots import Presented
from ..wording import Language, Text, stock
from .base import About, Counting, Question, Reply
from .quality import CATEGORIES

if TYPE_CHECKING:
    from pandas import DataFrame

TOP_SCORE = 100
_SCORES = {str(score): score for score in range(TOP_SCORE + 1)}
_COUNTING = Counting({score: score for score in _SCORES.values()})


class MushraScore(Question):
    type: str = "mushra"
    about: About = "recording"
    prompt: Text = stock("Rate the overall quality of each sound.")
    labels: tuple[Text, ...] = Field(default=CATEGORIES, min_length=5, max_length=5)
    """Of the scale's five equal bands, lowest first."""

    analysis = "numeric"
    template = "slider.html"
    needs_roles = ("hidden_reference",)
    instructions = stock(
        "Each page has several sounds, each with a slider. Switch between them as often as you like, and "
        "give every one a score from 0 to 100. Where a page has a reference, it shows what 100 sounds "
        "like, and one of the lettered sounds is the reference again."
    )

    def parse(self, value: str, recordings: Sequence[Presented]) -> Reply:
        if value not in _SCORES:
            raise ValueError(f"expected a whole number from 0 to {TOP_SCORE}")
        return Reply(number=_SCORES[value])

    def simulate(self, random: Random, recordings: Sequence[Presented]) -> str:
        return str(random.randint(0, TOP_SCORE))

    def judge(self, impressions: Sequence[float], recordings: Sequence[Presented], random: Random) -> str:
        if recordings[0].slot.role == "hidden_reference":
            return str(random.randint(92, TOP_SCORE))
        return str(min(TOP_SCORE, max(0, round(85 + 18 * impressions[0]))))

    def scale(self, language: Language) -> list[str]:
        return [label[language] for label in self.labels]

    def counting(self) -> Counting:
        return _COUNTING

    def exported(self, answers: "DataFrame", language: Language) -> dict[str, Any]:
        return {"score": answers["number"], "value": answers["number"]}
