"""How the second of two recordings compares with the first (CMOS).

The stored rating faces the tested system: it is flipped when that system was heard first.
"""

from collections.abc import Sequence
from random import Random
from typing import Self

from pydantic import model_validator

from ..slots import Presented
from ..wording import Text, stock
from .base import About, Counting, Reply, chosen, compared, nearest_point
from .scale import Labels, Scale


class ComparisonScale(Scale):
    type: str = "comparison"
    about: About = "pair"
    prompt: Text = stock("How does recording B sound, compared with recording A?")
    labels: Labels = (
        stock("Much worse"),
        stock("Worse"),
        stock("Slightly worse"),
        stock("About the same"),
        stock("Slightly better"),
        stock("Better"),
        stock("Much better"),
    )
    """From the one that most favours the first recording to the one that most favours the second."""

    needs_audio = True
    needs_roles = ("baseline",)
    instructions = stock(
        "Each page has two recordings, A and B. Play both to their end, then say how B sounds compared "
        "with A. There are no right or wrong opinions: go by your own impression."
    )

    @model_validator(mode="after")
    def _can_be_flipped(self) -> Self:
        if self.values and self.values != tuple(-value for value in reversed(self.values)):
            raise ValueError("a comparison's `values` must mirror each other around 0, as −1, 0 and 1 do")
        return self

    def scale_values(self) -> tuple[float, ...]:
        """Whole steps out from the middle. An even number of labels has no 0."""
        steps = len(self.labels) // 2
        has_middle = len(self.labels) % 2 == 1
        return self.values or tuple(value for value in range(-steps, steps + 1) if value or has_middle)

    def is_sided(self) -> bool:
        return False

    def parse(self, value: str, recordings: Sequence[Presented]) -> Reply:
        rating = chosen(value, len(self.labels))
        first, _ = compared(recordings)
        if recordings[first].slot.role == "test":
            rating = len(self.labels) + 1 - rating
        return Reply(rating=rating)

    def judge(self, impressions: Sequence[float], recordings: Sequence[Presented], random: Random) -> str:
        first, second = compared(recordings)
        return str(nearest_point(0.5 + (impressions[second] - impressions[first]) / 7, len(self.labels)))

    def counting(self) -> Counting:
        return super().counting()._replace(mean="Mean, for the first system named")
