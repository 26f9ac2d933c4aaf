"""From the cells that a mapping calls answers to a trial table."""

from collections.abc import Collection, Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from ....stimuli.errors import InputError
from ....stimuli.listing import some
from ....stimuli.manifest import ORIGINAL
from ..answer_tables import KINDS, SOURCES, unlabelled
from ..codebook import COLUMNS
from ..formats import cells
from .export import Export, translated
from .labels import with_stimulus_labels
from .mapping import FIELDS, LABELS, SYSTEM_FIELDS, AnswerCells, ImportMapping, MappedQuestion, value_key
from .outcomes import with_outcomes
from .qualtrics import display_orders
from .selection import Selection, select

_ALWAYS = ("listener", "kind", "question", "stimulus", "speaker", "speaker_set", "system", "source", "rating")
_NUMBERS = ("rating", "score", "correct", "display_order")
_PARSERS: dict[str, cells.Parser] = {
    **dict.fromkeys(LABELS, lambda column, path: cells.labels(cells.whole(column), path)),
    **dict.fromkeys(("system", *SYSTEM_FIELDS), lambda column, path: cells.labels(_originals(column), path)),
    "source": cells.one_of(SOURCES),
    "kind": cells.one_of(KINDS, default="test"),
    **dict.fromkeys(("position", "confidence"), cells.numbers),
}


def given(values: pd.Series, missing: Collection[str]) -> pd.Series:
    """The cells that hold an answer."""
    absent = set(map(value_key, missing))
    return values[~values.isin([text for text in values.unique() if not text or value_key(text) in absent])]


def build_trials(export: Export, mapping: ImportMapping, mapping_path: Path) -> pd.DataFrame:
    """One row per answer, in the export's order, indexed like the export's rows."""
    orders = display_orders(export)
    taken: dict[str, pd.Index] = {}
    parts, problems = [], []
    for number, answer in enumerate(mapping.answers, start=1):
        try:
            for selection in select(export, answer):
                # A cell belongs to the first entry that selects it, so that it is never counted twice.
                name, values = str(selection.values.name), selection.values
                before = taken.get(name, values.index[:0])
                taken[name] = before.union(values.index, sort=False)
                part = _answers(selection, values[~values.index.isin(before)], answer, mapping)
                parts.append(
                    part.assign(display_order=orders[name].reindex(part.index)) if name in orders else part
                )
        except InputError as error:
            problems += [f"{mapping_path}, answers[{number}]: {problem}" for problem in error.problems]
    if problems:
        raise InputError(*problems[:50])
    for name, rows in taken.items():
        if len(left := given(export.rows[name].drop(rows), mapping.missing)):
            export.notes.append(
                f"{cells.place(export.name, left.index)}: no entry of `answers` takes {name}."
            )
    trials = pd.concat(parts)
    if trials.empty:
        raise InputError(f"The cells that {mapping_path} lists under `answers` are all empty.")
    trials = trials.iloc[np.argsort(export.rows.index.get_indexer(trials.index), kind="stable")]
    trials = trials.assign(
        **{name: np.nan if name in _NUMBERS else "" for name in _ALWAYS if name not in trials}
    )
    trials = trials.fillna({name: "" for name in trials.columns if name not in _NUMBERS})
    trials = with_stimulus_labels(trials, mapping, mapping_path)
    cells.refuse_totals(trials["listener"], export.name)
    trials = _by_type(cells.parse(trials, export.name, _PARSERS), mapping, mapping_path, export.name)
    trials = _finished(trials, mapping)
    for name in mapping.keep:
        if name in (*COLUMNS["trials"], *trials.columns):
            raise InputError(
                f"{mapping_path}, keep: {name} is a column of the trial table already. Leave it out."
            )
        trials[name] = export.carried(name).loc[trials.index].to_numpy()
    if unnamed := unlabelled(trials, export.name):
        raise InputError(*unnamed)
    return trials


