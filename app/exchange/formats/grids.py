"""A CSV, TSV or Excel file as a grid of text, before any row is taken for the header."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from ....stimuli.errors import InputError
from .files import decode, read_bytes
from .sheets import FEW_CELLS, MAX_COLUMNS, read_sheets
from .spelling import plain

MAX_MEGABYTES = 2000
MAX_CELLS = 200_000_000
MAX_CELLS_FOR_A_CHARACTER = 2
"""Every cell of a full row takes a separator. More cells than that come from filling up short rows."""
HEAD_ROWS = 40
"""The header and the separator are looked for in this many rows."""

_STRAY_COLUMNS = 100
_HEAD_CHARACTERS = 4_000_000
_GUARDED = re.compile(r"'[\s']*[=+\-@]")


def read_grid(path: Path, names: Collection[str] = ()) -> pd.DataFrame:
    """Every row that is not empty, indexed by its row number, with columns numbered from 0.

    `names` are column names to expect. They help to choose the separator, or a workbook's sheet.
    """
    data = read_bytes(path, megabytes=MAX_MEGABYTES)
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError(f"{path} is an old or password-protected Excel file. Save it as .xlsx or CSV.")
    if data.startswith(b'File type = "ooTextFile"'):
        raise InputError(f"{path} is in Praat's own format. Save the table as a tab-separated file.")
    raw = _sheet(data, path, names) if data.startswith(b"PK\x03\x04") else _delimited(data, path, names)
    filled = np.zeros(len(raw), dtype=bool)
    columns = {}
    for number, cells in raw.items():
        codes, values = pd.factorize(cells.to_numpy())
        texts = np.array([tidy(value) for value in values], dtype=object)
        filled |= (texts != "")[codes]
        columns[number] = pd.array(texts, dtype="str").take(codes)
    if not filled.any():
        raise InputError(f"{path} is empty.")
    grid = pd.DataFrame(columns, index=pd.RangeIndex(1, len(raw) + 1), copy=False)
    return grid if filled.all() else grid[filled]


def names_found(row: Iterable[str], names: Collection[str]) -> int:
    return len({plain(cell) for cell in row} & {plain(name) for name in names})


def tidy(text: str) -> str:
    """Without outer spaces or the apostrophe that stops a formula, and with accents composed."""
    if _GUARDED.match(text):
        text = text[1:]
    return (
        text.strip() if text.isascii() else unicodedata.normalize("NFC", text.strip("\ufeff\u200b").strip())
    )


def _delimited(data: bytes, path: Path, names: Collection[str]) -> pd.DataFrame:
    text = decode(data, path).replace("\0", "")
    heads = {separator: _head(text, separator) for separator in ",;\t|"}
    separator = max(heads, key=lambda separator: _fit(heads[separator], names))
    characters = len(text)
    if separator * _STRAY_COLUMNS in text:
        # A spreadsheet writes out every empty column up to one that was once touched.
        mark = re.escape(separator)
        text = re.sub(rf"(?<!{mark}){mark}{{{_STRAY_COLUMNS},}}+$", "", text, flags=re.MULTILINE)
    width = max(map(len, _head(text, separator)), default=0)
    _check_size(path, text.count("\n"), width, characters)
    try:
        return pd.read_csv(
            io.BytesIO(text.encode()),
            sep=separator,
            names=range(width + 1),  # With a spare, so that a stray separator at the end does no harm.
            dtype=object,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
        )
    except pd.errors.ParserError as error:
        if found := re.search(r"fields in line (\d+)", str(error)):
            raise InputError(
                f"{path}, row {found[1]}: more cells than the header has names. "
                f"Put double quotes around a cell that holds {separator!r}."
            ) from None
        if found := re.search(r"inside string starting at row (\d+)", str(error)):
            raise InputError(f"{path}, row {int(found[1]) + 1}: a double quote is never closed.") from None
        raise InputError(f"{path} cannot be read as a table. Save it as CSV or .xlsx.") from None


def _head(text: str, separator: str) -> list[list[str]]:
    csv.field_size_limit(_HEAD_CHARACTERS)
    lines = io.StringIO(text[:_HEAD_CHARACTERS])
    return list(islice(csv.reader(lines, delimiter=separator, skipinitialspace=True), HEAD_ROWS))


class _Fit(NamedTuple):
    """How much rows look like a table, the weightiest sign first."""

    expected_names: int
    rows_of_one_width: int
    width: int


def _fit(rows: list[list[str]], names: Collection[str]) -> _Fit:
    widths = Counter(len(row) for row in rows if len(row) > 1)
    width, count = widths.most_common(1)[0] if widths else (0, 0)
    return _Fit(_most_names(rows, names), count, width)


def _most_names(rows: list[list[str]], names: Collection[str]) -> int:
    return max((names_found(row, names) for row in rows[:HEAD_ROWS]), default=0) if names else 0


def _sheet(data: bytes, path: Path, names: Collection[str]) -> pd.DataFrame:
    """The visible sheet that has the most of `names`."""
    sheets = {title: rows for title, rows in read_sheets(data, path).items() if any(map(any, rows))}
    if not sheets:
        return pd.DataFrame()
    found = {title: _most_names(rows, names) for title, rows in sheets.items()}
    best = [title for title in sheets if found[title] == max(found.values())]
    if len(best) > 1:
        raise InputError(
            f"{path}: the table could be on any of the sheets {', '.join(best)}. "
            "Save the sheet that you mean as CSV, or hide the others."
        )
    return pd.DataFrame(sheets[best[0]], dtype=object)


def _check_size(path: Path, rows: int, columns: int, characters: int) -> None:
    if columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        raise InputError(f"{path} is past the limit of {MAX_COLUMNS:,} columns or {MAX_CELLS:,} cells.")
    if rows * columns > max(FEW_CELLS, MAX_CELLS_FOR_A_CHARACTER * characters):
        raise InputError(
            f"{path} has {columns:,} columns, which nearly all its rows stop far short of. "
            "Delete the empty columns and rows."
        )
