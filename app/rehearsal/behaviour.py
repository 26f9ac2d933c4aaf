"""What a simulated listener answers."""

from random import Random
from typing import Literal

from ..study.questions.base import Question
from ..study.questions.scale import Scale
from ..study.runs.steps import SAME_ANCHOR, TRIALS, Field, Step, fields, least_seconds
from ..study.screening import Criterion
from ..web.listener.protocol import FilledStep
from .opinions import Opinions

Habit = Literal[
    "careful", "ineligible", "no_headphones", "loudspeakers",
    "leaves", "returns", "retries", "careless", "hurried",
]  # fmt: skip
HABITS: tuple[Habit, ...] = (
    *("careful", "leaves", "careful", "no_headphones", "careful", "returns", "careful", "loudspeakers"),
    *("careful", "no_headphones", "careful", "leaves", "careful", "careless", "careful", "hurried"),
    *("careful", "ineligible", "retries", "careful"),
)
"""Taken in turn. About half are retained, as in the paper. One who `returns` or `retries` is
the listener before them, starting again at the same browser after finishing or after being screened out."""


class Behaviour:
    def __init__(self, opinions: Opinions, habit: Habit, number: int, person: str) -> None:
        """Two listeners who are the same `person` give the same demographics."""
        self.habit = habit
        self._design = opinions.design
        self._opinions = opinions
        self._number = number
        self._person = person
        self._random = Random(f"{person} {number}")
        self._leaves_after = self._random.random() * 0.9 if habit == "leaves" else None
        """The share of the trials that they answer."""

    def stays(self, trial: int, trials: int) -> bool:
        """Whether they go on to this one of their trials, which number 0 until the screening is passed."""
        return self._leaves_after is None or not trials or trial <= self._leaves_after * trials

    def answer(self, step: Step) -> FilledStep:
        heard_ms = round(1000 * self._design.seconds(step.recordings))
        if self.habit == "hurried":
            heard_ms = round(1000 * least_seconds(self._design, step)) // 4
        return FilledStep(
            values={field.name: self._value(step, field) for field in fields(self._design, step)},
            plays=[1] * len(step.recordings),
            listened_ms=heard_ms,
            elapsed_ms=heard_ms + self._random.randint(1500, 6000),
        )

    def _value(self, step: Step, field: Field) -> str:
        question, habit = field.question, self.habit
        if isinstance(question, Criterion):
            fails = habit == ("ineligible" if step.kind == "eligibility" else "no_headphones")
            fitting = (n for n, value in enumerate(question.values, 1) if (value in question.accept) != fails)
            return str(next(fitting, 1))
        if step.kind == "headphone_test" and habit != "loudspeakers":
            return str(step.expected)
        recordings = field.about(self._design.presented(step.slots))
        if step.kind not in TRIALS:
            random = Random(f"{self._person} {question.name}") if step.kind == "about" else self._random
            return question.simulate(random, recordings)
        if habit == "careless":
            if isinstance(question, Scale):
                return str((len(question.labels) + 1) // 2)
            return question.simulate(self._random, recordings)
        if step.kind == "attention" or (step.expected and question is self._first_question(step)):
            return str(step.expected)
        if step.kind == "anchor" and isinstance(question, Scale) and question.type == "similarity":
            return str(len(question.labels) if step.stimulus == SAME_ANCHOR else 1)
        rated = step.stimulus if field.slot is None else recordings[0].id
        if rating := self._opinions.rating(self._number, question.name, rated or ""):
            return str(rating)
        impressions = self._opinions.impressions(self._number, recordings, self._random)
        return question.judge(impressions, recordings, self._random)

    def _first_question(self, step: Step) -> Question:
        """The one whose answer a gold item has."""
        return self._design.blocks[step.part].questions[0]
