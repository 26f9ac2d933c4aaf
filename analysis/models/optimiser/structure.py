"""A design in the coordinates that the optimiser uses. It is the same for every response."""

from copy import copy

import numpy as np

from ....stimuli.errors import InputError
from ....stimuli.listing import some
from ..arrays import Codes, Floats
from ..factorisation.elimination import Elimination
from ..formulas.coding import orthonormalise
from ..formulas.matrices import Grouping, Matrices
from .fixed_columns import FixedColumns

MAX_RANDOM_COLUMNS = 40
MAX_ROW_PAIRS = 100_000_000


class Structure:
    """Fixed and random columns are orthonormal, so no choice of units or of reference affects a fit.

    Each row has one random effect on each *line*. A random column has a line to itself, except that the
    columns of a variance by level share one: they cover different rows.
    """

    def __init__(self, design: Matrices, exact: bool = True) -> None:
        self.rows = design.rows
        self.fixed = FixedColumns(design)
        groupings = design.groupings
        widths = [len(grouping.names) for grouping in groupings]
        if sum(widths) > (limit := min(MAX_RANDOM_COLUMNS, int(np.sqrt(2 * MAX_ROW_PAIRS / self.rows)))):
            raise InputError(
                f"The model has {sum(widths)} random intercepts and slopes; the limit for {self.rows:,} rows "
                f"is {limit}. Replace a slope such as (1+system|listener) by (1|listener/system)."
            )
        self.to_effects = [_to_effects(grouping) for grouping in groupings]
        """For each grouping, turns the optimiser's effects into those of the grouping's own columns."""
        columns = (turn.T @ part.columns for turn, part in zip(self.to_effects, groupings, strict=True))
        self.random: Floats = np.concatenate([np.empty((0, self.rows)), *columns])
        self.spans = [slice(end - width, end) for end, width in zip(np.cumsum(widths), widths, strict=True)]
        """Each grouping's random columns."""
        self.by_level = np.repeat([part.shared_codes is not None for part in groupings], widths).astype(bool)
        """Which random columns belong to a variance by level."""

        line_codes, self.line_of = _lines(groupings)
        self.onto_lines = np.eye(len(line_codes))[:, self.line_of]
        """Lines × random columns: adds the columns that share a line."""
        self.layout = Elimination(line_codes, self.rows, exact)
        self.effects_of = [self._effects_of(column, line_codes) for column in range(sum(widths))]
        """For each random column, its effects in the order of the levels."""

        self.together = np.zeros((sum(widths), sum(widths)), dtype=bool)
        """Which random columns share a covariance matrix."""
        for span in self.spans:
            self.together[span, span] = True
        self.free = np.nonzero(np.tril(self.together))
        """The entries of the covariance's root that are parameters."""

    def _effects_of(self, column: int, line_codes: list[Codes]) -> Codes:
        line = self.line_of[column]
        positions: Codes = self.layout.positions[line]
        if self.by_level[column]:
            positions = positions[np.unique(line_codes[line][self.random[column] != 0])]
        return positions

    def turned(self, axes: Floats) -> "Structure":
        """The same model, with each grouping's random columns rotated to the columns of `axes`."""
        turned = copy(self)
        turned.random = axes.T @ self.random
        turned.to_effects = [
            old @ axes[span, span] for old, span in zip(self.to_effects, self.spans, strict=True)
        ]
        return turned

    def root(self, entries: Floats) -> Floats:
        """The lower-triangular root of the covariance of all random columns."""
        root = np.zeros(self.together.shape)
        root[self.free] = entries
        return root


def _to_effects(grouping: Grouping) -> Floats:
    if grouping.shared_codes is not None:
        return np.eye(1)
    kept, coordinates = orthonormalise(grouping.columns)
    if idle := [name for index, name in enumerate(grouping.names) if index not in kept]:
        raise InputError(
            f"The random slope of {some(idle)} by {grouping.name} repeats the term's other "
            "columns, or has no rows. Remove it."
        )
    return np.linalg.inv(coordinates)


def _lines(groupings: list[Grouping]) -> tuple[list[Codes], Codes]:
    """For each line, every row's level; and for each random column, its line."""
    line_codes: list[Codes] = []
    line_of = []
    for grouping in groupings:
        for _ in grouping.names:
            if grouping.shared_codes is None:
                line_codes.append(grouping.codes)
            elif not line_codes or line_codes[-1] is not grouping.shared_codes:
                line_codes.append(grouping.shared_codes)
            line_of.append(len(line_codes) - 1)
    return line_codes, np.array(line_of, dtype=np.intp)
