"""Yes-or-no judgements with a true answer: same speaker or different, and fake or real."""

import json
from collections.abc import Sequence
from random import Random
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from ..recording import Recording
from ..slots import Presented
from ..wording import Language, StockText, Text, stock
from .base import RIGHT_OR_WRONG, About, Counting, ExportedColumn, Question, Reply, chosen

if TYPE_CHECKING:
    from pandas import DataFrame

_CONFIDENCE = {"not sure": 1, "sure": 2}
_SURE_BEYOND = 0.7
"""How far from their criterion the evidence must be for a simulated listener to be sure."""


class _Judgement(NamedTuple):
    label: StockText
    response: str
    confidence: tuple[str, ...] = ()


class _Detection(Question):
    """The stored number is 1 for the right answer and 0 for the wrong one."""

    confidence: bool = False
    """Whether each answer comes as “sure” and “not sure”."""

    analysis = "categorical"
    template = "detection.html"
    columns: ClassVar = {
        "signal": ExportedColumn("1 where the truth is “same speaker” or “fake”, and 0 otherwise."),
        "said_signal": ExportedColumn("1 where the answer was “same speaker” or “fake”, and 0 otherwise."),
        "confidence": ExportedColumn("2 for sure and 1 for not sure, where that was asked."),
    }
    answers: ClassVar[dict[str, StockText]]
    """The two responses and their labels, in the page's order."""
    signal: ClassVar[str]
    """The response that counts as detecting the signal."""

    def truth(self, recordings: Sequence[Presented]) -> str:
        raise NotImplementedError

    def evidence(
        self, impressions: Sequence[float], recordings: Sequence[Presented], random: Random
    ) -> float:
        """Above 0, a simulated listener gives the first of the two responses."""
        raise NotImplementedError

    @property
    def judgements(self) -> list[_Judgement]:
        if not self.confidence:
            return [_Judgement(label, response) for response, label in self.answers.items()]
        (first, first_label), (second, second_label) = self.answers.items()
        return [
            _Judgement(first_label, first, ("sure",)),
            _Judgement(first_label, first, ("not sure",)),
            _Judgement(second_label, second, ("not sure",)),
            _Judgement(second_label, second, ("sure",)),
        ]

    def parse(self, value: str, recordings: Sequence[Presented]) -> Reply:
        judgements = self.judgements
        _, response, confidence = judgements[chosen(value, len(judgements)) - 1]
        return Reply(response=response, number=int(response == self.truth(recordings)), responses=confidence)

    def simulate(self, random: Random, recordings: Sequence[Presented]) -> str:
        return str(random.randint(1, len(self.judgements)))

    def judge(self, impressions: Sequence[float], recordings: Sequence[Presented], random: Random) -> str:
        evidence = self.evidence(impressions, recordings, random)
        criteria = (_SURE_BEYOND, 0, -_SURE_BEYOND) if self.confidence else (0,)
        return str(1 + sum(evidence < criterion for criterion in criteria))

    def scale(self, language: Language) -> list[str]:
        return list(self.answers)

    def counting(self) -> Counting:
        return RIGHT_OR_WRONG

    def in_words(self, reply: Reply, language: Language) -> str:
        return ", ".join([str(reply.response), *reply.responses])

    def option_named(self, answer: str) -> int | None:
        named = (n for n, each in enumerate(self.judgements, start=1) if each.response == answer.casefold())
        return next(named, None)

    def passes(self, reply: Reply, right_option: int) -> bool:
        return reply.response == self.judgements[right_option - 1].response

    def exported(self, answers: "DataFrame", language: Language) -> dict[str, Any]:
        right, said_signal = answers["number"] == 1, answers["response"] == self.signal
        (noise,) = self.answers.keys() - {self.signal}
        signal = right == said_signal
        return {
            "expected": signal.map({True: self.signal, False: noise}),
            "correct": right,
            "signal": signal,
            "said_signal": said_signal,
            "confidence": answers["responses"].map({json.dumps([k]): n for k, n in _CONFIDENCE.items()}),
        }


class SameDifferent(_Detection):
    type: str = "same_different"
    about: About = "pair"
    prompt: Text = stock("Are these the same speaker, or different speakers?")

    needs_roles = ("reference",)
    answers: ClassVar = {"same": stock("Same speaker"), "different": stock("Different speakers")}
    signal = "same"
    instructions = stock(
        "Each page has two recordings. Play both to their end, then say whether they are the same person's "
        "voice. Judge the voice alone, not the words or the sound quality. If you cannot tell, guess."
    )

    def truth(self, recordings: Sequence[Presented]) -> str:
        return "same" if len({recording.speaker for recording in recordings}) == 1 else "different"

    def evidence(
        self, impressions: Sequence[float], recordings: Sequence[Presented], random: Random
    ) -> float:
        """A poor clone is less like its own speaker, but no more like another."""
        if self.truth(recordings) == "same":
            return 1.4 + 0.6 * sum(impressions)
        return random.gauss(-0.8, 0.7)


class RealFake(_Detection):
    type: str = "real_fake"
    about: About = "recording"
    prompt: Text = stock("Is this a real person, or a voice made by a computer?")

    answers: ClassVar = {"real": stock("A real person"), "fake": stock("Made by a computer")}
    signal = "fake"
    instructions = stock(
        "Some of these recordings are of real people, and some were made by a computer. Play each to its "
        "end, then say which you think it is. If you cannot tell, guess."
    )

    def truth(self, recordings: Sequence[Presented]) -> str:
        return "real" if recordings[0].source == "original" else "fake"

    def evidence(
        self, impressions: Sequence[float], recordings: Sequence[Presented], random: Random
    ) -> float:
        return impressions[0] + 0.7

    def problems(self, recordings: Sequence[Recording]) -> list[str]:
        if len({recording.source for recording in recordings if recording.role == "test"}) == 1:
            return ["it needs both real recordings (of the system `original`) and clones."]
        return []
