"""Model matrices, with R's treatment coding and R's column names."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product
from math import prod

import numpy as np

from ....stimuli.errors import InputError
from ....stimuli.listing import some
from ..arrays import Codes, Floats
from .formula import Effects
from .variables import Factor, Variables

INTERCEPT = "(Intercept)"
MAX_COLUMNS = 500
MAX_ENTRIES = 50_000_000
ALIASED = 1e-18
"""A column is determined by earlier ones if they leave less than this share of its sum of squares."""


@dataclass(frozen=True)
class Coding:
    """For each term, its variables and the first level of each that gets a column."""

    terms: list[dict[str, int]]
    names: list[str]

    def of(self, variables: Variables, rows: int) -> Floats:
        """Columns × rows."""
        return np.concatenate(
            [np.empty((0, rows)), *(term_columns(term, variables, rows) for term in self.terms)]
        )


def term_columns(term: Mapping[str, int], variables: Variables, rows: int) -> Floats:
    """Columns × rows, the first variable's levels varying fastest."""
    block = np.ones((1, rows))
    for name, first in term.items():
        variable = variables[name]
        if isinstance(variable, Factor):
            indicators = np.equal.outer(np.arange(first, len(variable.levels)), variable.codes)
            block = (indicators[:, None] * block).reshape(-1, rows)
        else:
            block = variable * block
    return block


def code(effects: Effects, variables: Variables, rows: int) -> Coding:
    """A factor loses its reference level in a term if earlier terms span the rest of that term."""
    terms: list[dict[str, int]] = [{}] if effects.intercept else []
    names = [INTERCEPT] if effects.intercept else []
    earlier: list[set[str]] = [set()]
    has_constant = effects.intercept
    for term in effects.terms:
        firsts, labels = dict.fromkeys(term, 0), []
        for name in term:
            variable = variables[name]
            if not isinstance(variable, Factor):
                labels.append([name])
                continue
            if len(variable.levels) < 2:
                raise InputError(
                    f"{name} has only one level, {variable.levels[0]}. Remove it from the formula."
                )
            if has_constant and any(set(term) - {name} <= other for other in earlier):
                firsts[name] = 1
            has_constant = True
            labels.append([f"{name}{level}" for level in variable.levels[firsts[name] :]])
        limit = min(MAX_COLUMNS, MAX_ENTRIES // rows)
        if len(names) + prod(map(len, labels)) > limit:
            raise InputError(
                f"With {':'.join(term)} the model has more than {limit} coefficients, the limit for {rows:,} "
                "rows. Make a factor with many levels a random term, as in (1|stimulus)."
            )
        names += [":".join(parts[::-1]) for parts in product(*labels[::-1])]
        terms.append(firsts)
        earlier.append(set(term))
    if twice := {name for name in names if names.count(name) > 1}:
        raise InputError(f"Two coefficients would be named {some(twice)}. Rename a column or a level.")
    return Coding(terms, names)


def orthonormalise(columns: Floats, counts: Codes | None = None) -> tuple[list[int], Floats]:
    """The columns that earlier ones do not determine, and every column in an orthonormal basis of those.

    The basis has mean square 1, so that steps and tolerances mean the same in any units.
    `counts` says how many rows each entry of a column stands for.
    """
    shares = 1 / columns.shape[1] if counts is None else counts / counts.sum()
    triangle = np.asarray(np.linalg.qr((columns * np.sqrt(shares)).T, mode="r"))
    basis = np.empty((0, len(triangle)))
    kept = []
    for index, column in enumerate(triangle.T):
        rest = column - basis @ column @ basis
        rest -= basis @ rest @ basis
        if rest @ rest > ALIASED * (column @ column):
            kept.append(index)
            basis = np.vstack([basis, rest / np.sqrt(rest @ rest)])
    return kept, basis @ triangle
