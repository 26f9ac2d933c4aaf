"""A table of results as text, as HTML for a notebook, and as plain data."""

from collections.abc import Mapping
from html import escape
from math import isfinite
from typing import Any

import pandas as pd

from ...stimuli.listing import some

SHARED = {"method": "Test", "family": "Holm family", "family_size": "Tests in the family"}
"""Columns that are the same in every row, which a printed table states once."""


def plain(value: Any) -> Any:
    """JSON has no NaN or infinity."""
    return None if isinstance(value, float) and not isfinite(value) else value


def as_records(table: pd.DataFrame) -> list[dict[str, Any]]:
    columns = [map(plain, column.tolist()) for _, column in table.items()]
    return [dict(zip(map(str, table.columns), row, strict=True)) for row in zip(*columns, strict=True)]


def held_note(held: Mapping[str, list[float]]) -> str:
    sentences = []
    for name, values in held.items():
        verb = "held at" if len(values) == 1 else "averaged over"
        sentences.append(f"{name} is {verb} {some(f'{value:.6g}' for value in values)}.")
    return " ".join(sentences)


def table_text(table: pd.DataFrame, note: str = "") -> str:
    shown, footnote = _readable(table)
    with pd.option_context("display.unicode.east_asian_width", True):
        return "\n".join(filter(None, [shown.to_string(index=False), footnote, note]))


def table_html(table: pd.DataFrame, note: str = "") -> str:
    shown, footnote = _readable(table)
    return f"{shown.to_html(index=False)}<p>{escape(f'{footnote} {note}'.strip())}</p>"


def _readable(table: pd.DataFrame) -> tuple[pd.DataFrame, str]:
    shown = table.map(_cell)
    if "estimable" not in table or table.empty:
        return shown, ""
    shown.loc[~table.estimable, "estimate"] = "not estimable"
    footnote = " ".join(f"{title}: {table[name].iloc[0]}." for name, title in SHARED.items() if name in table)
    idle = ["df"] if table.method.iloc[0] != "Satterthwaite t" else []
    return shown.drop(columns=["estimable", *SHARED, *idle], errors="ignore"), f"{footnote} 95% intervals."


def _cell(value: Any) -> str:
    if not isinstance(value, float):
        return str(value)
    if pd.isna(value):
        return ""
    return f"{value:.0f}" if 1000 <= abs(value) < 1e9 else f"{value:#.4g}"
