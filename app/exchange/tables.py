"""The one reader and the one writer of tables."""

import codecs
import re
from collections import Counter
from collections.abc import Collection, Iterator
from pathlib import Path
from statistics import median_low

import numpy as np
import pandas as pd

from ...stimuli.errors import InputError
from ...stimuli.files import replacing
from ...stimuli.listing import some
from .formats import cells
from .formats.grids import HEAD_ROWS, names_found, read_grid
from .formats.spelling import plain, suggestion

_CHUNK_ROWS = 20_000
_FORMULA = re.compile(r"(?!-[0-9.]+(e[+-]?[0-9]+)?\Z)[\s']*[=+\-@]")
"""Text that a spreadsheet would run. A negative number is not."""
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')


def read_table(
    path: Path,
    *,
    required: Collection[str] = (),
    known: Collection[str] = (),
    numbers: Collection[str] = (),
    remedy: str = "",
) -> pd.DataFrame:
    """A CSV, TSV or Excel table as text, indexed by the file's own row numbers. An empty cell is "".

    A header that differs from one of the given names only in case or spacing takes that name.
    The `numbers` columns that exist are floats. A `remedy` ends the message about missing columns.
    """
    names = [*required, *known, *numbers]
    table = with_header(read_grid(path, names), path, names)
    others = [name for name in table.columns if name not in names]
    if missing := [name for name in required if name not in table]:
        raise InputError(
            *(f"{path}: there is no column {name}.{_rename_hint(name, others)}" for name in missing),
            f"{path}: the columns found are {some(table.columns, 30)}. {remedy}".rstrip(),
        )
    return cells.parse(table, path, dict.fromkeys(numbers, cells.numbers))


def _rename_hint(name: str, others: list[str]) -> str:
    close = [other for other in others if suggestion(other, [name])]
    return f" If it is {close[0]}, rename that." if close else ""


def with_header(grid: pd.DataFrame, path: Path, names: Collection[str] = ()) -> pd.DataFrame:
    """The rows of a grid below its header, under the header's names."""
    position = header_position(grid, names)
    header: list[str] = grid.iloc[position].tolist()
    body = grid.iloc[position + 1 :]
    spellings = {plain(name): name for name in names}
    last_named = max(number for number, name in enumerate(header) if name)
    columns = {}
    for number, name in enumerate(header):
        if name:
            columns[number] = name if name in names else spellings.get(plain(name), name)
        elif len(rows := body.index[body[number] != ""]):
            if number > last_named:
                raise InputError(
                    f"{cells.place(path, rows)}: column {number + 1} has a value but no name. Name the "
                    "column, or put double quotes around a cell that holds the separator."
                )
            columns[number] = f"column_{number + 1}"
    if repeated := [name for name, count in Counter(columns.values()).items() if count > 1]:
        raise InputError(
            f"{path}, row {grid.index[position]}: more than one column is named {some(repeated, 30)}. "
            "Rename or remove the extra ones."
        )
    return body[list(columns)].set_axis(list(columns.values()), axis="columns")


def header_position(grid: pd.DataFrame, names: Collection[str] = ()) -> int:
    """The first row with the most of `names`; failing that, the first as full as the rows of data."""
    head: list[list[str]] = grid.head(HEAD_ROWS).to_numpy().tolist()
    found = [names_found(row, names) for row in head] if names else [0]
    # R and pandas leave the first name empty, above their row labels.
    filled = [1 + sum(map(bool, row[1:])) for row in head]
    usual = median_low(filled[len(filled) // 2 :])
    if max(found) > 1:
        return found.index(max(found))
    return next(position for position, count in enumerate(filled) if count >= usual)


def write_table(frame: pd.DataFrame, path: Path) -> None:
    with replacing(path) as file:
        file.writelines(csv_chunks(frame))


def csv_chunks(frame: pd.DataFrame) -> Iterator[bytes]:
    """A table as CSV, in UTF-8 with the mark by which Excel knows that encoding."""
    yield codecs.BOM_UTF8 + (",".join(map(_field, frame.columns)) + "\n").encode()
    for start in range(0, len(frame), _CHUNK_ROWS):
        columns = [_fields(column) for _, column in frame.iloc[start : start + _CHUNK_ROWS].items()]
        yield ("\n".join(map(",".join, zip(*columns, strict=True))) + "\n").encode(errors="replace")


def _fields(column: pd.Series) -> list[str]:
    """Each distinct value is formatted once, which makes this several times quicker than `to_csv`."""
    if column.dtype.kind in "OT":
        values = column.astype(object).tolist()
        of_value = {value: _field(value) for value in set(values)}
        return [of_value[value] for value in values]
    codes, distinct = pd.factorize(column, use_na_sentinel=False)
    of_code = [_field(value) for value in distinct.tolist()]
    return [of_code[code] for code in codes.tolist()]


def _field(value: object) -> str:
    if isinstance(value, bool | np.bool_):
        return "TRUE" if value else "FALSE"  # The one spelling that R, pandas and Excel all take as logical.
    text = cells.as_text(value)
    if _FORMULA.match(text):
        text = "'" + text
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text
