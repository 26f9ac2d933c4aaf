"""Any number of several options."""

from collections.abc import Sequence
from random import Random

from ..columns import joined
from ..recording import Recording
from .base import Reply, chosen
from .choice import Choice


class Checklist(Choice):
    """The page sends the numbers of the ticked options, joined by commas."""

    type: str = "checklist"

    analysis = "text"
    template = "checklist.html"

    def parse(self, value: str, recordings: Sequence[Recording]) -> Reply:
        numbers = sorted({chosen(number, len(self.options)) for number in value.split(",")})
        ticked = tuple(self.values[number - 1] for number in numbers)
        return Reply(response=joined(ticked), responses=ticked)

    def simulate(self, random: Random, recordings: Sequence[Recording]) -> str:
        return ",".join(map(str, random.sample(range(1, len(self.options) + 1), random.randint(1, 2))))
