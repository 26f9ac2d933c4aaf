"""Reading the acoustic results: distances by speaker, distances by pair, and scores by recording."""

import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import pandas as pd

from ...stimuli.errors import InputError
from ...stimuli.manifest import COLUMNS
from .formats import cells
from .formats.spelling import plain
from .tables import read_table

SCORES = ("wer", "cer", "speaker_similarity", "dnsmos", "utmos", "accent_probability", "accent_similarity")
_DESCRIBING = re.compile(
    r"alpha(_.+)?|seconds|duration(_.+)?|sample_?rate|source|stimulus|sentence|utterance|heard|sha256"
    r"|(.+_)?(id|index|hash|model)|column_[0-9]+|unnamed.*"
)
"""Columns that may hold numbers, but name or describe a recording and do not measure it."""


def read_distances(path: Path) -> pd.DataFrame:
    """One row per speaker, system and encoder. A distance that could not be measured is NaN."""
    parsers: dict[str, cells.Parser] = {
        "speaker": cells.identifiers,
        "system": cells.names,
        **dict.fromkeys(("speaker_set", "encoder"), _all_or_none),
        **dict.fromkeys(("d_oo", "d_oc", "d_cc", "d_oo_disjoint"), _cosine_distances),
        **dict.fromkeys(
            ("reliability", "divergence", "original_recordings", "clone_recordings"), cells.numbers
        ),
    }
    required = ("speaker", "system", "d_oo", "d_oc")
    return _read(path, parsers, required, key=("speaker", "speaker_set", "system", "encoder"))


def read_pair_distances(path: Path) -> pd.DataFrame:
    parsers = {"stimulus": cells.names, "encoder": _all_or_none, "distance": _cosine_distances}
    return _read(path, parsers, ("stimulus", "distance"), key=("stimulus", "encoder"))


def read_scores(path: Path) -> pd.DataFrame:
    """One row per recording. Its metrics are its columns of numbers; those that describe it stay text."""
    parsers: dict[str, cells.Parser] = {
        "recording": cells.names,
        "item": cells.labels,
        **dict.fromkeys(("speaker", "speaker_set", "system"), _all_or_none),
        **dict.fromkeys(SCORES, cells.numbers),
    }
    return _read(path, parsers, ("recording",), key=("recording",), further=_metrics)


def _metrics(table: pd.DataFrame, path: Path) -> list[str]:
    """`score` copies a study's stimulus table into its scores, so that table's columns are no metrics."""
    stimuli = path.with_name("stimuli.csv")
    described = {*COLUMNS, *(read_table(stimuli).columns if stimuli.is_file() and stimuli != path else ())}
    return [
        name
        for name in table.columns
        if name not in described
        and not _DESCRIBING.fullmatch(plain(name))
        and cells.mostly_numbers(table[name], share=0.5)
    ]


def _token_counts(table: pd.DataFrame, path: Path) -> list[str]:
    return [name for name in table.columns if "tokens" in name]


def _read(
    path: Path,
    parsers: Mapping[str, cells.Parser],
    required: Sequence[str],
    key: Sequence[str],
    further: Callable[[pd.DataFrame, Path], list[str]] = _token_counts,
) -> pd.DataFrame:
    """`further` finds the other columns of numbers."""
    table = read_table(path, required=required, known=parsers)
    if table.empty:
        raise InputError(f"{path} has a header but no rows.")
    given = [name for name in key if name in table]
    cells.refuse_totals(table[key[0]], path)
    table = cells.parse(table, path, dict.fromkeys(further(table, path), cells.numbers) | dict(parsers))
    if len(rows := table.index[table.duplicated(given)]):
        raise InputError(
            f"{cells.place(path, rows)}: an earlier row has the same {', '.join(given)}. Keep one."
        )
    return table.assign(**{name: "" for name in key if name not in table}).reset_index(drop=True)


def _all_or_none(column: pd.Series, path: Path) -> pd.Series:
    return column if (column == "").all() else cells.names(column, path)


def _cosine_distances(column: pd.Series, path: Path) -> pd.Series:
    distances = cells.numbers(column, path)
    impossible = column[(distances < -1e-6) | (distances > 2 + 1e-6)]
    cells.refuse(column, path, dict.fromkeys(impossible, ", but a cosine distance lies between 0 and 2."))
    return distances
