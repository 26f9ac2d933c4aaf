"""Which of two recordings X belongs with. The answer is the chosen recording's system."""

from collections.abc import Sequence
from random import Random
from typing import TYPE_CHECKING, Any

from ..slots import Presented
from ..wording import Language, Text, stock
from .base import RIGHT_OR_WRONG, About, Counting, Question, Reply, chosen, compared

if TYPE_CHECKING:
    from pandas import DataFrame


def _place_of_x(recordings: Sequence[Presented]) -> int:
    return [recording.slot.role for recording in recordings].index("x")


class AbxChoice(Question):
    """The stored number is 1 for the right answer and 0 for the wrong one."""

    type: str = "abx"
    about: About = "pair"
    prompt: Text = stock("Which recording does X sound more like?")

    analysis = "categorical"
    template = "abx.html"
    needs_roles = ("x",)
    instructions = stock(
        "Each page has three recordings. A and B were made in different ways, and X was made in the same "
        "way as one of them. Play all three, then say which of the two X sounds more like. If you cannot "
        "tell, guess."
    )

    def parse(self, value: str, recordings: Sequence[Presented]) -> Reply:
        system = recordings[compared(recordings)[chosen(value, 2) - 1]].system
        return Reply(response=system, number=int(system == recordings[_place_of_x(recordings)].system))

    def simulate(self, random: Random, recordings: Sequence[Presented]) -> str:
        return str(random.randint(1, 2))

    def judge(self, impressions: Sequence[float], recordings: Sequence[Presented], random: Random) -> str:
        x = impressions[_place_of_x(recordings)]
        first, second = (abs(impressions[place] - x) for place in compared(recordings))
        return "1" if first < second else "2"

    def counting(self) -> Counting:
        return RIGHT_OR_WRONG

    def exported(self, answers: "DataFrame", language: Language) -> dict[str, Any]:
        right, tested = answers["number"] == 1, answers["tested_system"]
        was_tested = right == (answers["response"] == tested)
        expected = tested.where(was_tested, answers["baseline_system"])
        return {"options": answers["systems"], "expected": expected, "correct": right}
