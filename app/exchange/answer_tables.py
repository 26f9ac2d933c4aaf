"""Reading the trial table and the listener table."""

from functools import partial
from pathlib import Path

import pandas as pd

from ...stimuli.errors import InputError, Problem
from .codebook import COLUMNS
from .formats import cells
from .rating_checks import require_on_scale
from .tables import read_table

KINDS = ("test", "practice", "anchor", "attention", "gold")
SOURCES = ("original", "clone")
SLOT_ROLES = ("test", "hidden_reference", "low_anchor", "mid_anchor")

_ANSWERS = ("rating", "response", "score")
_DEFAULTS = {
    "question": "rating",
    **dict.fromkeys(("stimulus", "speaker", "speaker_set", "system", "source", "rating"), ""),
    "kind": "test",
    "rehearsal": "",
}


def _listeners(column: pd.Series, path: Path) -> pd.Series:
    cells.refuse_totals(column, path)
    return cells.identifiers(column, path)


def _if_numbers(column: pd.Series, path: Path) -> pd.Series:
    """A study may have a column of words with this name, carried over from its stimulus table."""
    empty = column.isin([text for text in column.unique() if text.lower() in cells.MISSING]).all()
    return cells.numbers(column, path) if empty or cells.mostly_numbers(column) else column


def _if_marks(column: pd.Series, path: Path) -> pd.Series:
    return cells.marks(column, path) if cells.holds_marks(column) else _if_numbers(column, path)


_PARSERS: dict[str, cells.Parser] = {
    "listener": _listeners,
    "question": cells.names,
    "speaker": lambda column, path: cells.labels(cells.whole(column), path),
    **dict.fromkeys(("stimulus", "speaker_set", "system"), cells.labels),
    **dict.fromkeys(("tested_system", "baseline_system", "first_system"), cells.labels),
    "slot_role": cells.one_of(SLOT_ROLES),
    **dict.fromkeys(("value", "confidence"), _if_numbers),
    **dict.fromkeys(("tie", "signal", "said_signal"), _if_marks),
    **dict.fromkeys(("source", "heard_first"), cells.one_of(SOURCES)),
    "kind": cells.one_of(KINDS, default="test"),
    **dict.fromkeys(("rating", "score", "position", "sentence_exposure"), cells.numbers),
    "correct": cells.marks,
    "rehearsal": partial(cells.booleans, default=False),
}


def read_trials(path: Path, codebook: pd.DataFrame | None = None) -> pd.DataFrame:
    """One row per answer, indexed by row number, with at least the columns in `_DEFAULTS`."""
    remedy = "For Qualtrics, jsPsych or another layout, use `soundalike import` first."
    trials = read_table(path, required=["listener"], known=[*COLUMNS["trials"], *_PARSERS], remedy=remedy)
    if not any(name in trials for name in _ANSWERS):
        raise InputError(
            f"{path}: there is no column rating, response or score. The columns found are "
            f"{cells.listed(trials.columns)}. {remedy}"
        )
    trials = trials.assign(**{name: value for name, value in _DEFAULTS.items() if name not in trials})
    trials = cells.parse(trials, path, _PARSERS)
    problems = unlabelled(trials, path)
    try:
        require_on_scale(trials["rating"], path, trials["question"], codebook)
    except InputError as error:
        problems += error.problems
    if problems:
        raise InputError(*problems)
    return trials


def unlabelled(trials: pd.DataFrame, path: Path) -> list[Problem]:
    """A label that some of a question's test trials have and others lack would make a nameless level."""
    labels = ["stimulus", "speaker", "speaker_set", "system"]
    rated = trials.loc[trials["kind"].isin(["test"]), ["question", *labels]]
    problems = []
    for name in labels:
        empty = rated[name].isin([""])
        if empty.any() and (lacking := empty & rated["question"].isin(rated["question"][~empty])).any():
            message = (
                f"{name} is empty, but other answers to the question have one. "
                "Fill it in, or remove a row that is not an answer."
            )
            problems.append(cells.problem_in(rated[name][lacking], path, message))
    return problems


def read_listeners(path: Path, answered: pd.Series) -> pd.DataFrame:
    """One row per listener. `answered` names those with answers, each of whom needs a row."""
    listeners = read_table(path, required=["listener"], known=COLUMNS["listeners"])
    defaults = {"included": "true", "reasons": "", "flags": "", "rehearsal": ""}
    listeners = listeners.assign(**{name: value for name, value in defaults.items() if name not in listeners})
    parsers: dict[str, cells.Parser] = {
        "listener": _listeners,
        "included": cells.booleans,
        "rehearsal": _PARSERS["rehearsal"],
    }
    listeners = cells.parse(listeners, path, parsers)
    ids = listeners["listener"]
    cells.refuse(ids, path, dict.fromkeys(ids[ids.duplicated()], ". Keep one row for each listener."))
    if unlisted := sorted(set(answered.unique()) - set(ids)):
        raise InputError(
            f"{path} has no row for {cells.listed(unlisted)}, whose answers are in the trial table. "
            "Add the rows, or move this file if it belongs to another study."
        )
    return listeners.reset_index(drop=True)