def _by_type(trials: pd.DataFrame, mapping: ImportMapping, mapping_path: Path, path: Path) -> pd.DataFrame:
    """With the columns that each question's type adds."""
    parts = []
    for name, answers in trials.assign(_place=range(len(trials))).groupby("question"):
        try:
            parts.append(
                with_outcomes(answers, mapping.questions[str(name)], (ORIGINAL, *mapping.original), path)
            )
        except InputError as error:
            where = f"{mapping_path}, questions.{name}"
            raise InputError(*(f"{where}: {problem}" for problem in error.problems)) from None
    trials = pd.concat(parts).sort_values("_place").drop(columns=["_place", "second_system"], errors="ignore")
    return trials.fillna(dict.fromkeys(trials.select_dtypes(exclude="number").columns, ""))


def _answers(
    selection: Selection, values: pd.Series, answer: AnswerCells, mapping: ImportMapping
) -> pd.DataFrame:
    question = mapping.questions[answer.question]
    codes = dict(zip(answer.scale, question.labels, strict=True)) if answer.scale else None
    codes = codes or question.scale or question.options or {}
    name = selection.export.name
    selection.export.carried(str(values.name))
    listed = set(map(value_key, codes))
    missing = [text for text in (*mapping.missing, *cells.MISSING) if value_key(text) not in listed]
    values = given(values, mapping.missing if question.type == "text" else missing)
    part = pd.DataFrame(
        {"listener": selection.export.listeners.loc[values.index], "question": answer.question}
    )
    for field in FIELDS:
        template = getattr(answer, field) or (f"{{{field}}}" if field in selection.parts else None)
        if template:
            part[field] = selection.fill(template, values.index)
    if "stimulus" not in part and not (question.type and set(SYSTEM_FIELDS) & set(part)):
        named = [label for label in ("speaker", "system", "item") if label in part]
        column = str(values.name) if selection.export.listeners.is_unique else ""
        part["stimulus"] = part[named[0]].str.cat(part[named[1:]], sep="/") if len(named) > 1 else column
    if question.analysis == "numeric":
        return part.assign(score=cells.numbers(values, name))
    part["response"] = decoded(values, codes, name) if codes else values
    if "expected" in part:
        spellings = {label: label for label in codes.values()} | dict(codes) | {"": ""}
        expected = decoded(part["expected"], spellings, name) if codes else part["expected"]
        right = translated(part["response"], value_key) == translated(expected, value_key)
        part = part.assign(expected=expected, correct=right.astype(float).where(expected != ""))
    return part.assign(rating=_ratings(part["response"], question))


def decoded(values: pd.Series, codes: Mapping[str, str], path: Path) -> pd.Series:
    labels = {value_key(code): label for code, label in codes.items()}
    found = {text: labels.get(value_key(text)) for text in values.unique()}
    remedy = f", which is not among {some(codes, 30)}. Add it there, or to `missing`."
    cells.refuse(values, path, {text: remedy for text, label in found.items() if label is None})
    return values.map(found).astype("str")


def _ratings(responses: pd.Series, question: MappedQuestion) -> pd.Series:
    points = {label: point for point, label in enumerate(question.labels, start=1)} if question.scale else {}
    return responses.map(points).astype(float)


def _originals(systems: pd.Series) -> pd.Series:
    return systems.mask(translated(systems, str.casefold) == ORIGINAL, ORIGINAL)


def _finished(trials: pd.DataFrame, mapping: ImportMapping) -> pd.DataFrame:
    systems = set(trials.filter(["system", *SYSTEM_FIELDS]).to_numpy().ravel()) if mapping.original else set()
    if unknown := [name for name in mapping.original if name not in systems]:
        raise InputError(f"`original` in the mapping names {some(unknown, 30)}, which no answer has.")
    real = trials["system"].isin([ORIGINAL, *mapping.original])
    # Where a question was asked of real recordings too, the system tells the source.
    implied = (trials["source"] == "") & trials["question"].isin(trials["question"][real].unique())
    trials["source"] = trials["source"].mask(implied & real, "original").mask(implied & ~real, "clone")
    if "position" in trials:
        trials["position"] = trials.groupby("listener")["position"].rank(method="dense").to_numpy()
    standard = [name for name in COLUMNS["trials"] if name in trials]
    return trials[[*standard, *(name for name in trials.columns if name not in standard)]]
