"""Minimising the objective: Newton steps on an approximate Hessian, corrected by recent gradients.

Gains and tolerances are in log-likelihood. See docs/mathematics.md.
"""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from .curvature import Curvature
from .laplace import Point
from .objective import Objective
from .starts import cold_start
from .steps import SMALLEST_ROOT, Secant, bounded_step, corrected_hessian, moved_by

ROUNDS = 10
STEPS_IN_A_ROUND = 20
LOOSENING = 3
"""Each round multiplies the tolerance by this."""
LOOSEST_TOLERANCE = 1e-5
LARGEST_ROOT = 25
"""An ordinal model with a larger SD is on its way to fitting every answer exactly."""

SECANTS = 8
"""How many of the last steps correct the Hessian."""
NEAR = 5.0
"""A step that gains less than this tells the curvature at the maximum."""
TRUSTED_GAIN = 1e5
"""After a step that gained under this many tolerances, the mode is exact enough to judge convergence."""
UNCORRECTED_GAIN = 100
"""At convergence, the Hessian without its corrections may promise this many tolerances."""

MAX_CUTS = 15
CUT = 3
"""A step that fails is divided by this."""
MODE_SHARE = 1e-3
"""The mode is found to within this share of the gain that a step promises."""
ROUGHEST_MODE = 1.0
RESTART_MODE = 1e-4
ROUNDING = 1e-13
"""The relative error of the objective."""


class Stop(NamedTuple):
    curvature: Curvature
    stationary: bool
    """Whether a further step would gain less than the tolerance."""


def minimise(objective: Objective, start: Floats | None, tolerance: float) -> Stop:
    """Descend in rounds.

    Slow progress means a curved valley or the noise of rounding. So each further round turns the random
    columns to the covariance's own axes, which straightens the valley, and asks for a little less.
    """
    mode_tolerance = ROUGHEST_MODE if start is None else MODE_SHARE
    start = cold_start(objective) if start is None else start
    here = Curvature(Point(objective, start, np.zeros(objective.structure.layout.size), mode_tolerance))
    for attempt in range(ROUNDS):
        loosened = min(tolerance * LOOSENING**attempt, LOOSEST_TOLERANCE)
        try:
            here, stationary = _descend(here, max(tolerance, loosened))
            if objective.ordinal and np.abs(here.point.root).max(initial=0) > LARGEST_ROOT:
                break
            if stationary:
                return Stop(here, True)
            here = Curvature(_realigned(here.point))
        except np.linalg.LinAlgError:
            break
    return Stop(here, False)


def _realigned(point: Point) -> Point:
    objective = point.objective
    axes, sizes = np.zeros_like(point.root), np.zeros(len(point.root))
    for span in objective.structure.spans:
        axes[span, span], sizes[span], _ = np.linalg.svd(point.root[span, span])
    start = point.parameters.copy()
    start[objective.roots] = np.diag(np.maximum(sizes, SMALLEST_ROOT))[objective.structure.free]
    turned = Objective(objective.structure.turned(axes), objective.response, objective.reml)
    return Point(turned, start, np.zeros_like(point.mode), RESTART_MODE)


def _descend(here: Curvature, tolerance: float) -> Stop:
    secants: list[Secant] = []
    trusted = False
    for _ in range(STEPS_IN_A_ROUND):
        point = here.point
        step = bounded_step(point, corrected_hessian(here.hessian, secants[-SECANTS:]))
        gain = abs(float(point.gradient @ step))
        if gain < tolerance and trusted:
            # Old steps can hold a variance at zero that now wants to leave it, so ask once without them.
            step = bounded_step(point, corrected_hessian(here.hessian, []))
            gain = abs(float(point.gradient @ step))
            if gain < UNCORRECTED_GAIN * tolerance:
                return Stop(here, True)
            secants.clear()
        trusted = gain < TRUSTED_GAIN * tolerance
        better = _search(here, step, min(MODE_SHARE * max(gain, tolerance), ROUGHEST_MODE))
        if better is None:
            if not secants:
                return Stop(here, gain < LOOSEST_TOLERANCE)
            secants.clear()
            continue
        if gain < NEAR:
            secants.append(Secant(better.parameters - point.parameters, better.gradient - point.gradient))
        here = Curvature(better)
    return Stop(here, False)


def _search(here: Curvature, step: Floats, mode_tolerance: float) -> Point | None:
    """Shorten the step until the objective falls."""
    point = here.point
    for cuts in range(MAX_CUTS):
        parameters = moved_by(point, step / CUT**cuts)
        mode = point.mode + here.motion @ (parameters - point.parameters)
        try:
            trial = Point(point.objective, parameters, mode, mode_tolerance, point)
        except np.linalg.LinAlgError:
            continue
        noise = ROUNDING * abs(point.value) + mode_tolerance
        if trial.rise_from(point) < noise and np.isfinite(trial.gradient).all():
            return trial
    return None
