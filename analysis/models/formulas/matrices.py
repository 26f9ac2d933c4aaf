"""The right-hand side of a formula, applied to a table."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..arrays import Codes, Floats
from .coding import Coding, code
from .derived import derived_levels, with_derived
from .formula import Formula, Term, Varying
from .variables import (
    Levels,
    Variables,
    as_covariate,
    as_factor,
    at_rows,
    cells,
    holds_covariate,
    representatives,
)


@dataclass(frozen=True)
class Grouping:
    """Random effects with one covariance matrix: each row's level, and the columns × rows that they multiply.

    A term with `||` gives one grouping for each of its columns.
    """

    term: Varying
    codes: Codes
    size: int
    names: list[str]
    columns: Floats
    shared_codes: Codes | None = None
    """Set for a variance by level, as in `(0+speaker_set||speaker)`. Each row then has a single effect in the
    whole term, which these codes number."""

    @property
    def name(self) -> str:
        return self.term.name

    @property
    def group(self) -> Term:
        return self.term.group


@dataclass(frozen=True)
class Matrices:
    formula: Formula
    rows: int
    variables: Variables
    coding: Coding
    cell: Codes
    """For each row, its combination of the fixed variables' values. Many rows usually share one."""
    cell_columns: Floats
    """The fixed effects' columns × cells."""
    groupings: list[Grouping]

    @property
    def columns(self) -> Floats:
        """The fixed effects' columns × rows."""
        return self.cell_columns[:, self.cell]


def build_design(formula: Formula, columns: Mapping[str, pd.Series], levels: Levels, rows: int) -> Matrices:
    """From complete columns. One of numbers is a covariate, unless it only groups rows or has `levels`."""
    columns = with_derived(formula, formula.variables, columns)
    levels = derived_levels(formula, levels)
    numeric = {name for name in formula.predictors if name not in levels}
    variables = {
        name: as_covariate(column)
        if name in formula.numeric_columns or (name in numeric and holds_covariate(column))
        else as_factor(column, levels.get(name, ()))
        for name, column in columns.items()
    }
    groupings = [grouping for term in formula.random for grouping in _groupings(term, variables, rows)]
    coding = code(formula.fixed, variables, rows)
    cell = cells((variables[name] for name in formula.columns_of(*formula.fixed.variables)), rows)
    examples = representatives(cell)
    in_cells = {name: at_rows(variables[name], examples) for name in formula.fixed.variables}
    return Matrices(formula, rows, variables, coding, cell, coding.of(in_cells, len(examples)), groupings)


def _groupings(term: Varying, variables: Variables, rows: int) -> Iterator[Grouping]:
    codes = cells((variables[name] for name in term.group), rows)
    size = int(np.max(codes)) + 1
    slopes = code(term.effects, variables, rows)
    columns = slopes.of(variables, rows)
    if term.correlated or len(columns) == 1:
        yield Grouping(term, codes, size, slopes.names, columns)
        return
    shared_codes = None
    if np.isin(columns, (0, 1)).all() and (columns.sum(axis=0) == 1).all():
        shared_codes = np.unique(codes * len(columns) + columns.argmax(axis=0), return_inverse=True)[1]
    for name, column in zip(slopes.names, columns, strict=True):
        if shared_codes is None or column.any():
            yield Grouping(term, codes, size, [name], column[None], shared_codes)
