"""A design in the coordinates that the optimiser uses. It is the same for every response."""

from copy import copy

import numpy as np

from ...stimuli.errors import InputError
from .arrays import Floats
from .coding import orthonormalise
from .elimination import Elimination
from .matrices import Matrices
from .variables import listing

MAX_RANDOM_COLUMNS = 40
MAX_ROW_PAIRS = 100_000_000


class Structure:
    """Fixed and random columns are orthonormal, so no choice of units or of reference affects a fit."""

    def __init__(self, design: Matrices) -> None:
        self.rows = design.rows
        if not design.columns.any():
            raise InputError("The model has no fixed effect. Keep the intercept, as in y ~ 1 + (1|g).")
        self.kept, self.coordinates = orthonormalise(design.columns)
        self.to_coefficients = np.linalg.inv(self.coordinates[:, self.kept])
        """Turns the optimiser's fixed effects into the coefficients of the kept columns."""
        self.fixed: Floats = self.to_coefficients.T @ design.columns[self.kept]

        widths = [len(grouping.names) for grouping in design.groupings]
        if sum(widths) > (limit := min(MAX_RANDOM_COLUMNS, int(np.sqrt(2 * MAX_ROW_PAIRS / self.rows)))):
            raise InputError(
                f"The model has {sum(widths)} random intercepts and slopes; the limit for {self.rows:,} rows "
                f"is {limit}. Replace a slope such as (1+system|listener) by (1|listener/system)."
            )
        self.to_effects = []
        """For each random term, turns the optimiser's effects into those of the term's own columns."""
        columns = [np.empty((0, self.rows))]
        for grouping in design.groupings:
            kept, coordinates = orthonormalise(grouping.columns)
            if idle := [name for index, name in enumerate(grouping.names) if index not in kept]:
                raise InputError(
                    f"The random slope of {listing(idle)} by {grouping.name} repeats the term's other "
                    "columns, or has no rows. Remove it."
                )
            self.to_effects.append(np.linalg.inv(coordinates))
            columns.append(self.to_effects[-1].T @ grouping.columns)
        self.random = np.concatenate(columns)
        self.layout = Elimination([grouping.codes for grouping in design.groupings], widths, self.rows)
        self.random_transposed = self.layout.matrix(self.random).T
        self.spans = [slice(end - width, end) for end, width in zip(np.cumsum(widths), widths, strict=True)]
        self.effects_of = [column for places in self.layout.positions for column in places.T]
        """For each random column, its effects in the order of the levels."""

        self.together = np.zeros((sum(widths), sum(widths)), dtype=bool)
        """Which random columns share a term."""
        for span in self.spans:
            self.together[span, span] = True
        self.free = np.nonzero(np.tril(self.together))
        """The entries of the covariance's root that are parameters."""

    def turned(self, axes: Floats) -> "Structure":
        """The same model, with each term's random columns rotated to the columns of `axes`."""
        turned = copy(self)
        turned.random = axes.T @ self.random
        turned.random_transposed = self.layout.matrix(turned.random).T
        turned.to_effects = [
            old @ axes[span, span] for old, span in zip(self.to_effects, self.spans, strict=True)
        ]
        return turned

    def root(self, entries: Floats) -> Floats:
        """The lower-triangular root of the covariance of all random columns."""
        root = np.zeros(self.together.shape)
        root[self.free] = entries
        return root

    def express(self, combinations: Floats) -> Floats:
        """Weights on the design's columns as weights on `fixed`; NaN for a line that is not estimable."""
        expressed = combinations[:, self.kept] @ self.to_coefficients
        error = np.abs(expressed @ self.coordinates - combinations)
        size = np.abs(expressed).sum(axis=1)[:, None] * np.abs(self.coordinates).sum(axis=0)
        expressed[(error > 1e-8 * size + 1e-12).any(axis=1)] = np.nan
        return expressed
