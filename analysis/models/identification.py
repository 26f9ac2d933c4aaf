"""Which patterns of covariance between the rows a model's random terms can make.

The rows' covariance is a sum of one matrix for each variance and covariance. Those matrices are too large to
form, so each is represented by its product with a few fixed random vectors.
"""

from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np

from .arrays import Floats
from .families import Continuous
from .formulas.matrices import Matrices
from .optimiser.objective import Objective

RESIDUAL = "the residual"
DEPENDENT = 1e-10
"""A pattern is a sum of others if they leave less than this share of its sum of squares."""


class Patterns(NamedTuple):
    owners: list[str]
    """For each pattern, the group that it belongs to."""
    images: Floats
    """Patterns × (vectors × rows), each of length 1, or 0 for a covariance of effects that share no level."""


def patterns_of(design: Matrices, objective: Objective, vectors: int) -> Patterns:
    structure = objective.structure
    probes = np.random.default_rng(0).standard_normal((vectors, design.rows))
    owners, images = [], [np.empty((0, probes.size))]
    for grouping, span in zip(design.groupings, structure.spans, strict=True):
        columns = structure.random[span]
        totals = [
            np.array([np.bincount(grouping.codes, column * probe)[grouping.codes] for probe in probes])
            for column in columns
        ]
        for i, j in combinations_with_replacement(range(len(columns)), 2):
            owners.append(grouping.name)
            images.append((columns[i] * totals[j] + columns[j] * totals[i]).reshape(1, -1))
    if isinstance(objective.response, Continuous):
        for rows in objective.response.residual_groups:
            owners.append(RESIDUAL)
            images.append(np.where(rows, probes, 0).reshape(1, -1))
    stacked = np.concatenate(images)
    lengths = np.linalg.norm(stacked, axis=1, keepdims=True)
    return Patterns(
        owners, np.divide(stacked, lengths, out=np.zeros_like(stacked), where=lengths > DEPENDENT)
    )


def vectors_needed(*designs: Matrices) -> int:
    """Enough for the levels of each group to span its effects, however few those levels are."""
    needed = [1]
    for design in designs:
        columns = sum(len(grouping.names) for grouping in design.groupings)
        needed += [1 + columns // grouping.size for grouping in design.groupings]
    return max(needed)


def unidentified(design: Matrices, objective: Objective) -> list[str]:
    """The groups with a variance or covariance that others can make up for exactly."""
    owners, images = patterns_of(design, objective, vectors_needed(design))
    sizes, directions = np.linalg.eigh(images @ images.T)
    involved = (directions[:, sizes < DEPENDENT] ** 2).sum(axis=1) > np.sqrt(DEPENDENT)
    return list(dict.fromkeys(owner for owner, flagged in zip(owners, involved, strict=True) if flagged))


def beyond(inner: Patterns, outer: Patterns) -> list[str]:
    """The groups of `inner` with a pattern that `outer` cannot make."""
    made = np.linalg.lstsq(outer.images.T, inner.images.T)[0].T @ outer.images
    left = ((inner.images - made) ** 2).sum(axis=1)
    return list(
        dict.fromkeys(owner for owner, size in zip(inner.owners, left, strict=True) if size > DEPENDENT)
    )
