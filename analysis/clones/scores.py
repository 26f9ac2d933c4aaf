"""Objective scores, by condition and against the answers that they stand in for."""

from collections.abc import Mapping
from dataclasses import asdict

import pandas as pd

from ..inference.answers import filled, present, trimmed
from ..inference.intervals import FEWEST_CLUSTERS, Correlation, rank_correlation
from ..report.wording import capital, counted, listed
from ..results import Figure, Question, Section, Table

SCORES = {
    "wer": ("word error rate", ("intelligibility", "transcription")),
    "cer": ("character error rate", ("intelligibility", "transcription")),
    "speaker_similarity": ("speaker similarity", ("similarity",)),
    "dnsmos": ("DNSMOS", ("naturalness",)),
    "utmos": ("UTMOS", ("naturalness",)),
    "accent_probability": ("accent probability", ("accent_strength", "accent_identification")),
    "accent_similarity": ("accent similarity", ("accent_strength", "accent_identification")),
}
"""Each score's name, and the question types that ask listeners the same thing."""


def analyse_scores(scores: pd.DataFrame, answers: Mapping[Question, pd.DataFrame]) -> Section:
    section = Section("scores", "Objective scores")
    measures = [score for score in SCORES if filled(scores, score).any()]
    if not measures:
        return section + Section(notes=(f"The table of scores has no value for {listed(SCORES, 'or')}.",))
    scores = trimmed(scores)
    keys = present(scores, "system", "speaker_set")
    cells = scores.groupby(keys or (lambda _: "all"), observed=True, dropna=False)
    means = cells[measures].mean().rename(columns=lambda score: SCORES[score][0])
    table = pd.concat([cells.size().rename("recordings"), means], axis=1).reset_index(drop=not keys)
    section += Section(tables=(Table("means", "Mean scores of the recordings in each condition.", table),))
    if (matched := _against_answers(scores, measures, answers)).tables:
        return section + matched
    scored = f"{listed(means.columns)} on {counted(len(scores), 'recording')}"
    return section + Section(findings=(f"The scores give {scored}; there are no answers that match them.",))


def _against_answers(
    scores: pd.DataFrame, measures: list[str], answers: Mapping[Question, pd.DataFrame]
) -> Section:
    rows, points, findings = [], [], []
    for question, given in answers.items():
        matching = [score for score in measures if (question.type or question.name) in SCORES[score][1]]
        if not matching or question.analysis == "text":
            continue
        label, rated = per_recording(question, given)
        found: dict[str, Correlation] = {}
        for score in matching:
            name = SCORES[score][0]
            both = scores.assign(
                x=scores[score], y=scores["recording"].map(rated.set_index("recording")["y"])
            )
            if len(both := both.dropna(subset=["x", "y"])) < 3:
                continue
            unit = sampling_unit(both)
            found[name] = rank_correlation(both["x"], both["y"], both[unit])
            size = {"answers": label, "score": name, "recordings": len(both)}
            rows.append({**size, **asdict(found[name]), "interval_over": f"{unit}s"})
            panel = f"{capital(label)}\nagainst {name}"
            points.append(both[present(both, "speaker_set", "x", "y")].assign(panel=panel))
        findings += [
            f"Across recordings, {label} {correlation.trend} with {name} ({correlation})."
            for name, correlation in found.items()
        ]
    if not rows:
        return Section()
    caption = (
        "Rank correlations between each recording's score and its mean answer. Intervals come from a "
        "jackknife over speakers; with fewer than five, over recordings, for these speakers only."
    )
    about = "Each recording's mean answer against its score."
    return Section(
        findings=tuple(findings),
        figures=(Figure("answers", about, "scatter", pd.concat(points), "Listeners", "Score"),),
        tables=(Table("correlations", caption, pd.DataFrame(rows)),),
        methods=(
            "Objective scores were compared with mean answers by Spearman's correlation over recordings.",
        ),
    )


def per_recording(question: Question, answers: pd.DataFrame) -> tuple[str, pd.DataFrame]:
    """What the question measures, and its mean as `y` for each recording. A pair counts as its clone."""
    if question.analysis == "categorical":
        right = (answers["response"] == answers.get("expected", "")).where(filled(answers, "expected"))
        label, y = f"{question.label} accuracy", right
    elif question.analysis == "numeric":
        label, y = question.measure, answers["score"]
    else:
        label, y = f"rated {question.label}", answers["rating"]
    named = filled(answers, "recording")
    rows = answers.assign(
        recording=answers["stimulus"].mask(named, answers.get("recording", "")), y=y.astype(float)
    )
    if "source" in rows:
        # Without its own id, an original would be taken for its pair's clone.
        rows = rows[named | (rows["source"] != "original")]
    properties = dict.fromkeys(present(rows, "speaker", "accent", "alpha"), "first")
    return label, rows.groupby("recording").agg({"y": "mean", **properties}).reset_index()


def sampling_unit(rows: pd.DataFrame) -> str:
    return "speaker" if "speaker" in rows and rows["speaker"].nunique() >= FEWEST_CLUSTERS else "recording"
