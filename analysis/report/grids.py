"""Tables as the page lays them out: the start of a long one, and families of tests under one header."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

import pandas as pd

from ..results import Table
from .tables import Column, columns_of, decimals_for

LONGEST_TABLE = 150
START_OF_NUMBERS, START_OF_TEXT = 20, 300
"""Nobody reads a long table of numbers on a page, so only its start is shown. Comments are read."""
LETTERS_ON_A_PHONE = 42
TEST_NUMBERS = {"estimate", "se", "df", "statistic", "lower", "upper", "p", "p_holm", "p_bootstrap"}


@dataclass(frozen=True)
class Grid:
    """One header, above the columns of one table or of several."""

    tables: Sequence[Table]
    bodies: Sequence[Sequence[Column]]
    """For each table, the same columns in the same order."""

    @property
    def header(self) -> Sequence[Column]:
        return self.bodies[0]

    @property
    def wide(self) -> bool:
        """Too wide for a phone, even with a line break at every space of a heading or a label."""
        letters = [max(map(_narrowest, column)) for column in zip(*self.bodies, strict=True)]
        return sum(letters) + 2 * len(letters) > LETTERS_ON_A_PHONE


def grid_of(table: Table) -> Grid:
    rows = table.rows
    if len(rows) > LONGEST_TABLE:
        rows = rows.head(START_OF_NUMBERS if _numeric(rows) else START_OF_TEXT)
    return Grid([table], [columns_of(rows)])


def grids_of(tables: Sequence[Table]) -> list[Grid]:
    grids = []
    for only_tests, run in groupby(tables, _holds_only_tests):
        members = list(run)
        if only_tests and len(members) > 1:
            grids.append(_stacked(members))
        else:
            grids += map(grid_of, members)
    return grids


def _numeric(rows: pd.DataFrame) -> set[str]:
    return {str(name) for name, dtype in rows.dtypes.items() if dtype.kind in "iuf"}


def _holds_only_tests(table: Table) -> bool:
    numbers = _numeric(table.rows)
    return "p_holm" in numbers and numbers <= TEST_NUMBERS and len(table.rows) <= LONGEST_TABLE


def _stacked(tables: Sequence[Table]) -> Grid:
    """Each table's labels become one column, and a number that one of them lacks is left blank."""
    decimals = max(decimals_for(table.rows) for table in tables)
    formatted = [columns_of(table.rows, decimals) for table in tables]
    numbers = [{column.heading: column for column in columns if column.numeric} for columns in formatted]
    headings = dict.fromkeys(heading for own in sorted(numbers, key=len, reverse=True) for heading in own)
    bodies = []
    for table, columns, own in zip(tables, formatted, numbers, strict=True):
        texts = [column.cells for column in columns if not column.numeric]
        labels = [", ".join(cells[row] for cells in texts if cells[row]) for row in range(len(table.rows))]
        blank = [""] * len(labels)
        body = [own.get(heading, Column(heading, blank, numeric=True)) for heading in headings]
        bodies.append([Column("Test", labels, numeric=False), *body])
    return Grid(tables, bodies)


def _narrowest(column: Column) -> int:
    """In letters. Numbers stay on one line."""
    unbroken = column.cells if column.numeric else " ".join(column.cells).split()
    return max(map(len, [*column.heading.split(), *unbroken]), default=0)
