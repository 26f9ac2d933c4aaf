"""The codebook: what each column of an export means, and each question's type and scale."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

import pandas as pd
from pydantic import TypeAdapter, ValidationError

from .formats import cells
from .tables import read_table

FIELDS = ("table", "name", "type", "analysis", "scale", "description")
ANALYSES = ("ordinal", "categorical", "numeric", "text")

_LISTENER = "The listener's id within this study."
_REHEARSAL = "True for simulated rehearsal data."
COLUMNS = {
    "trials": {
        "listener": _LISTENER,
        "trial": "The trial that the answer belongs to. One trial can hold several answers.",
        "kind": "The kind of trial: test, practice, anchor or attention.",
        "question": "The question answered. This codebook gives its type and scale.",
        "stimulus": "The pair, named by its clone; or the recording, when it was heard alone.",
        "speaker": "The person recorded or cloned.",
        "speaker_set": "The speaker's group.",
        "system": "The system that made the pair's clone; original for a real recording heard alone.",
        "source": "Whether the question was on the original or the clone. Empty for one on the pair.",
        "recording": "The recording that the question was on.",
        "original": "The pair's real recording.",
        "clone": "The pair's cloned recording.",
        "item": "The sentence.",
        "rating": "The point chosen on the question's scale, counting from 1 at its low end.",
        "response": "The option chosen or the text typed.",
        "options": "The options offered, joined by semicolons.",
        "expected": "The right response, where there is one.",
        "correct": "1 for a right response and 0 for a wrong one. Empty when not scored.",
        "score": "The number that the answer was scored as, such as a transcription's error rate.",
        "position": "The trial's place in this listener's order, counting from 1.",
        "side": "The place on the page of the recording that the question was on.",
        "recordings_shown": "The trial's recordings in the order shown, joined by semicolons.",
        "heard_first": "Whether the original or the clone was heard first.",
        "sentence_exposure": "1 the first time this listener heard the item, 2 the second, and so on.",
        "design_version": "The version of the study's recordings and wording that this listener met.",
        "rehearsal": _REHEARSAL,
    },
    "listeners": {
        "listener": _LISTENER,
        "included": "Whether the listener's answers enter the analysis.",
        "reasons": "The exclusion rules that the listener failed, joined by semicolons.",
        "flags": "Rules that the listener failed but that do not exclude, joined by semicolons.",
        "age_group": "The age group that the listener chose.",
        "gender": "The gender that the listener gave.",
        "rehearsal": _REHEARSAL,
    },
}

_TYPES = {"b": "true/false", "i": "number", "u": "number", "f": "number", "M": "time"}
_LABELS = TypeAdapter(list[str])


class QuestionEntry(NamedTuple):
    name: str
    type: str
    analysis: str
    scale: tuple[str, ...] = ()
    """Labels, lowest first."""
    description: str = ""


def build_codebook(
    trials: pd.DataFrame,
    listeners: pd.DataFrame | None,
    questions: Iterable[QuestionEntry],
    descriptions: Mapping[str, str] | None = None,
) -> pd.DataFrame:
    """`descriptions` explain columns beyond the standard ones."""
    rows = [
        (
            "questions",
            name,
            kind,
            analysis,
            json.dumps(scale, ensure_ascii=False) if scale else "",
            description,
        )
        for name, kind, analysis, scale, description in questions
    ]
    for table, frame in (("trials", trials), ("listeners", listeners)):
        meanings = {**COLUMNS[table], **(descriptions or {})}
        for name, dtype in () if frame is None else frame.dtypes.items():
            meaning = meanings.get(str(name), "Carried over from the study's own tables.")
            rows.append((table, str(name), _TYPES.get(dtype.kind, "text"), "", "", meaning))
    return pd.DataFrame(rows, columns=list(FIELDS))


def read_codebook(path: Path) -> pd.DataFrame:
    codebook = read_table(path, required=("table", "name", "analysis", "scale"), known=FIELDS)
    codebook = cells.parse(codebook, path, {"analysis": cells.one_of(ANALYSES), "scale": _scales})
    return codebook.reindex(columns=list(FIELDS), fill_value="").reset_index(drop=True)


def _scales(column: pd.Series, path: Path) -> pd.Series:
    reasons = {}
    for scale in filter(None, column.unique()):
        try:
            _LABELS.validate_json(scale)
        except ValidationError:
            reasons[scale] = '. Write a list of labels, lowest first, such as ["Low", "Middle", "High"].'
    cells.refuse(column, path, reasons)
    return column
