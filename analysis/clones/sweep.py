"""Answers and scores along a sweep of the accent vector's coefficient, the column `alpha`."""

from collections.abc import Mapping
from dataclasses import asdict

import pandas as pd

from ..inference.answers import present, varying
from ..inference.intervals import Correlation, means_over, rank_correlation
from ..report.wording import capital, listed, number
from ..results import Figure, Question, Section, Table
from .scores import SCORES, per_recording, sampling_unit


def analyse_sweep(scores: pd.DataFrame | None, answers: Mapping[Question, pd.DataFrame]) -> Section | None:
    measures = dict(
        per_recording(question, given[given["source"] != "original"] if "source" in given else given)
        for question, given in answers.items()
        if question.analysis != "text" and _has_alpha(given)
    )
    if scores is not None and _has_alpha(scores):
        measures |= {SCORES[score][0]: scores.assign(y=scores[score]) for score in present(scores, *SCORES)}
    parts, trends = [], {}
    for label, rows in measures.items():
        rows = rows.assign(accent=rows.get("accent", "")).dropna(subset=["alpha", "y"])
        if varying(rows, "alpha"):
            means = means_over(rows, "y", unit="recording", by=["accent", "alpha"])
            parts.append(means.rename(columns={"n": "recordings"}).assign(measure=capital(label)))
        if varying(single := rows[~rows["accent"].str.contains("+", regex=False)], "alpha"):
            trends[label] = rank_correlation(single["alpha"], single["y"], single[sampling_unit(single)])
    if not parts:
        return None
    table = pd.concat(parts).set_index("measure").reset_index()
    points = table.rename(columns={"measure": "panel", "alpha": "x", "accent": "series"})
    caption = "Means along α, with 95% intervals across recordings. For a mix, α is that of the first accent."
    about = (
        "Rank correlations with α over the recordings of single accents. They describe these recordings; for "
        "a test that allows for listeners, add alpha as a model term."
    )
    correlations = pd.DataFrame([{"measure": label, **asdict(trend)} for label, trend in trends.items()])
    return Section(
        "alpha",
        "Accent coefficient α",
        findings=(_finding(trends),) if trends else (),
        figures=(Figure("sweep", caption, "intervals", points, x_label="α"),),
        tables=(Table("trends", about, correlations), Table("sweep", caption, table)),
    )


def _has_alpha(rows: pd.DataFrame) -> bool:
    return "alpha" in rows and pd.api.types.is_numeric_dtype(rows["alpha"])


def _finding(trends: Mapping[str, Correlation]) -> str:
    moves = [f"{label} {c.trend} (ρ = {number(c.rho)})" for label, c in trends.items() if c.reliable]
    return f"As α grew, {listed(moves)}." if moves else "No measure changed reliably with α."
