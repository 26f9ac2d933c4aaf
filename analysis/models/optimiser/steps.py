"""One step of the optimiser: the Hessian that it solves with, its limits, and how roots take it."""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from .laplace import Point

SMALLEST_ROOT = 1e-7
"""A root never reaches zero, where its gradient would vanish and it could not be inverted."""
DAMPING = 0.2
"""A correction leaves at least this share of the curvature along its step (Powell 1978)."""
RELATIVE_RIDGE, ABSOLUTE_RIDGE = 1e-9, 1e-20
"""Added to the Hessian's diagonal, so that a flat direction does not make it singular."""

LOCATION_REACH, VARIANCE_REACH = 3.0, 1.0
RELATIVE_REACH = 0.5
"""In one step a parameter moves by at most its kind's reach, plus this share of its size."""
TOWARDS_ZERO = 0.97
"""The share of its way to zero that an SD may go in one step."""


class Secant(NamedTuple):
    """An earlier step, and how it changed the gradient."""

    moved: Floats
    change: Floats


def corrected_hessian(approximate: Floats, secants: list[Secant]) -> Floats:
    """With a BFGS update for each secant, damped where the objective is flat or concave."""
    hessian = approximate.copy()
    for moved, change in secants:
        expected = hessian @ moved
        curvature, seen = moved @ expected, moved @ change
        if curvature > 0:
            trust = 1 if seen > DAMPING * curvature else (1 - DAMPING) * curvature / (curvature - seen)
            damped = expected + trust * (change - expected)
            hessian += np.outer(damped, damped / (moved @ damped)) - np.outer(expected, expected / curvature)
    return hessian + np.diag(RELATIVE_RIDGE * np.abs(hessian.diagonal()) + ABSOLUTE_RIDGE)


def bounded_step(point: Point, hessian: Floats) -> Floats:
    """Follow the Newton step; hold each parameter that reaches its limit, and go on with the others."""
    low, high = _limits(point)
    step, free = np.zeros(len(low)), np.ones(len(low), dtype=bool)
    while free.any():
        direction = np.zeros(len(low))
        direction[free] = -np.linalg.solve(hessian[free][:, free], (point.gradient + hessian @ step)[free])
        room = np.where(direction, np.abs((np.where(direction > 0, high, low) - step) / direction), np.inf)
        first = room.argmin()
        if not room[first] < 1:
            return step + direction
        step += room[first] * direction
        free[first] = False
    return step


def _limits(point: Point) -> tuple[Floats, Floats]:
    """The most negative and the most positive step of each parameter."""
    objective, values = point.objective, point.parameters
    reach = RELATIVE_REACH * np.abs(values)
    reach[objective.locations] += LOCATION_REACH
    reach[objective.variances] += VARIANCE_REACH
    outward, inward = reach.copy(), reach.copy()
    # As `moved_by` takes it, this step adds 2 to a variance and triples it.
    roots = values[objective.diagonal]
    outward[objective.diagonal] = (1 + roots**2) / np.abs(roots)
    # The sign of a grouping's last root means nothing, so a step past zero is an overshoot.
    inward[objective.last] = TOWARDS_ZERO * np.abs(values[objective.last])
    return -np.where(values > 0, inward, outward), np.where(values > 0, outward, inward)


def moved_by(point: Point, step: Floats) -> Floats:
    """The parameters after a step. A growing root takes it as a variance, and so can leave zero at once."""
    diagonal = point.objective.diagonal
    parameters = point.parameters + step
    roots = point.parameters[diagonal]
    growth = roots * step[diagonal]
    grown = np.copysign(np.sqrt(roots**2 + 2 * np.abs(growth)), roots)
    moved = np.where(growth > 0, grown, parameters[diagonal])
    parameters[diagonal] = np.copysign(np.maximum(np.abs(moved), SMALLEST_ROOT), moved)
    return parameters
