"""Which of two recordings a listener prefers. The answer is the preferred recording's system."""

from collections.abc import Sequence
from random import Random
from typing import TYPE_CHECKING, Any, ClassVar

from ..slots import Presented
from ..wording import Language, Text, stock
from .base import About, Counting, ExportedColumn, Question, Reply, chosen, compared

if TYPE_CHECKING:
    from pandas import DataFrame

_NO_PREFERENCE = 3
"""The option after the two recordings."""
_TOO_CLOSE_TO_TELL = 0.4


class Preference(Question):
    """The stored number is 1 for the tested system, −1 for the baseline and 0 for neither."""

    type: str = "preference"
    about: About = "pair"
    prompt: Text = stock("Which recording do you prefer?")
    ties: bool = False
    """Whether “No preference” is offered."""

    analysis = "categorical"
    template = "preference.html"
    needs_roles = ("baseline",)
    columns: ClassVar = {"tie": ExportedColumn("1 for “no preference”, and 0 where a system was preferred.")}

    def parse(self, value: str, recordings: Sequence[Presented]) -> Reply:
        option = chosen(value, _NO_PREFERENCE if self.ties else 2)
        if option == _NO_PREFERENCE:
            return Reply(number=0)
        pair = [recordings[place] for place in compared(recordings)]
        preferred = pair[option - 1]
        if all(each.slot.role == "test" for each in pair):  # Planned before slots had roles.
            return Reply(response=preferred.system)
        return Reply(response=preferred.system, number=1 if preferred.slot.role == "test" else -1)

    def simulate(self, random: Random, recordings: Sequence[Presented]) -> str:
        return str(random.randint(1, 2))

    def judge(self, impressions: Sequence[float], recordings: Sequence[Presented], random: Random) -> str:
        first, second = (impressions[place] for place in compared(recordings))
        if self.ties and abs(first - second) < _TOO_CLOSE_TO_TELL:
            return str(_NO_PREFERENCE)
        return "1" if first > second else "2"

    def counting(self) -> Counting:
        share = "Share for the first system named"
        if self.ties:
            return Counting({-1: 0, 0: 0.5, 1: 1}, f"{share}, ties split", "Second, neither, first")
        return Counting({-1: 0, 1: 1}, share, "Second, first")

    def in_words(self, reply: Reply, language: Language) -> str:
        return reply.response or "no preference"

    def exported(self, answers: "DataFrame", language: Language) -> dict[str, Any]:
        return {"options": answers["systems"], "tie": answers["number"] == 0}
