"""Qualtrics exports: current (three header rows), 2016 (three, the last not JSON) and legacy (two)."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from ....stimuli.errors import InputError
from ....stimuli.listing import some
from ..formats import cells
from ..formats.grids import read_grid
from ..formats.spelling import plain
from ..tables import header_position
from .export import Export, row_names, stack, translated, without_repeats
from .mapping import ImportMapping, value_key

METADATA = (
    *("ResponseId", "ResponseSet", "StartDate", "EndDate", "RecordedDate", "Status", "Finished", "Progress"),
    *("Duration (in seconds)", "DistributionChannel", "UserLanguage", "IPAddress", "ExternalReference"),
    *("RecipientName", "RecipientLastName", "RecipientFirstName", "RecipientEmail"),
    *("LocationLatitude", "LocationLongitude", "LocationAccuracy"),
)

_BY_NAME = {name.lower(): name for name in METADATA} | {
    "_recordid": "ResponseId",
    "externaldatareference": "ExternalReference",
}
_LEGACY = {"name": "RecipientName", "emailaddress": "RecipientEmail"}
_IMPORT_ID = re.compile(r"""\{\s*["']ImportId["']\s*:\s*["']([^"']*)""")
_RESPONSE_CELL = re.compile(r"R_\w+|[0-9]+")
_METADATA_COLUMNS = 17
"""Qualtrics puts at most this many columns of its own before the questions."""
_PREVIEW, _TEST, _SPAM = 1, 2, 8
"""Bits of a numeric Status."""
_NOT_REAL = re.compile("preview|test|spam|预览|預覽|测试|測試|垃圾|vorschau")
_REAL = re.compile(r"(\A|_)ip|import|offline|\Aex\Z|normal|导入|离线|\A\Z")


def read_qualtrics(files: Sequence[Path], mapping: ImportMapping | None) -> Export:
    """Without a mapping every response is kept, so that a draft can be made from test responses."""
    parts = {path: _read_file(path) for path in files}
    headings = {name: text for _, texts in parts.values() for name, text in texts.items()}
    name, rows = stack({path: table for path, (table, _) in parts.items()})
    if rows.empty:
        raise InputError(f"{name} holds no responses.")
    notes: list[str] = []
    if "ResponseId" in rows:
        rows, notes = without_repeats(rows, rows["ResponseId"], name)
    listeners = rows.get("ResponseId", pd.Series(row_names(len(rows)), rows.index))
    if mapping:
        real = _real(rows, name, mapping.statuses)
        if not real.any():
            raise InputError(
                f"{name}: all {len(rows):,} responses are previews, tests or spam. To import them all the "
                "same, list their Status under `statuses` in the mapping."
            )
        if not real.all():
            notes.append(f"Responses set aside as previews, tests or spam: {(~real).sum():,}.")
        rows, listeners = rows[real], listeners[real]
    return Export(name, rows, listeners, headings, notes=notes, used=set(METADATA))


def _read_file(path: Path) -> tuple[pd.DataFrame, dict[str, str]]:
    grid = read_grid(path, METADATA)
    start = _header_start(grid, path)
    header = _header_rows(grid.iloc[start : start + 3].to_numpy().tolist())
    names = header[0]
    has_texts = len(header) > 1 and not any(map(_IMPORT_ID.match, header[1]))
    texts = header[1] if has_texts else [""] * len(names)
    body = grid.iloc[start + len(header) :]
    for row in header:  # Exports that were pasted together repeat their header.
        body = body[(body.to_numpy() != row).any(axis=1)]
    seen: Counter[str] = Counter()
    columns = {}
    for number, (name, text) in enumerate(zip(names, texts, strict=True)):
        if name := _standard_name(name, text, header[-1][number]):
            seen[name] += 1
            columns[number] = name if seen[name] == 1 else f"{name} ({seen[name]})"
        elif len(rows := body.index[body[number] != ""]):
            raise InputError(
                f"{cells.place(path, rows)}: column {number + 1} has a value but no name. Name it."
            )
    table = body[list(columns)].set_axis(list(columns.values()), axis="columns")
    if table.columns.has_duplicates:
        raise InputError(f"{path}: rename the columns {some(table.columns[table.columns.duplicated()], 30)}.")
    return table, {name: " ".join(texts[number].split()) for number, name in columns.items()}


def _header_rows(head: list[list[str]]) -> list[list[str]]:
    """The rows down to that of import ids. Without one, the names and any row of question texts."""
    for count, row in enumerate(head[1:], start=2):
        if any(map(_IMPORT_ID.match, row)):
            return head[:count]
    second_is_a_response = len(head) > 1 and any(map(_RESPONSE_CELL.fullmatch, head[1][:_METADATA_COLUMNS]))
    return head[:1] if second_is_a_response else head[:2]


def _header_start(grid: pd.DataFrame, path: Path) -> int:
    head = grid.head(20).to_numpy().tolist()
    for position, row in enumerate(head):
        if {plain(cell) for cell in row} & {"v1", "v7", "responseid", "startdate", "finished"}:
            return position
    if any(_IMPORT_ID.match(cell) for row in head for cell in row):
        return header_position(grid)
    raise InputError(f"{path} has no Qualtrics header. Download it again, or use `soundalike import table`.")


def _standard_name(name: str, text: str, last_header: str) -> str:
    """Metadata goes by one name in every generation and language."""
    if re.fullmatch(r"[Vv]([1-9]|10)", name) and (legacy := (_BY_NAME | _LEGACY).get(text.lower())):
        return legacy
    if found := _IMPORT_ID.match(last_header):
        return _BY_NAME.get(found[1].lower().rpartition("-")[2], name)
    return _BY_NAME.get(name.lower().replace(" ", ""), _BY_NAME.get(name.lower(), name))


def _real(rows: pd.DataFrame, name: Path, statuses: Sequence[str] | None) -> pd.Series:
    status = rows.get("Status", pd.Series("", rows.index, name="Status"))
    if statuses is not None:
        return translated(status, value_key).isin(list(map(value_key, statuses)))
    verdicts = {text: _is_real(value_key(text)) for text in status.unique()}
    remedy = ", which is not known. List the statuses of real responses under `statuses` in the mapping."
    cells.refuse(status, name, {text: remedy for text, real in verdicts.items() if real is None})
    channel = rows.get("DistributionChannel", pd.Series("", rows.index))
    return status.map(verdicts).astype(bool) & ~channel.str.lower().isin(["preview", "test"])


def _is_real(status: str) -> bool | None:
    if re.fullmatch("[0-9]{1,3}", status):
        return not int(status) & (_PREVIEW | _TEST | _SPAM)
    return False if _NOT_REAL.search(status) else True if _REAL.search(status) else None


def display_orders(export: Export) -> dict[str, pd.Series]:
    """For each column whose order was random, its place on each row, counting from 1.

    `Q6_DO` = `9|17|2` puts `Q6_17` second, and a block's `Q3|Q1` puts `Q1` and `Q1_2` second.
    """
    if not export.headings:
        return {}
    places: dict[str, dict[object, int]] = {}
    for order in (name for name in export.rows.columns if name.endswith("_DO")):
        for row, text in export.rows[order].items():
            for place, shown in enumerate(filter(None, text.split("|")), start=1):
                inner = f"{order.removesuffix('_DO')}_{shown}"
                places.setdefault(inner if inner in export.rows else shown, {})[row] = place
    found = {name: places.get(name.rpartition("_")[0]) or places.get(name) for name in export.rows.columns}
    return {name: pd.Series(rows, dtype=float) for name, rows in found.items() if rows}
