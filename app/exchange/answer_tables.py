"""Reading the trial table and the listener table."""

import json
from functools import partial
from pathlib import Path

import pandas as pd

from ...stimuli.errors import InputError
from .codebook import COLUMNS
from .formats import cells
from .tables import read_table

KINDS = ("test", "practice", "anchor", "attention")
SOURCES = ("original", "clone")

_MAX_RATING = 100
_ANSWERS = ("rating", "response", "score")
_DEFAULTS = {
    "question": "rating",
    **dict.fromkeys(("stimulus", "speaker", "speaker_set", "system", "source", "rating"), ""),
    "kind": "test",
    "rehearsal": "",
}
_PARSERS: dict[str, cells.Parser] = {
    "listener": cells.identifiers,
    "question": cells.names,
    "speaker": lambda column, path: cells.labels(cells.whole(column), path),
    **dict.fromkeys(("stimulus", "speaker_set", "system"), cells.labels),
    **dict.fromkeys(("source", "heard_first"), cells.one_of(SOURCES)),
    "kind": cells.one_of(KINDS, default="test"),
    **dict.fromkeys(("rating", "score", "position", "sentence_exposure"), cells.numbers),
    "correct": cells.marks,
    "rehearsal": partial(cells.booleans, default=False),
}


def read_trials(path: Path, codebook: pd.DataFrame | None = None) -> pd.DataFrame:
    """One row per answer, indexed by row number, with at least the columns in `_DEFAULTS`."""
    remedy = "For Qualtrics, jsPsych or another layout, use `soundalike import` first."
    trials = read_table(path, required=["listener"], known=COLUMNS["trials"], remedy=remedy)
    if not any(name in trials for name in _ANSWERS):
        raise InputError(
            f"{path}: there is no column rating, response or score. The columns found are "
            f"{cells.listed(trials.columns)}. {remedy}"
        )
    trials = trials.assign(**{name: value for name, value in _DEFAULTS.items() if name not in trials})
    trials = cells.parse(trials, path, _PARSERS)
    problems = [*unlabelled(trials, path), *_off_the_scale(trials, path, _scale_lengths(codebook))]
    if problems:
        raise InputError(*problems)
    return trials


def unlabelled(trials: pd.DataFrame, path: Path) -> list[str]:
    """A label that some of a question's test trials have and others lack would make a nameless level."""
    rated = trials.loc[
        trials["kind"].isin(["test"]), ["question", "stimulus", "speaker", "speaker_set", "system"]
    ]
    problems = []
    for name in rated.columns[1:]:
        empty = rated[name].isin([""])
        if empty.any() and len(
            rows := rated.index[empty & rated["question"].isin(rated["question"][~empty])]
        ):
            problems.append(
                f"{cells.place(path, rows)}: {name} is empty, but other answers to the question have one. "
                "Fill it in, or remove a row that is not an answer."
            )
    return problems


def _scale_lengths(codebook: pd.DataFrame | None) -> dict[str, int]:
    if codebook is None:
        return {}
    rows = codebook[(codebook["table"] == "questions") & (codebook["analysis"] == "ordinal")]
    return {
        name: len(json.loads(scale)) for name, scale in zip(rows["name"], rows["scale"], strict=True) if scale
    }


def _off_the_scale(trials: pd.DataFrame, path: Path, lengths: dict[str, int]) -> list[str]:
    problems = []
    for question, ratings in trials["rating"].groupby(trials["question"], sort=False):
        counts = ratings.value_counts()
        if points := lengths.get(str(question)):
            low, high, scale = 1.0, float(points), f"the codebook's scale for {question}, 1 to {points}"
        else:
            low, high = _apparent_scale(counts[counts.index % 1 == 0])
            scale = f"the scale of the others, {low:g} to {high:g}"
        for value in counts.index[(counts.index % 1 != 0) | (counts.index < low) | (counts.index > high)][
            :10
        ]:
            fault = "not a whole number" if value % 1 else f"off {scale}"
            problems.append(
                f"{cells.place(path, ratings.index[ratings == value])}: the rating {value:g} is {fault}. "
                "Correct it or empty the cell. If it is meant, give the scale in `soundalike import table`."
            )
    return problems


def _apparent_scale(counts: pd.Series) -> tuple[float, float]:
    """The ends of an undeclared scale, leaving out what looks like a typing slip or a missing-value code.

    That is a value far from the rest, or a very rare one just beyond the points 1 to 5 or 1 to 7.
    """
    if counts.empty:
        return 1, _MAX_RATING
    values = counts.index.sort_values()
    if len(values) > 12:  # A slider, on which gaps are usual.
        return (0 if (values < 0).sum() < 3 else -_MAX_RATING), _MAX_RATING
    points = pd.Series(values, index=values)
    runs = ((points.diff() > 3) & ((points > 7) | (points.shift() < 0))).cumsum()
    plausible = counts.where((counts.index >= -10) & (counts.index <= 11), 0)
    main = list(values[runs == plausible.groupby(runs).sum().idxmax()] if plausible.any() else values)
    if len(main) > 2 and main[-2] in (5, 7) and counts[main[-1]] * 10 <= counts[main[-2]]:
        main.pop()
    if main[:2] == [0, 1] and main[-1] in (5, 7) and counts[0] * 10 <= counts[1]:
        main.pop(0)
    return main[0], main[-1]


def read_listeners(path: Path, answered: pd.Series) -> pd.DataFrame:
    """One row per listener. `answered` names those with answers, each of whom needs a row."""
    listeners = read_table(path, required=["listener"], known=COLUMNS["listeners"])
    defaults = {"included": "true", "reasons": "", "flags": "", "rehearsal": ""}
    listeners = listeners.assign(**{name: value for name, value in defaults.items() if name not in listeners})
    parsers = {"listener": cells.identifiers, "included": cells.booleans, "rehearsal": _PARSERS["rehearsal"]}
    listeners = cells.parse(listeners, path, parsers)
    ids = listeners["listener"]
    cells.refuse(ids, path, dict.fromkeys(ids[ids.duplicated()], ". Keep one row for each listener."))
    if unlisted := sorted(set(answered.unique()) - set(ids)):
        raise InputError(
            f"{path} has no row for {cells.listed(unlisted)}, whose answers are in the trial table. "
            "Add the rows, or move this file if it belongs to another study."
        )
    return listeners.reset_index(drop=True)
