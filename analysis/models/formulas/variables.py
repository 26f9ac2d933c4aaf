"""The columns that a formula names, as factors and covariates."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

import numpy as np
import pandas as pd

from ....stimuli.errors import InputError
from ....stimuli.listing import some
from ..arrays import Codes, Floats

LARGEST_NUMBER = 1e100
"""Anything larger counts as infinite, because its sums of squares would be."""

Levels = Mapping[str, Sequence[Any]]
"""For some columns, the levels that come first. Naming a numeric column makes it a factor."""


@dataclass(frozen=True)
class Factor:
    levels: list[Any]
    codes: Codes


Variables = Mapping[str, Factor | Floats]


def require(wanted: Iterable[Any], known: Iterable[Any], kind: str) -> None:
    """Refuse every wanted name that is not known, with the nearest known one as a hint."""
    known = list(known)
    problems = []
    for name in wanted:
        if name not in known:
            close = get_close_matches(str(name), map(str, known), n=1)
            hint = (
                f"Did you mean {close[0]!r}?" if close else f"Choose from: {some(known, 20, 'or') or 'none'}."
            )
            problems.append(f"There is no {kind} {name!r}. {hint}")
    if problems:
        raise InputError(*problems)


def columns_of(data: pd.DataFrame, names: Sequence[str]) -> dict[str, pd.Series]:
    require(names, data.columns, "column")
    if not data.columns.is_unique and (twice := set(names) & set(data.columns[data.columns.duplicated()])):
        raise InputError(f"More than one column is named {some(twice)}. Rename all but one.")
    return {name: data[name] for name in names}


def holds_covariate(column: pd.Series) -> bool:
    return column.dtype.kind in "iuf"


def as_covariate(column: pd.Series) -> Floats:
    if column.dtype.kind not in "iufb":
        raise InputError(f"Column {column.name} must hold numbers.")
    values = column.to_numpy(dtype=float, na_value=np.nan)
    if (np.abs(values) > LARGEST_NUMBER).any():
        raise InputError(f"Column {column.name} holds an infinite number. Correct it or leave it empty.")
    return values


def as_factor(column: pd.Series, first: Sequence[Any] = ()) -> Factor:
    """Levels in use: `first`, then the rest in the column's own order."""
    codes, uniques = pd.factorize(column.array)
    found = uniques.tolist()
    if isinstance(column.dtype, pd.CategoricalDtype):
        rest = column.cat.categories.tolist()
    else:
        rest = sorted(found, key=str if column.dtype == object else None)
    place = {level: code for code, level in enumerate(found)}
    if first and place.keys().isdisjoint(first):
        require(first, rest, f"{column.name} level")
    levels = [level for level in dict.fromkeys([*first, *rest]) if level in place]
    recode = np.empty(len(levels), dtype=np.intp)
    recode[[place[level] for level in levels]] = np.arange(len(levels))
    return Factor(levels, recode[codes])


def complete_columns(data: pd.DataFrame, names: Sequence[str]) -> dict[str, pd.Series]:
    """The columns of rows to predict or to simulate, none of which may be left out."""
    columns = columns_of(data, names)
    if not len(data):
        raise InputError("The table has no rows.")
    if gaps := [name for name, column in columns.items() if column.hasnans]:
        raise InputError(f"Some rows have no value in {some(gaps)}. Fill them in or remove those rows.")
    return columns


def residual_factor(variables: Variables, name: str | None) -> Factor:
    """The factor whose levels each have a residual SD."""
    if not isinstance(factor := variables.get(name or ""), Factor):
        raise InputError(f"A residual SD for each level needs residual_by to name a factor, and not {name}.")
    return factor


def cells(variables: Iterable[Factor | Floats], rows: int) -> Codes:
    """One code, counted from 0 without gaps, for each combination of values that occurs."""
    combined = np.zeros(rows, dtype=np.intp)
    for position, variable in enumerate(variables):
        codes = variable.codes if isinstance(variable, Factor) else pd.factorize(variable)[0]
        combined = pd.factorize(combined * (codes.max() + 1) + codes, sort=True)[0] if position else codes
    return combined


def representatives(codes: Codes) -> Codes:
    """One row of each level."""
    rows = np.empty(codes.max() + 1, dtype=np.intp)
    rows[codes] = np.arange(len(codes))
    return rows


def determines(inner: Codes, outer: Codes) -> bool:
    """Whether rows with the same `inner` level always have the same `outer` one."""
    return bool(np.array_equal(outer[representatives(inner)][inner], outer))


def at_rows(variable: Factor | Floats, rows: Codes) -> Factor | Floats:
    return Factor(variable.levels, variable.codes[rows]) if isinstance(variable, Factor) else variable[rows]


def values_at(variable: Factor | Floats, rows: Codes) -> list[Any]:
    if isinstance(variable, Factor):
        return [variable.levels[code] for code in variable.codes[rows]]
    return list(variable[rows].tolist())
