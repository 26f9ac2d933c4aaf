"""A table of answers, long (a row for each trial) or wide (a row for each listener)."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from ....stimuli.errors import InputError
from ..formats import cells
from ..formats.spelling import plain
from ..tables import read_table
from .export import Export, row_names, stack, without_repeats
from .mapping import ImportMapping
from .mturk import WORKER, as_mturk, is_mturk
from .webmushra import PAGE, as_webmushra, is_webmushra

_RECOGNISED_BY = ("session_test_id", PAGE, WORKER, "AssignmentId", "AssignmentStatus")


def read_plain_table(files: Sequence[Path], mapping: ImportMapping | None) -> Export:
    """Without a `listener` column in the mapping, each row is a listener.

    The results of webMUSHRA and MTurk are known by their columns. Several files get the column `file`.
    """
    named = [mapping.listener or "", *(answer.column for answer in mapping.answers)] if mapping else []
    tables = {path: _read(path, list(filter(None, named))) for path in files}
    added = {"file"} if len(tables) > 1 and not any("file" in table for table in tables.values()) else set()
    name, rows = stack({path: t.assign(file=path.stem) if added else t for path, t in tables.items()})
    if rows.empty:
        raise InputError(f"{name} has a header but no rows.")
    export = Export(name, rows, pd.Series(row_names(len(rows)), rows.index), used=added)
    if is_mturk(export):
        export = as_mturk(export, mapping)
    elif is_webmushra(export):
        export = as_webmushra(export)
    if mapping and mapping.response_id:
        rows, notes = without_repeats(export.rows, export.column(mapping.response_id), name)
        export.notes.extend(notes)
        export = replace(export, rows=rows, listeners=export.listeners.loc[rows.index])
    if mapping and mapping.listener:
        export = replace(export, listeners=cells.identifiers(export.column(mapping.listener), name))
    return export


def _read(path: Path, named: list[str]) -> pd.DataFrame:
    """The columns that a tool is known by get its spelling back, from `Worker ID` too."""

    def letters(name: str) -> str:
        return plain(name).replace("_", "")

    table = read_table(path, known=[*_RECOGNISED_BY, *named])
    spellings = {letters(name): name for name in reversed(table.columns) if name not in named}
    absent = [name for name in _RECOGNISED_BY if name not in table and letters(name) in spellings]
    renamed = table.rename(columns={spellings[letters(name)]: name for name in absent})
    return renamed if {WORKER, "AssignmentStatus"} <= set(renamed) or "session_test_id" in renamed else table
