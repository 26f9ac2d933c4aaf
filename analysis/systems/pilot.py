"""A pilot's answers as the starting point for planning a standard test."""

import math
from dataclasses import replace

import pandas as pd

from ...stimuli.errors import InputError
from ..inference.model_plan import CONDITIONS, plan_model
from ..layout import Layout
from ..questions.abx import with_conditions
from ..questions.preference import scored_choices
from ..results import Question
from ..scenario import pilot_sds
from .planned import ASSUMED_SDS, PlannedTest
from .tasks import RATING, TASKS, Task

MOST_STEPS = 11
"""A slider's scores are grouped into this many steps."""


def planned_from_pilot(answers: pd.DataFrame, question: Question) -> PlannedTest:
    """The pilot's design, SDs and use of the scale. The effect is not taken from it."""
    task = TASKS.get(question.type, RATING)
    rows = _conditions_and_values(answers, question).drop(columns=["speaker_set", "source"], errors="ignore")
    sliders = rows["value"].nunique() > MOST_STEPS
    rows["rating"] = pd.cut(rows["value"], MOST_STEPS, labels=False) if sliders else rows["value"]
    values = rows.groupby("rating")["value"].mean()
    level = task.level if task.against_even or task.noise_conditions else float(rows["value"].mean())
    if not values.min() < level < values.max():
        raise InputError(
            "The pilot's answers all lie on one side of the scale. Give the SDs by hand, with --sd."
        )
    plan = plan_model(rows, preset=CONDITIONS)
    fit = plan.ordinal_fit()
    if len(fit.thresholds) < len(values) - 1:
        raise InputError("The pilot's model gives no estimates. Give the SDs by hand, with --sd.")
    task = replace(task, values=tuple(values), thresholds=tuple(fit.thresholds["estimate"]), level=level)
    systems = rows["system"].nunique()
    if task.noise_conditions:
        systems = rows.loc[rows["signal"] == 1, "system"].nunique()
    # The simulated test has one recording in each stimulus.
    sds = pilot_sds(plan, fit, ASSUMED_SDS)
    sds = {("stimulus",) if group == ("recording",) else group: sd for group, sd in sds.items()}
    return PlannedTest(task, _layout(rows, systems, task), sds)


def _layout(rows: pd.DataFrame, systems: int, task: Task) -> Layout:
    conditions, each = rows["system"].nunique(), len(rows) / rows["listener"].nunique()
    layout = Layout.crossed_like(
        rows, systems=systems, trials=round(each / conditions if task.on_one_page else each)
    )
    # Where listeners heard a sound several times, each hearing is simulated as another sentence.
    return replace(layout, items=max(layout.items, math.ceil(each / conditions / layout.speakers)))


def _conditions_and_values(answers: pd.DataFrame, question: Question) -> pd.DataFrame:
    """With each answer's condition as its `system`, and its `value` in the units of its task."""
    match question.type:
        case "preference":
            trials = scored_choices(answers)
            return trials.assign(system=trials["pairing"], value=100 * trials["value"])
        case "abx":
            trials = with_conditions(answers)
            return trials.assign(system=trials["pairing"], value=100 * trials["correct"])
        case "comparison":
            trials = with_conditions(answers)
            return trials.assign(system=trials["pairing"])
        case "same_different" | "real_fake":
            condition = answers.reindex(columns=["system", "signal"]).groupby(
                ["system", "signal"], dropna=False
            )
            return answers.assign(system=condition.ngroup().astype(str), value=answers["said_signal"])
    if "system" not in answers:
        raise InputError("The pilot names no systems, so it cannot show how listeners differ on them.")
    return answers
