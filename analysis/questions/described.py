"""The plain means of a rated or scored question: their table, and their figures."""

import math

import pandas as pd

from ..inference.answers import present, varying
from ..inference.means import plain_means
from ..inference.model_plan import FACTORS, ModelPlan
from ..models import Fit
from ..report.findings import Finding, Tally
from ..report.sentences import only_these
from ..report.wording import capital, number
from ..results import Figure, Question, Section, Table

KEY = "Boxes span the quartiles. Grey lines, where drawn, join one listener's values across speaker sets."
MOST_OPENING_ROWS = 4
MOST_SYSTEMS_DRAWN = 8


def overall_mean(answers: pd.DataFrame, question: Question) -> Finding:
    """Without a full stop: "Similarity averaged 3.41 over 1,340 ratings by 67 listeners"."""
    given = Tally(answers).where(question=question.name)
    return Finding(
        f"{capital(question.measure)} averaged ",
        given.mean("value", question.decimals),
        " over ",
        given.count("rating" if question.analysis == "ordinal" else "answer"),
        " by ",
        given.distinct("listener", "listener"),
    )


def describe_means(answers: pd.DataFrame, question: Question, plan: ModelPlan, fit: Fit | None) -> Section:
    means = plain_means(answers, present(answers, *FACTORS), plan, fit, question.limits)
    caption = f"Plain means of {question.measure}."
    if means["lower"].notna().any():
        caption += " The intervals allow for the listeners, speakers and recordings that were sampled"
        caption += f", but hold {these} only." if (these := only_these(plan)) else "."
    ranked = plan.factors == ("system",) and fit is not None  # The table of systems has the same means.
    section = Section(tables=(Table("means", caption, means, folded=ranked),))
    if question.follows_side:
        return section
    shown_as_gains = "source" in plan.factors and question.analysis == "ordinal"
    if not shown_as_gains and ("system" not in answers or answers["system"].nunique() <= MOST_SYSTEMS_DRAWN):
        caption = f"Each listener's mean {question.measure}. {KEY}"
        label = f"Mean {question.measure}"
        limits = None if question.type == "transcription" else question.limits
        figure = Figure("means", caption, "listener_means", _listener_means(answers), label, limits=limits)
        section += Section(figures=(figure,))
    return section + _opening_panel(answers, question, plan, fit)


def _listener_means(answers: pd.DataFrame) -> pd.DataFrame:
    keys = ["listener", *present(answers, "speaker_set", "system")]
    return answers.groupby(keys, observed=True).agg(value=("value", "mean")).reset_index()


def _opening_panel(answers: pd.DataFrame, question: Question, plan: ModelPlan, fit: Fit | None) -> Section:
    """The means of the speaker sets: for originals and clones, or else for each of a few systems."""
    sets = varying(answers, "speaker_set")
    if "source" in plan.factors:
        down = ["source"]
    elif not sets:
        return Section()
    else:
        down = [name for name in varying(answers, "system") if answers[name].nunique() <= MOST_OPENING_ROWS]
    means = plain_means(answers, [*down, *sets], plan, fit, question.limits)
    panel = capital(question.measure)
    if question.analysis == "ordinal" and question.limits:
        panel += f" ({' to '.join(number(end, 0 if end % 1 == 0 else 1) for end in question.limits)})"
    rows = means[down[0]].astype(str) if down else "all systems"
    points = means[[*sets, "lower", "upper"]].assign(estimate=means["mean"], row=rows, panel=panel)
    if question.limits and math.isfinite(question.limits[1]):
        points[["floor", "ceiling"]] = question.limits
    figure = Figure("overview", "Plain means, with 95% intervals.", "ranking", points, opening=True)
    return Section(figures=(figure,))
