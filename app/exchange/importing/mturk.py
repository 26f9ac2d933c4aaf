"""A batch of results from Amazon's Mechanical Turk: a row for each assignment."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import pandas as pd

from ....stimuli.errors import InputError
from ..formats import cells
from ..formats.spelling import plain
from .export import Export, translated, without_repeats
from .jspsych import cell_text
from .mapping import ImportMapping

WORKER = "WorkerId"
_PACKED = "Answer.taskAnswers"
"""Where a form made of crowd elements puts all its answers, as JSON."""


def is_mturk(export: Export) -> bool:
    return all(export.find(name) for name in (WORKER, "AssignmentStatus"))


def as_mturk(export: Export, mapping: ImportMapping | None) -> Export:
    """Without rejected assignments, and with a column for each answer. A worker may do any number of HITs."""
    rows, notes = export.rows, export.notes
    statuses = translated(export.column("AssignmentStatus"), plain)
    if mapping and mapping.statuses is not None:
        refused = ~statuses.isin([plain(status) for status in mapping.statuses])
    else:
        refused = statuses == "rejected"
        if export.find("Reject"):  # The requester's verdict, not yet uploaded.
            refused |= ~export.column("Reject").str.lower().isin(cells.MISSING)
    ids = (
        export.column("AssignmentId") if export.find("AssignmentId") else rows.index.to_series().astype("str")
    )
    refused = ids.isin(ids[refused])  # An earlier download may still show it as submitted.
    if refused.all():
        raise InputError(f"{export.name}: every assignment is rejected. List those to keep under `statuses`.")
    if refused.any():
        notes.append(f"Assignments set aside as rejected: {ids[refused].nunique():,}.")
    rows, repeats = without_repeats(rows[~refused], ids[~refused], export.name)
    notes += repeats
    export.used.update(name for name in rows.columns if not name.lower().startswith(("input.", "answer.")))
    workers = cells.identifiers(export.column(WORKER).loc[rows.index], export.name)
    return replace(export, rows=_one_column_each(_unpacked(rows)), listeners=workers, any_length=True)


def _unpacked(rows: pd.DataFrame) -> pd.DataFrame:
    if _PACKED not in rows:
        return rows
    answers = pd.DataFrame([dict(_answers_in(text)) for text in rows[_PACKED]], rows.index)
    return rows.drop(columns=[_PACKED, *answers], errors="ignore").join(answers.astype("str").fillna(""))


def _answers_in(text: str) -> Iterator[tuple[str, str]]:
    with suppress(ValueError, TypeError, LookupError, AttributeError, RecursionError):
        for name, value in json.loads(text)[0].items():
            if isinstance(value, dict):
                yield from ((f"Answer.{name}.{part}", cell_text(inner)) for part, inner in value.items())
            else:
                yield f"Answer.{name}", cell_text(value)
        return
    yield _PACKED, text


def _one_column_each(rows: pd.DataFrame) -> pd.DataFrame:
    """Radio buttons come as Answer.q.1, Answer.q.2 and so on, one of them true. Answer.q then says which."""
    groups: dict[str, dict[str, pd.Series]] = {}
    for name in rows.columns:
        question, _, option = name.rpartition(".")
        if question.startswith("Answer.") and question not in rows:
            words = rows[name].str.lower()
            if words.isin(["true", "false", ""]).all():
                groups.setdefault(question, {})[option] = words == "true"
    for question, options in groups.items():
        ticks = pd.DataFrame(options)
        if len(options) > 1 and ticks.sum(axis="columns").max() == 1:
            chosen = ticks.idxmax(axis="columns").where(ticks.any(axis="columns"), "")
            rows = rows.assign(**{question: chosen.astype("str")})
    return rows
