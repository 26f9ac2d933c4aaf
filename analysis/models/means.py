"""Rows of the model matrix for cells that are asked about: marginal means and new rows."""

from collections.abc import Mapping, Sequence
from itertools import product
from math import prod
from typing import Literal, get_args

import numpy as np
import pandas as pd

from ...stimuli.errors import InputError
from .arrays import Floats
from .coding import indicators
from .matrices import Matrices
from .variables import Factor, as_covariate, complete_variables, require

Weights = Literal["equal", "proportional"]

MAX_ESTIMATES = 100_000


def marginal_means(
    design: Matrices, names: Sequence[str], weights: Weights, at: Mapping[str, float]
) -> tuple[pd.DataFrame, Floats]:
    """The cells' labels, and their weights on the design's columns.

    A column is a product over its variables, so it splits into the part that a cell fixes and the part that
    is averaged. The full grid of all factors is never built.
    """
    variables = {name: design.variables[name] for name in design.formula.fixed.variables}
    factors = {name: variable for name, variable in variables.items() if isinstance(variable, Factor)}
    require([weights], get_args(Weights), "weighting")
    require(names, factors, "fixed factor")
    require(at, (name for name in variables if name not in factors), "covariate")
    names = list(dict.fromkeys(names))
    shape = [len(factors[name].levels) for name in names]
    if (count := prod(shape)) > MAX_ESTIMATES:
        raise InputError(
            f"That would be {count:,} means; the limit is {MAX_ESTIMATES:,}. Name fewer factors."
        )
    grid = dict(zip(names, np.indices(shape).reshape(len(names), count), strict=True))

    rows = design.rows if weights == "proportional" else 1
    fixed: dict[str, Floats] = {}
    averaged: dict[str, Floats] = {}
    for name, variable in variables.items():
        if not isinstance(variable, Factor):
            fixed[name] = np.full((1, count), at.get(name, variable.mean()))
            averaged[name] = np.ones((1, rows))
            continue
        size = len(variable.levels)
        fixed[name] = np.eye(size)[:, grid[name]] if name in grid else np.ones((size, count))
        if name in grid:
            averaged[name] = np.ones((size, rows))
        else:
            averaged[name] = (
                indicators(variable) if weights == "proportional" else np.full((size, 1), 1 / size)
            )
    matrix = design.coding.matrix(fixed, count).T * design.coding.matrix(averaged, rows).mean(axis=1)
    return pd.DataFrame(product(*(factors[name].levels for name in names)), columns=names), matrix


def rows_for(design: Matrices, data: pd.DataFrame) -> Floats:
    """Rows × columns of the fixed effects, for rows that were not in the fit."""
    names = design.formula.fixed.variables
    variables = dict(complete_variables(data, names, (), {}))
    for name in names:
        fitted, new = design.variables[name], variables[name]
        if isinstance(fitted, Factor) and isinstance(new, Factor):
            require(new.levels, fitted.levels, f"{name} level")
            places = np.array([fitted.levels.index(level) for level in new.levels])
            variables[name] = Factor(fitted.levels, places[new.codes])
        else:
            variables[name] = as_covariate(data[name])
    return design.coding.of(variables, len(data)).T
