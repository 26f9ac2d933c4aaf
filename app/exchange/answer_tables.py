"""Reading the trial table and the listener table."""

from functools import partial
from pathlib import Path

import pandas as pd

from ...stimuli.errors import InputError, Problem
from ...stimuli.listing import some
from .codebook import COLUMNS
from .formats import cells
from .rating_checks import require_on_scale, scale_points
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


_PARSERS: dict[str, cells.Parser] = {
    "listener": _listeners,
    "question": cells.names,
    "speaker": lambda column, path: cells.labels(cells.whole(column), path),
    **dict.fromkeys(("stimulus", "speaker_set", "system"), cells.labels),
    **dict.fromkeys(("tested_system", "baseline_system", "first_system"), cells.labels),
    "slot_role": cells.one_of(SLOT_ROLES),
    **dict.fromkeys(("source", "heard_first"), cells.one_of(SOURCES)),
    "kind": cells.one_of(KINDS, default="test"),
    **dict.fromkeys(("rating", "score", "position", "sentence_exposure"), cells.numbers),
    "correct": cells.marks,
    "rehearsal": partial(cells.booleans, default=False),
}
_OUTCOMES: dict[str, cells.Parser] = {
    **dict.fromkeys(("value", "confidence"), cells.numbers),
    **dict.fromkeys(("tie", "signal", "said_signal"), cells.marks),
}


def read_trials(path: Path, codebook: pd.DataFrame | None = None) -> pd.DataFrame:
    """One row per answer, indexed by row number, with at least the columns in `_DEFAULTS`."""
    remedy = "For Qualtrics, jsPsych or another layout, use `soundalike import` first."
    trials = read_table(
        path, required=["listener"], known=[*COLUMNS["trials"], *_PARSERS, *_OUTCOMES], remedy=remedy
    )
    if not any(name in trials for name in _ANSWERS):
        raise InputError(
            f"{path}: there is no column rating, response or score. The columns found are "
            f"{some(trials.columns, 30)}. {remedy}"
        )
    trials = trials.assign(**{name: value for name, value in _DEFAULTS.items() if name not in trials})
    trials = cells.parse(trials, path, _PARSERS | _outcome_parsers(trials, codebook))
    problems = unlabelled(trials, path)
    try:
        require_on_scale(trials["rating"], path, trials["question"], codebook)
    except InputError as error:
        problems += error.problems
    if problems:
        raise InputError(*problems)
    return _with_values_of_ratings(trials, path, codebook)


def _outcome_parsers(trials: pd.DataFrame, codebook: pd.DataFrame | None) -> dict[str, cells.Parser]:
    """A table may have a column of the study's own under one of these names, such as a `signal` of words."""
    own = set()
    if codebook is not None:
        own = set(codebook["name"][(codebook["table"] == "trials") & (codebook["type"] == "text")])
    return {
        name: parser
        for name, parser in _OUTCOMES.items()
        if name in trials and name not in own and not _only_words(trials[name])
    }


def _only_words(column: pd.Series) -> bool:
    given = [text for text in column.unique() if text.lower() not in cells.MISSING]
    return bool(given) and not any(cells.is_truth(text) or cells.number(text) is not None for text in given)


def _with_values_of_ratings(trials: pd.DataFrame, path: Path, codebook: pd.DataFrame | None) -> pd.DataFrame:
    """A rating that was emptied by hand loses its value. One that was changed must agree with its value."""
    if codebook is None or "value" not in trials or trials["value"].dtype.kind != "f":
        return trials
    values = trials["value"].copy()
    for question, points in scale_points(codebook).items():
        rows = trials["question"] == question
        meant = trials["rating"][rows].map(dict(enumerate(points, start=1)))
        if len(wrong := values[rows][(values[rows] - meant).abs() > 1e-9]):
            message = f"value is {wrong.iloc[0]:g}, but the rating stands for {meant[wrong.index[0]]:g}."
            raise InputError(cells.problem_in(wrong, path, f"{message} Correct one, or empty the value."))
        values[rows] = meant
    return trials.assign(value=values)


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
            f"{path} has no row for {some(unlisted, 30)}, whose answers are in the trial table. "
            "Add the rows, or move this file if it belongs to another study."
        )
    return listeners.reset_index(drop=True)
