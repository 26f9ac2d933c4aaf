"""The standard listening tests as `power` simulates them: their conditions, their scales and their tests."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..inference.model_plan import plan_model
from ..questions import mushra
from ..questions.chance import rates_against
from ..questions.probit import DetectionDesign, ProbitModel
from ..results import Question
from .rated import Rated

FIRST = "system 1"
"""The system, or the pairing, that has the effect."""


@dataclass(frozen=True)
class Task:
    subject: str
    """What is to be found."""
    unit: str
    """Of a difference, as papers give it."""
    difference: float
    """The default."""
    values: tuple[float, ...]
    """What each step of the answer counts as."""
    thresholds: tuple[float, ...]
    """Between the steps, in logits."""
    level: float
    """The mean value of the conditions that have no effect."""
    p_value: Callable[["Task", pd.DataFrame], float]
    """From a study's answers, the p that its report would conclude from."""
    against_even: bool = False
    """Each condition is a pairing, tested against `level`. Otherwise conditions are compared."""
    on_one_page: bool = False
    noise_conditions: Callable[[int], list[str]] | None = None
    """For detection, from the number of systems: those that give the trials without a signal."""

    @property
    def noun(self) -> str:
        return "pairing" if self.against_even else "system"

    def on_scale(self, values: Sequence[float]) -> "Task":
        """The same latent range, cut into the steps of another scale."""
        reach = 2 * self.thresholds[-1] - self.thresholds[-2]
        thresholds = np.linspace(-reach, reach, len(values) + 1)[1:-1]
        level = np.interp(self.level, (self.values[0], self.values[-1]), (values[0], values[-1]))
        return replace(self, values=tuple(values), thresholds=tuple(thresholds.tolist()), level=float(level))

    def with_ties(self) -> "Task":
        """A choice in which about a third of the answers are "no preference"."""
        return replace(self, values=(0, 50, 100), thresholds=(-0.75, 0.75))

    def conditions(self, count: int) -> pd.DataFrame:
        """A row for each, the one with the effect first: its `system`, and for detection its `signal`."""
        systems = pd.DataFrame({"system": [f"system {place + 1}" for place in range(count)], "signal": 1})
        if self.noise_conditions is None:
            return systems
        noise = pd.DataFrame({"system": self.noise_conditions(count), "signal": 0})
        return pd.concat([systems, noise], ignore_index=True)


def _between_systems(task: Task, answers: pd.DataFrame) -> float:
    plan = plan_model(answers, preset=mushra.PRESET if task.on_one_page else None)
    if "system" not in plan.factors:
        return math.nan
    fit = plan.linear_fit("value") if task.on_one_page else plan.ordinal_fit()
    pairs = Rated(answers, Question("planned"), plan, fit).standings.pairs
    first_two = pairs[pairs[["system", "other"]].isin([FIRST, "system 2"]).all(axis=1)]
    return float(first_two["p_holm"].max())


def _against_even(task: Task, answers: pd.DataFrame) -> float:
    pairings = {str(name): rows for name, rows in answers.assign(success=answers["value"]).groupby("system")}
    tests = rates_against(task.level, pairings, (min(task.values), max(task.values))).rows
    return float(tests.loc[tests["group"] == FIRST, "p_holm"].max())


def _against_guessing(task: Task, answers: pd.DataFrame) -> float:
    condition = answers["system"] + ", " + answers["signal"].astype(str)
    trials = answers.assign(said_signal=answers["value"], condition=condition)
    return float(ProbitModel.of(trials, DetectionDesign.of(trials)).table()["p_holm"].get(FIRST, math.nan))


RATING = Task(
    "the difference between two systems' means",
    "points",
    0.3,
    values=(1, 2, 3, 4, 5),
    thresholds=(-3.0, -1.0, 1.0, 3.0),
    level=3.5,
    p_value=_between_systems,
)
ABX = Task(
    "one pairing's share correct above a half",
    "percentage points",
    10,
    values=(0, 100),
    thresholds=(0,),
    level=50,
    p_value=_against_even,
    against_even=True,
)
REAL_FAKE = Task(
    "one system's d′ against zero",
    "SDs",
    0.5,
    values=(0, 1),
    thresholds=(0,),
    level=0.4,
    p_value=_against_guessing,
    noise_conditions=lambda count: ["original"],
)
TASKS = {
    "comparison": Task(
        "one pairing's score against zero",
        "points",
        0.3,
        values=(-3, -2, -1, 0, 1, 2, 3),
        thresholds=(-4.0, -2.4, -0.8, 0.8, 2.4, 4.0),
        level=0,
        p_value=_against_even,
        against_even=True,
    ),
    "preference": replace(ABX, subject="one system's share of choices above a half"),
    "abx": ABX,
    "same_different": replace(
        REAL_FAKE, noise_conditions=lambda count: [f"system {place + 1}" for place in range(count)]
    ),
    "real_fake": REAL_FAKE,
    "mushra": replace(
        RATING,
        difference=5,
        values=tuple(range(101)),
        thresholds=tuple(np.linspace(-5, 5, 100).tolist()),
        level=60,
        on_one_page=True,
    ),
}
"""By the type of the question. Any other rating is a `RATING`."""
