"""A plain table of answers, long (a row for each trial) or wide (a row for each listener)."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from ....stimuli.errors import InputError
from ..formats import cells
from ..tables import read_table
from .export import Export, row_names, stack, without_repeats
from .mapping import ImportMapping


def read_plain_table(files: Sequence[Path], mapping: ImportMapping | None) -> Export:
    """Without a `listener` column in the mapping, each row is a listener."""
    named = [mapping.listener or "", *(answer.column for answer in mapping.answers)] if mapping else []
    name, rows = stack({path: read_table(path, known=list(filter(None, named))) for path in files})
    if rows.empty:
        raise InputError(f"{name} has a header but no rows.")
    export = Export(name, rows, pd.Series(row_names(len(rows)), rows.index))
    if mapping and mapping.response_id:
        rows, notes = without_repeats(rows, export.column(mapping.response_id), name)
        export = replace(export, rows=rows, listeners=export.listeners.loc[rows.index], notes=notes)
    if mapping and mapping.listener:
        export = replace(export, listeners=cells.identifiers(export.column(mapping.listener), name))
    return export
