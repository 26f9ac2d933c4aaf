"""The fixed effects' matrix X in an orthonormal basis, stored once for each cell and not for each row."""

from functools import cached_property

import numpy as np

from ....stimuli.errors import InputError
from ..arrays import Codes, Flags, Floats
from ..formulas.coding import orthonormalise
from ..formulas.matrices import Matrices

ROUNDING = 1e-8
"""A line of weights that the basis reproduces to this share of its size is estimable."""


class FixedColumns:
    """The basis has mean square 1 over the rows, and starts with the intercept if the model has one."""

    def __init__(self, design: Matrices) -> None:
        if not design.cell_columns.any():
            raise InputError("The model has no fixed effect. Keep the intercept, as in y ~ 1 + (1|g).")
        self.cell = design.cell
        self.counts = np.bincount(self.cell)
        self.kept, self.coordinates = orthonormalise(design.cell_columns, self.counts)
        """The design's columns that earlier ones do not determine, and all of its columns in the basis."""
        self.to_coefficients = np.linalg.inv(self.coordinates[:, self.kept])
        """Turns effects of the basis into the coefficients of the kept columns."""
        self.columns: Floats = self.to_coefficients.T @ design.cell_columns[self.kept]
        """The basis × cells."""

    def __len__(self) -> int:
        return len(self.columns)

    @cached_property
    def by_row(self) -> Floats:
        """The basis × rows."""
        return self.columns[:, self.cell]

    @cached_property
    def undetermined(self) -> Flags:
        """Which of the design's columns have a coefficient that other columns can make up for."""
        return np.asarray(np.isnan(self.express(np.eye(self.coordinates.shape[1]))).any(axis=1))

    def predictor(self, effects: Floats) -> Floats:
        """X times `effects`."""
        return np.asarray((effects @ self.columns)[self.cell])

    def totals(self, values: Floats) -> Floats:
        """X' times a value for each row."""
        return np.asarray(self.columns @ np.bincount(self.cell, values))

    def information(self, weight: Floats) -> Floats:
        """X'WX."""
        return np.asarray(self.columns * np.bincount(self.cell, weight) @ self.columns.T)

    def level_totals(self, codes: Codes, values: Floats, levels: int) -> Floats:
        """Levels × basis: X times `values`, summed over each level's rows.

        `codes` and `values` are lines × rows, and all lines add to the same levels.
        """
        cells = len(self.counts)
        if levels * cells <= codes.size * len(self):
            in_cells = np.bincount((codes * cells + self.cell).ravel(), values.ravel(), levels * cells)
            return np.asarray(in_cells.reshape(levels, cells) @ self.columns.T)
        totals = [np.bincount(codes.ravel(), (values * column).ravel(), levels) for column in self.by_row]
        return np.column_stack(totals).astype(float, copy=False)

    def express(self, combinations: Floats) -> Floats:
        """Weights on the design's columns as weights on the basis; NaN for a line that is not estimable."""
        expressed = combinations[:, self.kept] @ self.to_coefficients
        if len(self.kept) == combinations.shape[1]:
            return expressed
        error = np.abs(expressed @ self.coordinates - combinations)
        size = np.abs(expressed).sum(axis=1)[:, None] * np.abs(self.coordinates).sum(axis=0)
        expressed[(error > ROUNDING * size + 1e-12).any(axis=1)] = np.nan
        return expressed
