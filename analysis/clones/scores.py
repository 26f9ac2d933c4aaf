"""Objective scores, by condition and against the answers that they stand in for."""

from collections.abc import Mapping
from dataclasses import asdict

import pandas as pd

from ...stimuli.listing import listed
from ..inference.answers import filled, present, trimmed, varying
from ..inference.intervals import FEWEST_CLUSTERS, rank_correlation
from ..report.findings import Finding
from ..report.wording import capital, counted
from ..results import Figure, Question, Section, Table

QUALITY = ("naturalness", "quality", "mushra")
SCORES = {
    "wer": ("word error rate", ("intelligibility", "transcription")),
    "cer": ("character error rate", ("intelligibility", "transcription")),
    "speaker_similarity": ("speaker similarity", ("similarity",)),
    "dnsmos": ("DNSMOS", QUALITY),
    "utmos": ("UTMOS", QUALITY),
    "accent_probability": ("accent probability", ("accent_strength", "accent_identification")),
    "accent_similarity": ("accent similarity", ("accent_strength", "accent_identification")),
}
"""Each score's name, and the question types that ask listeners the same thing."""


def metrics_of(scores: pd.DataFrame) -> dict[str, str]:
    """Each column of numbers that has a value, with its name for a reader. The user's own come last."""
    numbers = [str(column) for column in scores.select_dtypes("number") if not _is_a_setting(str(column))]
    columns = [column for column in dict.fromkeys([*SCORES, *numbers]) if filled(scores, column).any()]
    return {column: SCORES[column][0] if column in SCORES else column for column in columns}


def _is_a_setting(column: str) -> bool:
    """Accent vectors' coefficients are numbers too: `alpha`, and `alpha_Hindi` for an accent of a mix."""
    return column in ("alpha", "seconds") or column.startswith("alpha_")


def analyse_scores(scores: pd.DataFrame | None, answers: Mapping[Question, pd.DataFrame]) -> Section | None:
    if scores is None:
        return None
    section = Section("scores", "Objective scores")
    metrics = metrics_of(scores)
    if not metrics:
        return section + Section(notes=("The table of scores has no column of numbers.",))
    scores = trimmed(scores)
    section += Section(tables=(_means(scores, metrics),))
    if (matched := _against_answers(scores, metrics, answers)).tables:
        return section + matched
    given = [
        f"{name} for {counted(int(scores[score].count()), 'recording')}" for score, name in metrics.items()
    ]
    finding = Finding(f"The scores give {listed(given)}; there are no answers that match them.")
    return section + Section(findings=(finding,))


def _means(scores: pd.DataFrame, metrics: Mapping[str, str]) -> Table:
    """A score that some recordings lack is followed by the number that have it."""
    keys = present(scores, "system", "speaker_set")
    cells = scores.groupby(keys or (lambda _: "all"), observed=True, dropna=False)
    columns: dict[str, pd.Series] = {"recordings": cells.size()}
    for score, name in metrics.items():
        columns[name] = cells[score].mean()
        if scores[score].isna().any():
            columns[f"recordings with {name}"] = cells[score].count()
    table = pd.DataFrame(columns).reset_index(drop=not keys)
    return Table("means", "Mean scores of the recordings in each condition.", table)


def _stands_in_for(score: str, question: Question) -> bool:
    """What a user's own metric measures is not known, so it meets every rating scale."""
    if score in SCORES:
        return question.analysis != "text" and (question.type or question.name) in SCORES[score][1]
    return question.analysis in ("ordinal", "numeric") and question.type != "comparison"


def _against_answers(
    scores: pd.DataFrame, metrics: Mapping[str, str], answers: Mapping[Question, pd.DataFrame]
) -> Section:
    rows, points, findings = [], [], []
    for question, given in answers.items():
        matching = {score: name for score, name in metrics.items() if _stands_in_for(score, question)}
        if not matching or question.follows_side or "stimulus" not in given:
            continue
        label, rated = _per_recording(question, given)
        for score, name in matching.items():
            both = scores.assign(x=scores[score], y=scores["recording"].map(rated)).dropna(subset=["x", "y"])
            if len(both) < 3:
                continue
            unit = _sampling_unit(both)
            correlation = rank_correlation(both["x"], both["y"], both[unit])
            size = {"answers": label, "score": name, "recordings": len(both)}
            rows.append({**size, **asdict(correlation), "interval_over": f"{unit}s"})
            panel = f"{capital(label)}\nagainst {name}"
            points.append(both[present(both, "speaker_set", "x", "y")].assign(panel=panel))
            few = "for these speakers only" if unit == "recording" and varying(both, "speaker") else ""
            claim = f"Across {counted(len(both), 'recording')}, {label} {correlation.trend} with {name} "
            findings.append(Finding(claim, correlation.evidence(few), "."))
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


def _per_recording(question: Question, answers: pd.DataFrame) -> tuple[str, "pd.Series[float]"]:
    """What the question measures, and its mean for each recording. A pair counts as its clone."""
    if question.analysis == "categorical":
        right = (answers["response"] == answers.get("expected", "")).where(filled(answers, "expected"))
        label, values = f"{question.label} accuracy", right.astype(float)
    else:
        label = f"rated {question.label}" if question.analysis == "ordinal" else question.measure
        values = answers["value"]
    recording = answers["stimulus"]
    for column in present(answers, "clone", "recording"):
        recording = recording.mask(filled(answers, column), answers[column])
    if "source" in answers:
        # Without its own id, an original would be taken for its pair's clone.
        recording = recording.where(filled(answers, "recording") | (answers["source"] != "original"))
    return label, values.groupby(recording).mean()


def _sampling_unit(rows: pd.DataFrame) -> str:
    return "speaker" if "speaker" in rows and rows["speaker"].nunique() >= FEWEST_CLUSTERS else "recording"
