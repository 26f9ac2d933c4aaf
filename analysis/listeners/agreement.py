"""How far listeners agree with one another."""

import math
from collections.abc import Mapping

import numpy as np
import pandas as pd

from ..inference.answers import rated_unit
from ..results import Question, Section, Table


def krippendorff_alpha(units: "pd.Series[int]", values: "pd.Series[float]", *, ordinal: bool) -> float:
    """One minus observed over expected disagreement, for ranked or for unordered categories."""
    counts = values.groupby([units, values]).size().unstack(fill_value=0).to_numpy(float)
    counts = counts[counts.sum(axis=1) > 1]
    totals = counts.sum(axis=0)
    midranks = totals.cumsum() - totals / 2
    distance = np.subtract.outer(midranks, midranks) ** 2 if ordinal else 1 - np.eye(len(totals))
    coincidences = (counts / (counts.sum(axis=1, keepdims=True) - 1)).T @ counts
    expected = totals @ distance @ totals
    if expected == 0:
        return math.nan
    return float(1 - (totals.sum() - 1) * (coincidences * distance).sum() / expected)


def reliability_of_means(units: "pd.Series[int]", values: "pd.Series[float]") -> float:
    """ICC(1,k): the share of the variance between stimulus means that other listeners would find again."""
    means = values.groupby(units).transform("mean")
    stimuli = units.nunique()
    between = ((means - values.mean()) ** 2).sum()
    if stimuli < 2 or len(values) == stimuli or between == 0:
        return math.nan
    within = ((values - means) ** 2).sum()
    return float(1 - (within / (len(values) - stimuli)) / (between / (stimuli - 1)))


def analyse_agreement(answers: Mapping[Question, pd.DataFrame]) -> Section | None:
    rows = [_agreement(question, given) for question, given in answers.items() if question.analysis != "text"]
    if not rows:
        return None
    table = pd.DataFrame(rows)
    caption = (
        "Agreement between listeners. Krippendorff's α is 0 for chance and 1 for perfect agreement (ordinal "
        "for ratings and scores, nominal for choices); the reliability of the stimulus means is ICC(1,k). "
        "A repeat is a further answer by the same listener on the same stimulus: the models keep repeats, "
        "and these two measures use the first answer."
    )
    return Section("agreement", "Listener agreement", tables=(Table("listeners", caption, table),))


def _agreement(question: Question, answers: pd.DataFrame) -> dict[str, float | str]:
    choices = question.analysis == "categorical"
    units = rated_unit(answers)
    repeats = pd.concat([answers["listener"], units], axis=1).duplicated()
    values = answers.loc[
        ~repeats, {"ordinal": "rating", "numeric": "score"}.get(question.analysis, "response")
    ]
    if question.analysis == "numeric":
        values = values.round(2)
    units = units[~repeats]
    return {
        "question": question.name,
        "answers": len(answers),
        "repeats": int(repeats.sum()),
        "listeners": answers["listener"].nunique(),
        "stimuli": units.nunique(),
        "Krippendorff α": krippendorff_alpha(units, values, ordinal=not choices),
        "reliability_of_means": math.nan if choices else reliability_of_means(units, values),
    }
