"""A CSV, TSV or Excel file as a grid of text, before any row is taken for the header."""

import csv
import io
import re
import unicodedata
import warnings
import zipfile
from collections import Counter
from collections.abc import Collection, Iterable
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from ....stimuli.errors import InputError
from .cells import as_text
from .files import decode, read_bytes
from .spelling import plain

MAX_MEGABYTES = 2000
MAX_COLUMNS = 16_384
MAX_CELLS = 200_000_000
MAX_WORKBOOK_CELLS = 40_000_000
HEAD_ROWS = 40
"""The header and the separator are looked for in this many rows."""

_HEAD_CHARACTERS = 4_000_000
_GUARDED = re.compile(r"'[\s']*[=+\-@]")


def read_grid(path: Path, names: Collection[str] = ()) -> pd.DataFrame:
    """Every row that is not empty, indexed by its row number, with columns numbered from 0.

    `names` are column names to expect. They help to choose the separator, or a workbook's sheet.
    """
    data = read_bytes(path, megabytes=MAX_MEGABYTES)
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError(f"{path} is an old or password-protected Excel file. Save it as .xlsx or CSV.")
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


def sheet_titles(path: Path) -> list[str]:
    """Of a workbook that `read_grid` has read."""
    from openpyxl import load_workbook

    with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
        return list(load_workbook(file, read_only=True).sheetnames)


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
    # One spare column, so that a stray separator at the end of a later row does no harm.
    width = max(map(len, heads[separator]), default=0) + 1
    _check_size(path, text.count("\n"), width - 1, MAX_CELLS)
    try:
        return pd.read_csv(
            io.BytesIO(text.encode()),
            sep=separator,
            names=range(width),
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


def _fit(rows: list[list[str]], names: Collection[str]) -> tuple[int, int, int]:
    """How much rows look like a table: expected names, then rows of one width, then that width."""
    widths = Counter(len(row) for row in rows if len(row) > 1)
    width, count = widths.most_common(1)[0] if widths else (0, 0)
    return _most_names(rows, names), count, width


def _most_names(rows: list[list[str]], names: Collection[str]) -> int:
    return max((names_found(row, names) for row in rows[:HEAD_ROWS]), default=0) if names else 0


def _sheet(data: bytes, path: Path, names: Collection[str]) -> pd.DataFrame:
    """The visible sheet that has the most of `names`."""
    sheets = {title: rows for title, rows in _sheets(data, path).items() if any(map(any, rows))}
    if not sheets:
        return pd.DataFrame()
    found = {title: _most_names(rows, names) for title, rows in sheets.items()}
    best = [title for title in sheets if found[title] == max(found.values())]
    if len(best) > 1:
        raise InputError(
            f"{path}: the table could be on any of the sheets {', '.join(best)}. "
            "Save the sheet that you mean as CSV, or hide the others."
        )
    rows = sheets[best[0]]
    width = max(map(len, rows))
    _check_size(path, len(rows), width, MAX_WORKBOOK_CELLS)
    return pd.DataFrame([row + [""] * (width - len(row)) for row in rows], dtype=object)


def _sheets(data: bytes, path: Path) -> dict[str, list[list[str]]]:
    from openpyxl import load_workbook

    sheets: dict[str, list[list[str]]] = {}
    try:
        if sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist()) > MAX_MEGABYTES * 1e6:
            raise InputError(f"{path} unpacks to more than the limit of {MAX_MEGABYTES} MB.")
        with warnings.catch_warnings(action="ignore"):
            for sheet in load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets:
                if sheet.sheet_state != "visible":
                    continue
                sheet.reset_dimensions()  # Some programs record the wrong extent.
                rows = sheets[sheet.title] = []
                for row in sheet.iter_rows(values_only=True):
                    rows.append([as_text(value) for value in row])
                    _check_size(path, len(rows), len(row), MAX_WORKBOOK_CELLS)
    except InputError:
        raise
    except Exception:  # A damaged workbook fails in the zip, XML or cell layer, each in its own way.
        raise InputError(f"{path} cannot be read as an Excel workbook. Save it as .xlsx or CSV.") from None
    return sheets


def _check_size(path: Path, rows: int, columns: int, cells: int) -> None:
    if columns > MAX_COLUMNS or rows * columns > cells:
        raise InputError(f"{path} is past the limit of {MAX_COLUMNS:,} columns or {cells:,} cells.")
