"""How far listeners agree with one another: all together, and each with the rest."""

import math
from collections.abc import Mapping

import numpy as np
import pandas as pd

from ...stimuli.listing import a_few
from ..inference.answers import VALUES, rated_unit
from ..report.wording import capital, counted, number
from ..results import Figure, Question, Section, Table

FEWEST_SHARED = 5
"""A listener's agreement needs this many answers about stimuli that somebody else answered too."""
LOWEST_SHOWN = 5
OVERALL = (
    "Agreement between listeners. Krippendorff's α is 0 for chance and 1 for perfect agreement (ordinal "
    "for ratings and scores, nominal for choices); the reliability of the stimulus means is ICC(1,k). "
    "A repeat is a further answer by the same listener on the same stimulus: the models keep repeats, "
    "and the measures of agreement use the first answer."
)
EACH = (
    "For ratings and scores, it is the correlation between a listener's answers and the others' mean for the "
    "same stimuli; for choices, Cohen's κ with the others. Answering at random, or always the same, gives 0."
)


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
    """ICC(1,k): the share of the variance between stimulus means that other listeners would find again.

    It is 0 where the means vary less than the listeners' disagreement alone would make them.
    """
    means = values.groupby(units).transform("mean")
    stimuli = units.nunique()
    between = ((means - values.mean()) ** 2).sum()
    if stimuli < 2 or len(values) == stimuli or between == 0:
        return math.nan
    within = ((values - means) ** 2).sum()
    return max(float(1 - (within / (len(values) - stimuli)) / (between / (stimuli - 1))), 0.0)


def agreement_with_the_rest(answers: pd.DataFrame, *, choices: bool) -> pd.DataFrame:
    """Each listener's `agreement`, lowest first, from one `answer` for each `listener` and `unit`."""
    shared = answers[answers.duplicated("unit", keep=False)]
    shared = shared[shared.groupby("listener")["unit"].transform("size") >= FEWEST_SHARED]
    if shared.empty:
        return pd.DataFrame()
    # A choice becomes a column of ones and zeros for each option, so that the others have a mean.
    given = pd.get_dummies(answers["answer"], dtype=float) if choices else answers[["answer"]].astype(float)
    by_unit = given.groupby(answers["unit"])
    others = (by_unit.transform("sum") - given).div(by_unit.transform("size") - 1, axis=0)
    own, others, listener = given.loc[shared.index], others.loc[shared.index], shared["listener"]

    def mean(values: pd.DataFrame) -> pd.DataFrame:
        return values.groupby(listener).mean()

    expected = (mean(own) * mean(others)).sum(axis=1)
    covariance = mean(own * others).sum(axis=1) - expected
    own_variance, others_variance = ((mean(x**2) - mean(x) ** 2).sum(axis=1).round(9) for x in (own, others))
    largest = 1 - expected if choices else (own_variance * others_variance) ** 0.5
    agreement = (covariance / largest).clip(-1, 1).mask(own_variance == 0, 0)
    counts = shared.groupby(["listener", "answer"]).size().groupby("listener")
    table = pd.DataFrame(
        {
            "answers_compared": counts.sum(),
            "agreement": agreement.mask(others_variance == 0),
            "commonest_answer_percent": 100 * counts.max() / counts.sum(),
        }
    )
    return table.dropna(subset="agreement").sort_values("agreement", kind="stable").reset_index()


def analyse_agreement(answers: Mapping[Question, pd.DataFrame]) -> Section | None:
    overall, each = [], {}
    for question, given in answers.items():
        if question.analysis == "text" or question.follows_side:
            continue
        columns = {"listener": given["listener"].astype(str), "answer": given[VALUES[question.analysis]]}
        first = pd.DataFrame({**columns, "unit": rated_unit(given)}).drop_duplicates(["listener", "unit"])
        overall.append(_overall(question, first, repeats=len(given) - len(first)))
        table = agreement_with_the_rest(first, choices=question.analysis == "categorical")
        if len(table):
            each[question.name] = table
    if not overall:
        return None
    tables = (Table("listeners", OVERALL, pd.DataFrame(overall)),)
    section = Section("agreement", "Listener agreement", tables=tables)
    return section + _each_listener(each) if each else section


def _overall(question: Question, first: pd.DataFrame, repeats: int) -> dict[str, float | str]:
    choices = question.analysis == "categorical"
    units, values = first["unit"], first["answer"] if choices else first["answer"].round(2)
    return {
        "question": question.name,
        "answers": len(first) + repeats,
        "repeats": repeats,
        "listeners": first["listener"].nunique(),
        "stimuli": units.nunique(),
        "Krippendorff α": krippendorff_alpha(units, values, ordinal=not choices),
        "reliability_of_means": math.nan if choices else reliability_of_means(units, values),
    }


def _each_listener(by_question: Mapping[str, pd.DataFrame]) -> Section:
    rows = pd.concat(by_question, names=["question"]).reset_index("question").reset_index(drop=True)
    points = pd.DataFrame(
        {"row": [capital(name).replace("_", " ") for name in rows["question"]], "value": rows["agreement"]}
    )
    figure = Figure(
        "each_listener",
        f"Each point is one listener's agreement with the rest. {EACH}",
        "boxes",
        points,
        x_label="Agreement with the rest",
        limits=(min(rows["agreement"].min(), 0), 1),
        baseline=0,
    )
    lowest = (
        "The listeners who agreed least with the rest. Few answers, or stimuli that differ little, give a "
        "careful listener a low value too. Nobody is excluded for it."
    )
    return Section(
        notes=tuple(note for name, table in by_question.items() for note in _no_agreement(name, table)),
        figures=(figure,),
        tables=(
            Table("lowest", lowest, rows.groupby("question").head(LOWEST_SHOWN)),
            Table("each_listener", f"Each listener's agreement with the rest. {EACH}", rows, folded=True),
        ),
    )


def _no_agreement(question: str, table: pd.DataFrame) -> list[str]:
    """Names those at or below chance, where most listeners show that agreement is possible."""
    typical = table["agreement"].median()
    none = table.loc[table["agreement"] <= 0, "listener"].tolist()
    if not none or typical <= 0:
        return []
    return [
        f"On {question.replace('_', ' ')}, {counted(len(none), 'listener')} of {len(table):,} agreed with "
        f"the rest no more than chance would: {a_few(none)}. The median agreement was {number(typical)}."
    ]
