"""The codebook: what each column of an export means, and each question's type and scale."""

import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import pandas as pd
from pydantic import FiniteFloat, TypeAdapter, ValidationError

from .formats import cells
from .tables import read_table

FIELDS = ("table", "name", "type", "analysis", "scale", "description", "values", "follows_side")
ANALYSES = ("ordinal", "categorical", "numeric", "text")

_LISTENER = "The listener's id within this study."
_REHEARSAL = "True for simulated rehearsal data."
COLUMNS = {
    "trials": {
        "listener": _LISTENER,
        "trial": "The trial that the answer belongs to. One trial can hold several answers.",
        "kind": "The kind of trial: test, practice, anchor, gold or attention.",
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
        "value": "The scale's own number for the answer, such as −3 to 3. On a plain scale, the rating.",
        "response": "The option chosen or the text typed.",
        "options": "The options offered, joined by semicolons.",
        "expected": "The right response, where there is one.",
        "correct": "1 for a right response and 0 for a wrong one. Empty when not scored.",
        "score": "The number that the answer was scored as, such as a transcription's error rate.",
        "position": "The trial's place in this listener's order, counting from 1.",
        "side": "The place on the page of the recording that the question was on.",
        "recordings_shown": "The trial's recordings in the order shown, joined by semicolons.",
        "heard_first": "Whether the original or the clone was heard first.",
        "tested_system": "Of two systems compared, the one that a higher rating or value favours.",
        "baseline_system": "The system that tested_system was compared with.",
        "first_system": "Of the two systems compared, the one that was shown and heard first.",
        "slot_role": "On a MUSHRA page: test, hidden_reference, low_anchor or mid_anchor.",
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
    "audit": {
        "time": "When the action was taken (UTC).",
        "account": "The dashboard account that took it, or listener for one who withdrew.",
        "action": "What was done, such as include, exclude, undo or erase.",
        "listener": "The listener concerned, if any.",
        "reason": "The reason given. It is emptied when the listener is erased.",
    },
}

_TYPES = {"b": "true/false", "i": "number", "u": "number", "f": "number", "M": "time"}
_LABELS = TypeAdapter(list[str])
_VALUES = TypeAdapter(list[FiniteFloat])


class QuestionEntry(NamedTuple):
    name: str
    type: str
    analysis: str
    scale: tuple[str, ...] = ()
    """Labels, lowest first."""
    description: str = ""
    values: tuple[float, ...] = ()
    """The number that each label stands for. Empty for 1, 2, 3 and so on."""
    follows_side: bool | None = None
    """Whether the answer would be the opposite if a pair's recordings changed places. None if unknown."""


def question_rows(table: str, questions: Iterable[QuestionEntry]) -> list[dict[str, str]]:
    return [
        {
            **question._asdict(),
            "table": table,
            "scale": json.dumps(question.scale, ensure_ascii=False) if question.scale else "",
            "values": _numbers(question.values),
            "follows_side": {True: "true", False: "false", None: ""}[question.follows_side],
        }
        for question in questions
    ]


def _numbers(values: Sequence[float]) -> str:
    return json.dumps([int(value) if value == int(value) else value for value in values]) if values else ""


def column_rows(table: str, frame: pd.DataFrame, descriptions: Mapping[str, str]) -> list[dict[str, str]]:
    """`descriptions` explain columns beyond the standard ones."""
    meanings = {**COLUMNS[table], **descriptions}
    return [
        {
            "table": table,
            "name": str(name),
            "type": _TYPES.get(dtype.kind, "text"),
            "description": meanings.get(str(name), "Carried over from the study's own tables."),
        }
        for name, dtype in frame.dtypes.items()
    ]


def as_codebook(rows: Sequence[Mapping[str, str]]) -> pd.DataFrame:
    return pd.DataFrame([[row.get(field, "") for field in FIELDS] for row in rows], columns=list(FIELDS))


def build_codebook(
    trials: pd.DataFrame,
    listeners: pd.DataFrame | None,
    questions: Iterable[QuestionEntry],
    descriptions: Mapping[str, str] | None = None,
) -> pd.DataFrame:
    rows = [*question_rows("questions", questions), *column_rows("trials", trials, descriptions or {})]
    if listeners is not None:
        rows += column_rows("listeners", listeners, descriptions or {})
    return as_codebook(rows)


def read_codebook(path: Path) -> pd.DataFrame:
    codebook = read_table(path, required=("table", "name", "analysis", "scale"), known=FIELDS)
    codebook = cells.parse(codebook, path, {"analysis": cells.one_of(ANALYSES), "scale": _scales})
    codebook = codebook.reindex(columns=list(FIELDS), fill_value="")
    _check_values(codebook, path)
    sided = cells.one_of(("true", "false"))(codebook["follows_side"], path)
    return codebook.assign(follows_side=sided).reset_index(drop=True)


def _check_values(codebook: pd.DataFrame, path: Path) -> None:
    reasons = {}
    for scale, values in codebook.loc[codebook["values"] != "", ["scale", "values"]].to_numpy():
        try:
            numbers = _VALUES.validate_json(values)
        except ValidationError:
            numbers = []
        labels = _LABELS.validate_json(scale) if scale else numbers
        if not numbers or len(numbers) != len(labels) or numbers != sorted(set(numbers)):
            reasons[values] = ". Write one rising number for each label of the scale, such as [-1, 0, 1]."
    cells.refuse(codebook["values"], path, reasons)


def _scales(column: pd.Series, path: Path) -> pd.Series:
    reasons = {}
    for scale in filter(None, column.unique()):
        try:
            _LABELS.validate_json(scale)
        except ValidationError:
            reasons[scale] = '. Write a list of labels, lowest first, such as ["Low", "Middle", "High"].'
    cells.refuse(column, path, reasons)
    return column
