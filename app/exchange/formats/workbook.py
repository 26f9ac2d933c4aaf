"""An export as one Excel workbook."""

import math
from pathlib import Path

import pandas as pd
from xlsxwriter import Workbook
from xlsxwriter.worksheet import Worksheet

from ....stimuli.files import replacing
from ....stimuli.progress import Progress, silent
from ..dataset import Dataset, dataset_tables
from .cells import as_text

SHEET_ROWS = 1_048_575
"""Excel's limit, less the header. A longer table goes on in sheets such as `trials 2`."""

_CHUNK_ROWS = 5000


def write_workbook(
    dataset: Dataset, path: Path, *, everything: bool = False, progress: Progress = silent
) -> None:
    tables = dataset_tables(dataset, everything=everything)
    done, total = 0, sum(map(len, tables.values()))
    with replacing(path) as file, Workbook(file, {"constant_memory": True, "use_zip64": True}) as book:
        bold = book.add_format({"bold": True})
        for name, table in tables.items():
            for part, first in enumerate(range(0, len(table) or 1, SHEET_ROWS), start=1):
                sheet = book.add_worksheet(name if part == 1 else f"{name} {part}")
                sheet.freeze_panes(1, 0)
                for column, title in enumerate(table.columns):
                    sheet.set_column(column, column, max(12, len(title) + 2))
                    sheet.write_string(0, column, title, bold)
                rows = table.iloc[first : first + SHEET_ROWS]
                for start in range(0, len(rows), _CHUNK_ROWS):
                    chunk = rows.iloc[start : start + _CHUNK_ROWS]
                    _write_rows(sheet, start + 1, chunk)
                    done += len(chunk)
                    progress(done, total)


def _write_rows(sheet: Worksheet, first: int, rows: pd.DataFrame) -> None:
    """Text is written as text, so that `007` keeps its zeros and `=1+1` is no formula."""
    for row, values in enumerate(rows.to_numpy(dtype=object).tolist(), start=first):
        for column, value in enumerate(values):
            if isinstance(value, bool):
                sheet.write_boolean(row, column, value)
            elif isinstance(value, int | float) and math.isfinite(value):
                sheet.write_number(row, column, value)
            elif text := as_text(value):
                sheet.write_string(row, column, text)
