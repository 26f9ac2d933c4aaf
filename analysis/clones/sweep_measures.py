"""Every answer and score of a study of accent vectors, as one long table."""

import math
from collections.abc import Iterator, Mapping

import pandas as pd

from ..inference.answers import VALUES, filled, present
from ..results import Question
from .accent_conditions import mixes_of
from .preparation import OWN_ACCENT
from .scores import metrics_of

UNITS = ["recording", "speaker", "item", "listener"]
ANY_ACCENT = ""
"""The `accent` of a measure, such as naturalness, that is about no accent in particular."""


def measured(
    scores: pd.DataFrame | None, accent_scores: pd.DataFrame | None, answers: Mapping[Question, pd.DataFrame]
) -> pd.DataFrame:
    """A row for each value `y` of a `measure`, with its `mix`, `accent`, scale's ends and units."""
    parts = [part for question, given in answers.items() for part in _of_answers(question, given)]
    if scores is not None:
        parts += _of_scores(scores, accent_scores)
    parts = [part.dropna(subset=["mix", "y"]) for part in parts]
    return pd.concat(parts, ignore_index=True) if parts else pd.DataFrame()


def _described(rows: pd.DataFrame) -> pd.DataFrame:
    units = rows[present(rows, *UNITS)].astype("str").reindex(columns=UNITS, fill_value="")
    return units.assign(mix=mixes_of(rows), accent=ANY_ACCENT, lowest=0.0, highest=math.inf)


def _of_answers(question: Question, given: pd.DataFrame) -> Iterator[pd.DataFrame]:
    if "source" in given:
        given = given[given["source"] != "original"]
    if "alpha" not in given:
        return
    # A question on a pair is about the pair's clone.
    recording = given["stimulus"].mask(filled(given, "recording"), given.get("recording", ""))
    rows = _described(given.assign(recording=recording))
    if question.analysis in ("ordinal", "numeric"):
        label = f"rated {question.label}" if question.analysis == "ordinal" else question.measure
        lowest, highest = question.limits or (0.0, math.inf)
        values = given["value" if filled(given, "value").all() else VALUES[question.analysis]]
        yield rows.assign(measure=label, y=values.astype(float), lowest=lowest, highest=highest)
    elif question.analysis == "categorical" and filled(given, "expected").any():
        for accent in sorted({accent for mix in rows["mix"].dropna().unique() for accent in mix.accents}):
            chosen = (given["response"].str.casefold() == accent.casefold()).astype(float)
            label = f"share of {question.label} answers that name the accent"
            yield rows.assign(measure=label, accent=accent, y=chosen, highest=1.0)


def _of_scores(scores: pd.DataFrame, accent_scores: pd.DataFrame | None) -> Iterator[pd.DataFrame]:
    rows = _described(scores)
    if accent_scores is not None:
        several = accent_scores["classifier"].nunique() > 1
        for classifier, own in accent_scores.groupby("classifier", sort=False):
            joined = own.merge(rows.drop(columns="accent"), on="recording")
            for column in present(own, *OWN_ACCENT.values()):
                label = f"accent {column} by {classifier!s}" if several else f"accent {column}"
                lowest = 0.0 if column == "probability" else -1.0
                values = joined.assign(measure=label, y=joined[column], lowest=lowest, highest=1.0)
                yield values[[*rows, "measure", "y"]]
    for score, label in metrics_of(scores).items():
        if score not in OWN_ACCENT:
            yield rows.assign(
                measure=label, y=scores[score], lowest=0.0 if scores[score].min() >= 0 else -math.inf
            )
