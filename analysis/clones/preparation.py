"""What has to be put right in the tables of a study of clones or accents before anything is computed."""

from dataclasses import replace

import pandas as pd

from ...stimuli.listing import a_few
from ..inference.answers import filled, present
from ..inference.inputs import Inputs
from .accent_conditions import mixes_of, with_conditions
from .wrong_texts import without_wrong_texts

OWN_ACCENT = {"accent_probability": "probability", "accent_similarity": "similarity"}
"""Columns of the scores, and their names in the table of accent scores."""


def prepared(inputs: Inputs) -> Inputs:
    """With α = 0 as the base model, no error rates against a wrong text, and notes on what limits results."""
    trials, scores, accent_scores = inputs.trials, inputs.scores, inputs.accent_scores
    notes = _enrolment_notes([table for table in (trials, scores) if table is not None])
    if scores is not None:
        scores, on_texts = without_wrong_texts(scores)
        notes += [f"Speech recognition: {note}" for note in on_texts]
        if accent_scores is None:
            accent_scores = _as_accent_scores(scores)
        scores = with_conditions(_with_one_accent_only(scores))
    if trials is not None:
        trials = with_conditions(trials)
        for question in (question for question in inputs.questions if question.type == "transcription"):
            typed = (trials["question"] == question.name) & (trials["kind"] == "test")
            kept, on_texts = without_wrong_texts(trials[typed], ["score"])
            if on_texts:
                trials = trials.assign(score=trials["score"].mask(typed, kept["score"]))
                notes += [f"Listeners' {question.label}: {note}" for note in on_texts]
    return replace(
        inputs, trials=trials, scores=scores, accent_scores=accent_scores, notes=(*inputs.notes, *notes)
    )


def _enrolment_notes(tables: list[pd.DataFrame]) -> list[str]:
    speakers: set[str] = set()
    for table in (table for table in tables if {"enrolment_overlap", "speaker"} <= set(table)):
        speakers |= set(table.loc[table["enrolment_overlap"].astype("str").str.lower() == "true", "speaker"])
    if not speakers:
        return []
    return [
        f"The clones of {a_few(sorted(speakers))} were made from audio that takes in test recordings. "
        "A system that has heard the original can sound more like it than it would on new speech."
    ]


def _has_one_accent(scores: pd.DataFrame) -> "pd.Series[bool]":
    return mixes_of(scores).map(lambda mix: pd.isna(mix) or len(mix.accents) == 1).astype(bool)


def _with_one_accent_only(scores: pd.DataFrame) -> pd.DataFrame:
    """The base model aims at no accent, and a mix at several: one figure says nothing of either."""
    single = _has_one_accent(scores)
    return scores.assign(**{column: scores[column].where(single) for column in present(scores, *OWN_ACCENT)})


def _as_accent_scores(scores: pd.DataFrame) -> pd.DataFrame | None:
    """Where only the score table is at hand, it gives each recording's score for its own accent."""
    if not (columns := present(scores, *OWN_ACCENT)):
        return None
    own = scores[filled(scores, "accent")].reindex(columns=["recording", "accent", *columns])
    return own.rename(columns=OWN_ACCENT).assign(classifier="")
