"""The right-hand side of a formula, applied to a table."""

from dataclasses import dataclass

import numpy as np

from .arrays import Codes, Floats
from .coding import Coding, code
from .formula import Formula, Term
from .variables import Variables, cells


@dataclass(frozen=True)
class Grouping:
    """One random term: each row's level, and the columns × rows whose effects vary by level."""

    name: str
    group: Term
    codes: Codes
    size: int
    names: list[str]
    columns: Floats


@dataclass(frozen=True)
class Matrices:
    formula: Formula
    rows: int
    variables: Variables
    coding: Coding
    columns: Floats
    groupings: list[Grouping]


def build_design(formula: Formula, variables: Variables, rows: int) -> Matrices:
    groupings = []
    for part in formula.random:
        codes = cells((variables[name] for name in part.group), rows)
        slopes = code(part.effects, variables, rows)
        size = int(np.max(codes)) + 1
        groupings.append(
            Grouping(part.name, part.group, codes, size, slopes.names, slopes.of(variables, rows))
        )
    coding = code(formula.fixed, variables, rows)
    return Matrices(formula, rows, variables, coding, coding.of(variables, rows), groupings)
