"""What a simulated listener answers."""

from functools import cached_property
from random import Random
from typing import Literal

import pandas as pd

from ...analysis.simulation import SimulatedQuestion
from ...stimuli.manifest import ORIGINAL
from ..study.design import Design
from ..study.questions.scale import Scale
from ..study.screening import Criterion
from ..study.steps import HEARD, SAME_ANCHOR, Field, Step, fields
from ..web.listener.protocol import FilledStep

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


class Opinions:
    """The ratings that each simulated listener would give, drawn once for every stimulus."""

    def __init__(self, design: Design, seed: int) -> None:
        self.design = design
        self._seed = seed

    @cached_property
    def _questions(self) -> dict[str, tuple[list[str], SimulatedQuestion]]:
        questions = {}
        for block in self.design.settings.blocks:
            stimuli = self.design.stimuli[block.name]
            recordings = [
                self.design.recordings[id] for id in dict.fromkeys(id for s in stimuli for id in s.recordings)
            ]
            for question in block.questions:
                if isinstance(question, Scale):
                    rated = pd.DataFrame(map(vars, recordings if question.about == "recording" else stimuli))
                    questions[question.name] = list(rated["id"]), self._model(question, rated)
        return questions

    def _model(self, question: Scale, rated: pd.DataFrame) -> SimulatedQuestion:
        """In a sweep of α, each system is one strength, and ratings follow that."""
        alphas = {id: recording.value("alpha") for id, recording in self.design.recordings.items()}
        alpha = pd.to_numeric(rated["id"].map(alphas), errors="coerce")
        if alpha.notna().any():
            rated = rated.assign(system=rated["system"].where(rated["system"] == ORIGINAL, ""))
        shift = alpha.fillna(0) * (4 if question.type == "accent_strength" else -1)
        return SimulatedQuestion(
            rated, name=question.name, points=len(question.labels), seed=self._seed, shift=shift
        )

    def of(self, listener: int) -> dict[tuple[str, str], int]:
        """By question, and recording or stimulus."""
        return {
            (name, id): rating
            for name, (ids, model) in self._questions.items()
            for id, rating in zip(ids, model.ratings(listener).tolist(), strict=True)
        }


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

    @cached_property
    def _ratings(self) -> dict[tuple[str, str], int]:
        return self._opinions.of(self._number)

    def stays(self, trial: int, trials: int) -> bool:
        """Whether they go on to this one of their trials, which number 0 until the screening is passed."""
        return self._leaves_after is None or not trials or trial <= self._leaves_after * trials

    def answer(self, step: Step) -> FilledStep:
        heard_ms = round(1000 * self._design.seconds(step.recordings)) // (
            4 if self.habit == "hurried" else 1
        )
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
        if isinstance(question, Scale) and (step.kind in HEARD or step.kind == "attention"):
            if habit == "careless":
                return str((len(question.labels) + 1) // 2)
            if step.kind == "anchor" and question.about == "pair":
                return str(len(question.labels) if step.stimulus == SAME_ANCHOR else 1)
            rated = step.stimulus if field.slot is None else step.recordings[field.slot]
            if rating := step.expected or self._ratings.get((question.name, rated or "")):
                return str(rating)
        random = Random(f"{self._person} {question.name}") if step.kind == "about" else self._random
        return question.simulate(random, field.about(self._design.presented(step.slots)))
