"""The combinations of the predictors' values that marginal means average over, as in R's emmeans."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import permutations
from math import prod
from typing import Any, Literal

import numpy as np

from ...stimuli.errors import InputError
from .arrays import Codes, Floats
from .formulas.matrices import Matrices
from .formulas.variables import Factor, at_rows, determines, representatives, require

Weights = Literal["equal", "proportional"]
At = Mapping[str, float | Sequence[float]]
Grid = dict[str, Codes]
"""For each axis, the position of every grid point on it."""

MAX_ESTIMATES = 100_000


class ReferenceGrid:
    """An axis for each column that the fixed effects use.

    A factor's axis holds its levels. A covariate's holds the values asked for, both of its values if it has
    only two, and otherwise its mean. The grid of all axes is never built.
    """

    def __init__(self, design: Matrices, at: At) -> None:
        self.design = design
        self.values: dict[str, list[Any]] = {}
        self.observed: Grid = {}
        """Each cell's position on those axes that hold the data's own values."""
        self.held: dict[str, list[float]] = {}
        examples, self.counts = representatives(design.cell), np.bincount(design.cell)
        axes = self.axes_of(design.formula.fixed.variables)
        require(at, (name for name in axes if not isinstance(design.variables[name], Factor)), "covariate")
        for name in axes:
            variable = at_rows(design.variables[name], examples)
            if isinstance(variable, Factor):
                self.values[name], self.observed[name] = variable.levels, variable.codes
            else:
                self.values[name] = self.held[name] = self._hold(name, variable, at)
        self.parents: dict[str, list[str]] = {name: [] for name in axes}
        """For each axis, those that it is nested in, as speakers are in their set."""
        for child, parent in permutations(self.observed, 2):
            if self._is_nested(child, parent):
                self.parents[child].append(parent)

    def _hold(self, name: str, in_cells: Floats, at: At) -> list[float]:
        if name in at:
            values = np.atleast_1d(np.asarray(at[name], dtype=float))
            if not len(values) or not np.isfinite(values).all():
                raise InputError(f"{name} can only be held at finite numbers.")
            return list(dict.fromkeys(values.tolist()))
        values, positions = np.unique(in_cells, return_inverse=True)
        if len(values) > 2:
            return [float(np.average(in_cells, weights=self.counts))]
        self.observed[name] = positions
        return list(values.tolist())

    def axes_of(self, variables: Iterable[str]) -> list[str]:
        """A factor is its own axis, also as `factor(count)`. `log(x)` lies on the axis of `x`."""
        axes: list[str] = []
        for name in variables:
            is_factor = isinstance(self.design.variables[name], Factor)
            axes += [name] if is_factor else self.design.formula.columns_of(name)
        return list(dict.fromkeys(axes))

    def _is_nested(self, child: str, parent: str) -> bool:
        """By the data, if each level occurs with one level of the parent; or by a formula like `a/b`."""
        if child in self.held:
            return False
        if determines(self.observed[child], self.observed[parent]):
            return len(self.values[child]) > len(self.values[parent]) > 1
        terms = self.design.formula.fixed.terms
        return (parent,) in terms and all(parent in term for term in terms if child in term)

    def with_parents(self, axes: Iterable[str]) -> list[str]:
        found = list(dict.fromkeys(axes))
        for name in found:
            found += [parent for parent in self.parents[name] if parent not in found]
        return found

    def points(self, axes: Sequence[str]) -> Grid:
        """All combinations, the last axis varying fastest. A nested level comes only with its own parents."""
        shape = [len(self.values[name]) for name in axes]
        if (count := prod(shape)) > MAX_ESTIMATES:
            raise InputError(
                f"That would be {count:,} means; the limit is {MAX_ESTIMATES:,}. Name fewer factors."
            )
        grid = dict(zip(axes, np.indices(shape).reshape(len(axes), count), strict=True))
        occurs = np.ones(count, dtype=bool)
        for name in axes:
            if self.parents[name]:
                occurs &= self._rows_at(grid, [name, *self.parents[name]]) > 0
        return {name: positions[occurs] for name, positions in grid.items()}

    def number(self, grid: Grid, axes: Sequence[str], size: int) -> Codes:
        """One number for each combination of these axes."""
        if not axes:
            return np.zeros(size, dtype=np.intp)
        shape = [len(self.values[name]) for name in axes]
        return np.asarray(np.ravel_multi_index([grid[name] for name in axes], shape))

    def _rows_at(self, grid: Grid, axes: Sequence[str]) -> Floats:
        """For each point, how many rows of the data have its values on these axes."""
        return self._totals_at(grid, axes, self.number(self.observed, axes, len(self.counts)), self.counts)

    def _totals_at(self, grid: Grid, axes: Sequence[str], numbers: Codes, amounts: Any) -> Floats:
        totals = np.bincount(numbers, amounts, prod(len(self.values[name]) for name in axes))
        return totals[self.number(grid, axes, size_of(grid))].astype(float)

    def shares(self, grid: Grid, averaged: Sequence[str], weights: Weights) -> Floats:
        """Each point's weight, up to a factor, in a mean over the `averaged` axes."""
        size = size_of(grid)
        shares = np.ones(size)
        if weights == "proportional":
            shares *= self._rows_at(grid, [n for n in averaged if n in self.observed and not self.parents[n]])
        for name in averaged:
            if not (parents := self.parents[name]):
                continue
            # A nested level has a share of its parent's weight, however many levels other parents have.
            if weights == "proportional":
                shares *= self._rows_at(grid, [name, *parents]) / self._rows_at(grid, parents)
            else:
                family = self.points(self.with_parents([name]))
                shares /= self._totals_at(grid, parents, self.number(family, parents, size_of(family)), None)
        return shares

    def variable(self, name: str, grid: Grid) -> Factor | Floats:
        """A variable of the formula, at each point."""
        if isinstance(self.design.variables[name], Factor):
            return Factor(self.values[name], grid[name])
        columns = {axis: np.array(self.values[axis])[grid[axis]] for axis in self.axes_of([name])}
        function = self.design.formula.function(name)
        values = function.of(columns) if function else columns[name]
        if not np.isfinite(values).all():
            raise InputError(f"{name} is undefined where the covariates are held. Hold them elsewhere.")
        return values


def size_of(grid: Grid) -> int:
    """A grid without axes has one point."""
    return max(map(len, grid.values()), default=1)
