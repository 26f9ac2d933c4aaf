"""The search for a higher maximum than the one that the optimiser reached first.

A mixed model's likelihood can have several, usually one with a variance at zero or a correlation at ±1 and
one without. That takes little information on the variance: a few levels of very unequal size, a few levels
for a covariance matrix, or a tiny table. Other fits are not repeated.
"""

from collections.abc import Iterator

import numpy as np

from ..arrays import Floats
from .objective import Objective
from .optimum import Optimum
from .structure import Structure

FEW_ROWS = 150
FEW_LEVELS = 15
"""For each column of a grouping."""
UNEQUAL = 5
"""The ratio of the largest level's rows to the smallest one's."""
SMALL_ROOT, LARGE_ROOT = 0.02, 2.0
ROUGH_TOLERANCE = 1e-4
HIGHER = 1e-3
"""A maximum counts as another one if it is this much higher."""


def highest_optimum(objective: Objective, start: Floats | None, tolerance: float) -> Optimum:
    best = Optimum(objective, start, tolerance)
    if not best.stationary or (objective.reml and best.separated.any()):
        return best
    objective = best.objective
    for other_start in _other_starts(best):
        try:
            other = Optimum(objective, other_start, max(tolerance, ROUGH_TOLERANCE))
            if _height(other) > _height(best) + HIGHER:
                best = Optimum(other.objective, other.point.parameters, tolerance)
        except np.linalg.LinAlgError:
            continue
    return best


def _height(optimum: Optimum) -> float:
    """An ordinal model's `value` lacks the restriction, which matters in comparing its variances."""
    point, objective = optimum.point, optimum.objective
    return float(-point.value - (point.restriction.penalty if objective.ordinal and objective.reml else 0))


def _other_starts(first: Optimum) -> Iterator[Floats]:
    """The first optimum, with the doubtful groupings moved to where other maxima lie."""
    structure, root = first.objective.structure, first.point.root
    doubtful = [span for span in structure.spans if _is_doubtful(structure, span)]
    for span in doubtful:
        for other in _other_roots(root[span, span]):
            moved = root.copy()
            moved[span, span] = other
            yield _with_root(first, moved)
    if len(doubtful) > 1:
        moved = root.copy()
        for span in doubtful:
            moved[span, span] = SMALL_ROOT * np.eye(span.stop - span.start)
        yield _with_root(first, moved)


def _with_root(optimum: Optimum, root: Floats) -> Floats:
    parameters = optimum.point.parameters.copy()
    parameters[optimum.objective.roots] = root[optimum.objective.structure.free]
    return parameters


def _other_roots(root: Floats) -> list[Floats]:
    size = len(root)
    if size == 1:
        return [np.full((1, 1), LARGE_ROOT if abs(root[0, 0]) < SMALL_ROOT else SMALL_ROOT)]
    # Each of these has nearly all variation along one axis of the present covariance.
    axes = np.linalg.svd(root)[0]
    along_axes = [np.linalg.cholesky(np.outer(axis, axis) + SMALL_ROOT**2 * np.eye(size)) for axis in axes.T]
    return [SMALL_ROOT * np.eye(size), LARGE_ROOT * np.eye(size), *along_axes]


def _is_doubtful(structure: Structure, span: slice) -> bool:
    if structure.rows < FEW_ROWS:
        return True
    effects, columns = structure.effects_of[span.start], span.stop - span.start
    if len(effects) >= FEW_LEVELS * columns:
        return False
    rows = np.bincount(structure.layout.effects[structure.line_of[span.start]])[effects]
    return bool(columns > 1 or rows.max() >= UNEQUAL * rows.min())
