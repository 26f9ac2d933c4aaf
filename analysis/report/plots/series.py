"""The groups of a figure's rows, and the colour and shape of each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

INK, GREY, PALE = "#26323c", "#8b959e", "#e4e8eb"
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
"""Okabe and Ito's palette, which colour-blind readers can tell apart."""
MARKERS = "os^Dv<>PX"


@dataclass(frozen=True)
class Series:
    name: str
    colour: str
    marker: str


def series_of(data: pd.DataFrame, speaker_sets: Sequence[str]) -> list[Series]:
    """Speaker sets take colours from the front of the palette, and other series the ones after them."""
    column = _series_column(data)
    if column is None:
        return [Series("", INK, "o")]
    names = levels(data[column])
    order = [*speaker_sets, *(name for name in names if name not in speaker_sets and name != "")]
    named = [
        Series(name, COLOURS[place % len(COLOURS)], MARKERS[place % len(MARKERS)])
        for place, name in enumerate(order)
        if name in names
    ]
    return [Series("", INK, "o"), *named] if "" in names else named


def by_series(rows: pd.DataFrame, series: Sequence[Series]) -> Iterator[tuple[Series, pd.DataFrame]]:
    """Each series that has any of these rows, with its own."""
    column = _series_column(rows)
    for one in series:
        own = rows[rows[column] == one.name] if column else rows
        if len(own):
            yield one, own


def offsets(count: int) -> list[float]:
    """Shifts between -0.4 and 0.4 that keep this many series clear of one another."""
    return [(place - (count - 1) / 2) * 0.8 / count for place in range(count)]


def levels(column: "pd.Series[Any]") -> list[Any]:
    values = column.dropna().drop_duplicates()
    return list(values.sort_values() if isinstance(column.dtype, pd.CategoricalDtype) else values)


def split(data: pd.DataFrame, column: str) -> dict[str, pd.DataFrame]:
    """The rows of each level of a column; all rows under "" if there is no such column."""
    if column not in data:
        return {"": data}
    return {level: data[data[column] == level] for level in levels(data[column])}


def _series_column(data: pd.DataFrame) -> str | None:
    return next((column for column in ("speaker_set", "series") if column in data), None)
