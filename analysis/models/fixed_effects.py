"""A fit's fixed effects with all that a test of them needs, and their refits by the bootstrap."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ...stimuli.errors import InputError
from .arrays import Codes, Floats
from .formulas.matrices import Matrices
from .optimiser.fixed_columns import FixedColumns
from .optimiser.solution import Solution
from .optimiser.uncertain import Uncertain

MOST_FAILED = 0.1
"""If a larger share of refits has no estimate, those that have one are no fair sample, and give no test."""


@dataclass(frozen=True, eq=False)
class FixedEffects:
    """Effects of the orthonormal `columns`. A *line* is a set of weights on those."""

    design: Matrices
    columns: FixedColumns
    solution: Solution
    estimated: Uncertain
    given_variances: Uncertain


class BootstrapTests(NamedTuple):
    """One value for each line."""

    p: Floats
    margin: Floats
    """Half the width of the symmetric interval."""
    refits: Codes
    """How many refits had an estimate."""


@dataclass(frozen=True)
class Bootstrap:
    draws: int
    failed: int
    """Refits that did not converge. They are left out of every test."""
    seed: int
    effects: FixedEffects = field(repr=False)
    refits: list[Uncertain] = field(repr=False)

    @property
    def usable(self) -> bool:
        """Whether few enough refits failed for the rest to give tests."""
        return self.failed <= MOST_FAILED * self.draws

    def statistics(self, effects: FixedEffects, lines: Floats) -> Floats:
        if effects is not self.effects:
            raise InputError("This bootstrap belongs to another fit. Make one for each model.")
        truth = effects.estimated.of(lines)[0]
        statistics = np.empty((len(self.refits), len(lines)))
        for index, refit in enumerate(self.refits):
            estimate, se = refit.of(lines)
            statistics[index] = (estimate - truth) / se
        return statistics

    def test(self, effects: FixedEffects, lines: Floats, level: float) -> BootstrapTests:
        sizes = np.abs(self.statistics(effects, lines))
        refits = np.isfinite(sizes).sum(axis=0)
        # The observed statistic takes its standard error as the refits do.
        estimate, se = effects.estimated.of(lines)[0], effects.given_variances.of(lines)[1]
        p = (1 + (sizes >= np.abs(estimate / se)).sum(axis=0)) / (1 + refits)
        ordered = np.sort(np.vstack([sizes, np.full(len(lines), np.inf)]), axis=0)
        rank = np.ceil(np.round(level * (refits + 1), 9)).astype(np.intp)
        margin = se * ordered[rank - 1, np.arange(len(lines))]
        sound = np.isfinite(estimate) & (self.draws - refits <= MOST_FAILED * self.draws)
        return BootstrapTests(np.where(sound, p, np.nan), np.where(sound, margin, np.nan), refits)
