"""Answers and scores along a sweep of accent vectors' coefficients, as Lertpetchpun et al. evaluate them."""

import math
from collections.abc import Mapping
from dataclasses import asdict

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from ..inference.answers import varying
from ..inference.intervals import FEWEST_CLUSTERS, Correlation, rank_correlation
from ..report.findings import Evidence, Finding, joined
from ..report.wording import capital
from ..results import ALPHA, Figure, Question, Section, Table
from ..systems.clustering import clustered_errors
from .accent_conditions import BASE, Mix
from .mixes import analyse_mixes
from .sweep_measures import ANY_ACCENT, measured

INTERVALS = (
    "The 95% intervals allow for listeners, for sentences and, where there are five or more, for speakers."
)


def analyse_sweep(
    scores: pd.DataFrame | None,
    answers: Mapping[Question, pd.DataFrame],
    accent_scores: pd.DataFrame | None = None,
) -> Section | None:
    rows = measured(scores, accent_scores, answers)
    if rows.empty or rows["mix"].nunique() < 2:
        return None
    means = pd.DataFrame(
        {"measure": measure, "accent": accent, "mix": mix, **_mean(own)}
        for (measure, accent, mix), own in rows.groupby(["measure", "accent", "mix"], sort=False)
    )
    section = Section("alpha", "Accent coefficient α") + _single_accents(means) + _trends(rows)
    return section + analyse_mixes(means)


def _mean(rows: pd.DataFrame) -> dict[str, float]:
    """The plain mean of one condition, and its interval."""
    mean, count = rows["y"].mean(), len(rows)
    units = varying(rows, "listener") + (varying(rows, "item") or varying(rows, "recording"))
    if rows["speaker"].nunique() >= FEWEST_CLUSTERS:
        units.append("speaker")
    reach = math.nan
    if units:
        residuals = (rows["y"] - mean).to_numpy()
        error = clustered_errors(np.full((count, 1), 1 / count), residuals, np.ones((1, 1)), rows, units)
        reach = error["se"].item() * stdtrit(error["df"].item(), 1 - ALPHA / 2)
    lower, upper = np.clip([mean - reach, mean + reach], rows["lowest"].min(), rows["highest"].max())
    return {"recordings": rows["recording"].nunique(), "estimate": mean, "lower": lower, "upper": upper}


def _single_accents(means: pd.DataFrame) -> Section:
    """Each accent's curve starts from the base model, as in the paper's Figure 3 and its tables."""
    accents = sorted({mix.accents[0] for mix in means["mix"] if len(mix.accents) == 1})
    curves = []
    for accent in accents:
        curve = means[[mix.accents in ((), (accent,)) for mix in means["mix"]]]
        curve = curve[curve["accent"].isin([ANY_ACCENT, accent])]
        curve = curve.assign(accent=accent, alpha=[mix.alpha(accent) for mix in curve["mix"]])
        base = curve[curve["mix"] == BASE].set_index("measure")["estimate"]
        curves.append(curve.assign(baseline=curve["measure"].map(base)).sort_values("alpha", kind="stable"))
    if not curves:
        return Section()
    measures = list(dict.fromkeys(means["measure"]))
    table = pd.concat(curves).sort_values(
        "measure", key=lambda names: names.map(measures.index), kind="stable"
    )
    table["measure"] = table["measure"].map(capital)
    points = table.rename(columns={"measure": "panel", "alpha": "x", "accent": "series"})
    points = points.drop(columns="mix").assign(baseline_label="base model")
    wide = table.pivot_table("estimate", ["accent", "alpha"], "measure", sort=False).sort_index()
    long = table[["measure", "accent", "alpha", "recordings", "estimate", "lower", "upper"]]
    caption = f"Means along α. α = 0 is the base model, which a dashed line carries across. {INTERVALS}"
    about = "Each accent at each α. α = 0 is the base model's speech, scored for the accent of that row."
    return Section(
        figures=(Figure("sweep", caption, "intervals", points, x_label="α"),),
        tables=(
            Table("accents", about, wide.rename_axis(columns=None).reset_index()),
            Table("sweep", f"Means along α. {INTERVALS}", long, folded=True),
        ),
    )


def _trends(rows: pd.DataFrame) -> Section:
    def on_a_curve(mix: Mix, accent: str) -> bool:
        return mix == BASE or (len(mix.accents) == 1 and accent in (ANY_ACCENT, *mix.accents))

    keys = ["measure", "accent", "mix", "recording", "speaker"]
    means = rows.groupby(keys, sort=False)["y"].mean().reset_index()
    swept = {mix.accents[0] for mix in means["mix"].unique() if len(mix.accents) == 1}
    means = means[means["accent"].isin([ANY_ACCENT, *swept])]
    means = means[list(map(on_a_curve, means["mix"], means["accent"]))]
    means = means.assign(alpha=[sum(mix.alphas) for mix in means["mix"]])
    trends: dict[str, Correlation] = {}
    for measure, own in means.groupby("measure", sort=False):
        if varying(own, "alpha"):
            unit = "speaker" if own["speaker"].nunique() >= FEWEST_CLUSTERS else "recording"
            trends[str(measure)] = rank_correlation(own["alpha"], own["y"], own[unit])
    if not trends:
        return Section()
    about = (
        "Rank correlations with α over the recordings of single accents and of the base model. They describe "
        "these recordings; for a test that allows for listeners, add alpha as a model term."
    )
    table = pd.DataFrame([{"measure": measure, **asdict(trend)} for measure, trend in trends.items()])
    return Section(findings=(_finding(trends),), tables=(Table("trends", about, table),))


def _finding(trends: Mapping[str, Correlation]) -> Finding:
    moves = [
        Finding(f"{measure} {trend.trend} ", Evidence(trend.rho, trend.lower, trend.upper, label="ρ ="))
        for measure, trend in trends.items()
        if trend.reliable
    ]
    if moves:
        return Finding("As α grew, ", joined(moves), ".")
    if all(math.isnan(trend.lower) for trend in trends.values()):
        return Finding("There are too few recordings to tell whether a measure changes with α.")
    return Finding("No measure changed reliably with α.")
