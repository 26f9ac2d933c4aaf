"""Rows of the model matrix for cells that are asked about: marginal means and new rows."""

from collections.abc import Collection, Sequence
from typing import NamedTuple, get_args

import numpy as np
import pandas as pd

from .arrays import Floats
from .formulas.coding import term_columns
from .formulas.derived import with_derived
from .formulas.matrices import Matrices
from .formulas.variables import Factor, as_covariate, as_factor, complete_columns, require
from .reference_grid import ReferenceGrid, Weights, size_of


class MarginalMeans(NamedTuple):
    labels: pd.DataFrame
    weights: Floats
    """Cells × the design's columns."""
    held: dict[str, list[float]]
    """The values at which each covariate that is not a label is held, or over which it is averaged."""


def marginal_means(
    reference: ReferenceGrid, names: Sequence[str], weights: Weights, slopes: Collection[str] = ()
) -> MarginalMeans:
    """The mean of each combination of `names`; or, given the covariates `slopes`, its slope in their product.

    Each term is averaged over a grid of its own axes alone.
    """
    require([weights], get_args(Weights), "weighting")
    design = reference.design
    axis_of = _nameable(reference)
    require(names, axis_of, "fixed factor")
    label_of = {axis_of[name]: name for name in names}
    named = reference.with_parents(label_of)
    cells = reference.points(named)

    blocks = []
    for term in design.coding.terms:
        axes = reference.with_parents(reference.axes_of(term))
        grid = reference.points(axes)
        size, kept = size_of(grid), [axis for axis in axes if axis in named]
        variables = {
            name: np.ones(size) if name in slopes else reference.variable(name, grid) for name in term
        }
        columns = term_columns(term, variables, size)
        if not set(slopes) <= set(term):
            columns[:] = 0
        shares = reference.shares(grid, [axis for axis in axes if axis not in named], weights)
        of_point, of_cell = reference.number(grid, kept, size), reference.number(cells, kept, size_of(cells))
        totals = np.zeros((of_point.max() + 1, len(columns)))
        np.add.at(totals, of_point, (columns * shares).T)
        blocks.append(totals[of_cell] / np.bincount(of_point, shares)[of_cell, None])
    labels = {label_of.get(axis, axis): pd.Index(reference.values[axis])[cells[axis]] for axis in named}
    held = {name: values for name, values in reference.held.items() if name not in named}
    return MarginalMeans(pd.DataFrame(labels, index=range(size_of(cells))), np.hstack(blocks), held)


def _nameable(reference: ReferenceGrid) -> dict[str, str]:
    """The axes that have several values, by the names that a user may give them."""
    axis_of = {name: name for name, values in reference.values.items() if len(values) > 1}
    for function in reference.design.formula.functions:
        if function.text in axis_of:
            axis_of[function.columns[0]] = function.text
    return axis_of


def rows_for(design: Matrices, data: pd.DataFrame) -> Floats:
    """Rows × columns of the fixed effects, for rows that were not in the fit."""
    formula = design.formula
    names = formula.fixed.variables
    columns = with_derived(formula, names, complete_columns(data, formula.columns_of(*names)))
    variables: dict[str, Factor | Floats] = {}
    for name in names:
        if isinstance(fitted := design.variables[name], Factor):
            new = as_factor(columns[name])
            require(new.levels, fitted.levels, f"{name} level")
            places = np.array([fitted.levels.index(level) for level in new.levels])
            variables[name] = Factor(fitted.levels, places[new.codes])
        else:
            variables[name] = as_covariate(columns[name])
    return design.coding.of(variables, len(data)).T
