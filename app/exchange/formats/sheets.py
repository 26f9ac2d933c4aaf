"""The visible sheets of an Excel workbook, as rows of text."""

import io
import warnings
import zipfile
from pathlib import Path

from ....stimuli.errors import InputError
from .cells import as_text

MAX_UNPACKED_MEGABYTES = 2000
MAX_PACKING = 100
"""How many times its own size a workbook may unpack to. Real ones stay below about 30."""
MAX_CELLS = 40_000_000
MAX_COLUMNS = 16_384
"""Excel's own limit."""
FEW_CELLS = 5_000_000
"""A table may have this many, however small its file."""

_FEW_BYTES = 2_000_000
"""A workbook may unpack to this, however small it is."""
_BYTES_FOR_A_CELL = 2
"""A filled cell takes about 30, so only a sheet that is nearly all gaps has more cells than this allows."""

Rows = list[list[str]]


def read_sheets(data: bytes, path: Path) -> dict[str, Rows]:
    try:
        unpacked = sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist())
        if unpacked > min(MAX_UNPACKED_MEGABYTES * 1e6, max(_FEW_BYTES, MAX_PACKING * len(data))):
            raise InputError(
                f"{path} unpacks to {unpacked / 1e6:,.0f} MB, past the limit of {MAX_PACKING} times its size "
                f"or {MAX_UNPACKED_MEGABYTES:,} MB. Save the table as CSV."
            )
        with warnings.catch_warnings(action="ignore"):
            return _sheets(data, path, min(MAX_CELLS, max(FEW_CELLS, unpacked // _BYTES_FOR_A_CELL)))
    except InputError:
        raise
    except Exception:  # A damaged workbook fails in the zip, XML or cell layer, each in its own way.
        raise InputError(f"{path} cannot be read as an Excel workbook. Save it as .xlsx or CSV.") from None


def _sheets(data: bytes, path: Path, most_cells: int) -> dict[str, Rows]:
    from openpyxl import load_workbook

    sheets: dict[str, Rows] = {}
    cells_left = most_cells
    for sheet in load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets:
        if sheet.sheet_state != "visible":
            continue
        sheet.reset_dimensions()  # Some programs record the wrong extent.
        rows, width = [], 1
        for row in sheet.iter_rows(values_only=True):
            rows.append(row)
            width = max(width, len(row))
            if width > MAX_COLUMNS:
                raise InputError(f"{path} is past the limit of {MAX_COLUMNS:,} columns.")
            if len(rows) * width > cells_left:
                raise InputError(
                    f"{path} is past the limit of {most_cells:,} cells for a workbook of its size. Delete "
                    f"the empty rows and columns of the sheet {sheet.title}, or save the table as CSV."
                )
        cells_left -= len(rows) * width
        sheets[sheet.title] = [[*map(as_text, row), *[""] * (width - len(row))] for row in rows]
    return sheets


def sheet_titles(path: Path) -> list[str]:
    """Of a workbook that has been read."""
    from openpyxl import load_workbook

    with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
        return list(load_workbook(file, read_only=True).sheetnames)
