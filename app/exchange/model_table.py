"""Any table, with the columns of a formula read as numbers or as factors."""

import re
from collections.abc import Mapping
from functools import partial
from pathlib import Path

import pandas as pd

from ...analysis.models.formula import Formula
from ...stimuli.errors import InputError
from .formats import cells
from .tables import read_table

NAMES = ("listener", "stimulus", "recording", "speaker", "speaker_set", "system", "item")
"""Columns that hold names even when these are numbers."""


def read_model_table(
    path: Path,
    formula: Formula,
    levels: Mapping[str, list[str]],
    where: Mapping[str, list[str]],
    ordinal: bool,
) -> tuple[pd.DataFrame, list[str]]:
    """The formula's columns in the rows that `where` keeps, and what the reader of a result must be told."""
    used = [formula.response, *formula.variables]
    table = read_table(path, required=list(dict.fromkeys([*used, *levels, *where])))
    for name, values in where.items():
        _require(table[name], path, values)
        table = table[table[name].isin(values)]
    if table.empty:
        raise InputError(f"{path}: there are no rows to fit.")
    questions = list(table.question[table[formula.response] != ""].unique()) if "question" in table else []
    if len(questions) > 1 and "question" not in (*used, *where):
        raise InputError(
            f"{path}: {formula.response} answers several questions: {cells.listed(questions)}. "
            f"Choose one, as in --where question={questions[0]}."
        )

    parsers: dict[str, cells.Parser] = {}
    for name in used:
        if name == formula.response and not ordinal:
            parsers[name] = cells.numbers
        elif name == formula.response:
            parsers[name] = partial(_scale, levels=levels.get(name, []))
        elif name in formula.predictors and name not in (*levels, *NAMES) and _is_numeric(table[name]):
            parsers[name] = _covariate
        else:
            parsers[name] = partial(_factor, first=levels.get(name, []))
    simulated = "rehearsal" in table and table.rehearsal.str.lower().eq("true").any()
    return cells.parse(table[used], path, parsers), ["These are simulated rehearsal data."] * bool(simulated)


def _require(column: pd.Series, path: Path, values: list[str]) -> None:
    found = column.unique()
    if absent := [value for value in values if value not in found]:
        raise InputError(f"{path}: no row has {column.name} {absent[0]!r}. It holds {cells.listed(found)}.")


def _is_numeric(column: pd.Series) -> bool:
    """Mostly numbers, so that one mistyped cell is reported and does not turn a covariate into a factor."""
    counts = column.value_counts()
    counts = counts[[str(text).lower() not in cells.MISSING for text in counts.index]]
    if any(re.fullmatch("0[0-9]+", text) for text in counts.index):
        return False
    return bool(counts[[cells.number(text) is not None for text in counts.index]].sum() > 0.8 * counts.sum())


def _covariate(column: pd.Series, path: Path) -> pd.Series:
    try:
        return cells.numbers(column, path)
    except InputError as error:
        raise InputError(*error.problems, f"If these are levels, add --factor {column.name}.") from None


def _factor(column: pd.Series, path: Path, first: list[str]) -> pd.Series:
    column = cells.labels(cells.whole(column), path)
    _require(column, path, first)
    rest = sorted(set(column.unique()) - {""})
    if cells.holds_numbers(column) and not cells.MISSING.intersection(map(str.lower, rest)):
        rest.sort(key=lambda text: cells.number(text) or 0)
    return column.where(column != "").astype(pd.CategoricalDtype(list(dict.fromkeys([*first, *rest]))))


def _scale(column: pd.Series, path: Path, levels: list[str]) -> pd.Series:
    if not levels and _is_numeric(column):
        return cells.numbers(column, path)
    found = [text for text in column.unique() if text in levels or text.lower() not in cells.MISSING]
    if not levels and len(found) <= 2:
        levels = sorted(found)
    remedy = f", which has no place on the scale. List it all, lowest first: --levels {column.name}=A,B,C."
    cells.refuse(column, path, {text: remedy for text in found if text not in levels})
    return column.where(column.isin(levels)).astype(
        pd.CategoricalDtype(list(dict.fromkeys(levels)), ordered=True)
    )
