"""Scoring a study's accents with several classifiers, which stand side by side in accent_scores.csv."""

import math
from collections.abc import Mapping, Sequence

import pandas as pd

from ...analysis.acoustics.accentedness import accentedness
from ...analysis.acoustics.cache import Cache
from ...analysis.acoustics.measures import Measured
from ...analysis.clones.accent_conditions import mixes_of
from ..exchange.accent_scores import MEASURES, read_accent_scores
from ..exchange.tables import write_table
from ..workspace.provenance import ACCENT_SCORES
from ..workspace.study import Study

DECIMALS = 6
COLUMNS = ["recording", "system", "classifier", "accent", "alpha", *MEASURES, "model"]


def score_accents(
    study: Study, classifiers: Sequence[str], labels: Mapping[str, str], cache: Cache
) -> Measured:
    """Replaces these classifiers' rows, and returns the first classifier's columns for scores.csv."""
    path = ACCENT_SCORES.path(study)
    by_classifier, notes = _still_true(study)
    for source in classifiers:
        measured = accentedness(study.recordings, source, labels, cache)
        rows = measured.columns.round(DECIMALS).reset_index()
        by_classifier[rows["classifier"].iloc[0]] = rows
        notes += measured.notes
        table = _described(pd.concat(by_classifier.values(), ignore_index=True), study.recordings)
        write_table(ACCENT_SCORES.stamped(study, table), path)
    first, *further = by_classifier
    if further:
        notes.append(f"{path} has every classifier's scores. Those in scores.csv are by {first}.")
    return Measured(_of_own_accent(by_classifier[first], study.recordings), list(dict.fromkeys(notes)))


def _still_true(study: Study) -> tuple[dict[str, pd.DataFrame], list[str]]:
    """Earlier classifiers' rows, for as long as they describe the study's recordings."""
    path = ACCENT_SCORES.path(study)
    if not path.exists():
        return {}, []
    earlier = {str(name): rows for name, rows in read_accent_scores(path).groupby("classifier", sort=False)}
    if ACCENT_SCORES.outdated(study, ACCENT_SCORES.read(study)):
        return {}, [f"The recordings have changed, so earlier scores by {', '.join(earlier)} were removed."]
    return earlier, []


def _described(scores: pd.DataFrame, recordings: pd.DataFrame) -> pd.DataFrame:
    """With each recording's system, and the α that the row's accent has in it."""
    recordings = recordings.set_index("recording")
    mixes = scores["recording"].map(mixes_of(recordings))
    alphas = [
        math.nan if pd.isna(mix) else mix.alpha(accent)
        for mix, accent in zip(mixes, scores["accent"], strict=True)
    ]
    return scores.assign(system=scores["recording"].map(recordings["system"]), alpha=alphas)[COLUMNS]


def _of_own_accent(scores: pd.DataFrame, recordings: pd.DataFrame) -> pd.DataFrame:
    """A mix has no one accent, so it gets no score here."""
    own = scores.merge(recordings[["recording", "accent"]]).set_index("recording")
    return own[[*MEASURES, "model"]].add_prefix("accent_")
