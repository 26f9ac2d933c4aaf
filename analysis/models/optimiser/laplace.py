"""The Laplace approximation to minus the log-likelihood, with its exact gradient. See docs/mathematics.md.

For a normal response the approximation is exact, so linear models use it too.
"""

from functools import cached_property

import numpy as np

from ..arrays import Floats
from ..factorisation.cholesky import Cholesky
from ..factorisation.iterative import IterativeSolver, conjugate_gradients
from ..families import Answers, Normal
from .objective import Objective
from .reml import Restriction

MAX_MODE_STEPS = 100
MAX_HALVINGS = 40
REFRESH = 0.2
"""An old factorisation serves while each step gains less than this share of the one before."""
STEP_TOLERANCE, STEP_ITERATIONS = 1e-3, 15
"""In a large design it serves while conjugate gradients can make a good step of it."""
ROUNDING = 1e-12
"""The relative error of a log-likelihood."""


class Point:
    """The objective at one value of the parameters, from a guess at the random effects' mode.

    The search for the mode ends when a step gains less than `tolerance`; with None the guess is taken as it
    is. It starts from a `nearby` point's factorisation, which it takes away from that point.
    """

    def __init__(
        self,
        objective: Objective,
        parameters: Floats,
        mode: Floats,
        tolerance: float | None,
        nearby: "Point | None" = None,
    ) -> None:
        self.objective, self.parameters, self.mode = objective, parameters, mode
        self.structure = structure = objective.structure
        self.root = structure.root(parameters[objective.roots])
        self.loadings = structure.onto_lines @ self.root.T @ structure.random
        self.spread, self.gather = structure.layout.matrices(self.loadings)
        self.offset = objective.offset(parameters)
        self.answers = self._answers(mode)
        if not np.isfinite(self.answers.loglik):
            raise np.linalg.LinAlgError
        if objective.ordinal and tolerance is not None:
            self._find_mode(tolerance, nearby)
        elif nearby:
            nearby.give_up_cholesky()
        self.cholesky = self._factorise()
        if not objective.ordinal:
            self.mode = mode + self.cholesky.solve(self.gather @ self.answers.score - mode)
            self.answers = self._answers(self.mode)
        self.value = self.mode @ self.mode / 2 - self.answers.loglik + self.cholesky.half_log_determinant
        self._differentiate()
        self.adjustment = np.zeros(objective.size)
        """What REML adds to the gradient."""
        if objective.reml:
            self._restrict()

    def _answers(self, mode: Floats) -> Answers:
        own = self.parameters[self.objective.own]
        return self.objective.response.at(own, self.offset + self.spread @ mode)

    def _factorise(self) -> Cholesky:
        solver = IterativeSolver if self.structure.layout.approximate else Cholesky
        return solver(self.structure.layout, self.loadings, self.answers.weight)

    def give_up_cholesky(self) -> Cholesky | None:
        """Once the curvature is known, the factorisation is needed no more, and it is most of the memory."""
        cholesky: Cholesky | None = vars(self).pop("cholesky", None)
        return cholesky

    def _find_mode(self, tolerance: float, nearby: "Point | None") -> None:
        """Newton's method, keeping an old factorisation for as long as it serves."""
        cholesky = (nearby and nearby.give_up_cholesky()) or self._factorise()
        gain = np.inf
        for _ in range(MAX_MODE_STEPS):
            residual = self.gather @ self.answers.score - self.mode
            if self.structure.layout.large:
                step, serves = conjugate_gradients(
                    self._hessian_times, cholesky.substitute, residual, STEP_TOLERANCE, STEP_ITERATIONS
                )
            else:
                step = cholesky.solve(residual)
                serves = residual @ step <= max(tolerance, REFRESH * gain)
            if not serves:
                cholesky = self._factorise()
                step = cholesky.solve(residual)
            gain = residual @ step
            self._move_mode(step)
            if gain < tolerance:
                return
        raise np.linalg.LinAlgError

    def _hessian_times(self, effects: Floats) -> Floats:
        return np.asarray(effects + self.gather @ (self.answers.weight * (self.spread @ effects)))

    def _move_mode(self, step: Floats) -> None:
        """Halve the step until the joint density of answers and effects does not fall."""
        floor = self.answers.loglik - self.mode @ self.mode / 2
        floor -= ROUNDING * (1 + abs(floor))
        for _ in range(MAX_HALVINGS):
            mode = self.mode + step
            answers = self._answers(mode)
            if answers.loglik - mode @ mode / 2 >= floor:
                break
            step = step / 2
        self.mode, self.answers = mode, answers

    def _differentiate(self) -> None:
        objective, structure, answers = self.objective, self.structure, self.answers
        effects = structure.layout.effects
        carried = self.cholesky.inverse_times(self.loadings)
        leverage = np.einsum("jn,jn->n", carried, self.loadings)

        # The mode moves with the parameters, and the weights with it: one more solve accounts for that.
        on_predictor = leverage * answers.weight_slope() / 2
        adjoint = self.cholesky.solve(self.gather @ on_predictor)
        on_score = self.spread @ adjoint
        on_predictor -= answers.score + answers.weight * on_score
        on_loadings = on_predictor * self.mode[effects] + answers.score * adjoint[effects]
        on_loadings += answers.weight * carried
        self.root_gradient = structure.random @ on_loadings.T @ structure.onto_lines * structure.together
        # To first order, this makes up for what the search left of the way to the mode.
        self.value += on_score @ answers.score - adjoint @ self.mode

        self.gradient = np.empty(objective.size)
        self.gradient[objective.own] = answers.gradient(leverage / 2, on_score)
        self.gradient[objective.slopes] = structure.fixed.totals(on_predictor)[objective.fitted_columns]
        self.gradient[objective.roots] = self.root_gradient[structure.free]

    @cached_property
    def restriction(self) -> Restriction:
        return Restriction(self.structure, self.root, self.loadings, self.answers.weight, self.cholesky)

    def _restrict(self) -> None:
        """Make the variances' part of the gradient that of the restricted likelihood."""
        objective, restriction = self.objective, self.restriction
        on_root = restriction.root_gradient()
        self.root_gradient += on_root
        self.adjustment[objective.roots] = on_root[self.structure.free]
        if isinstance(self.answers, Normal):
            slopes = restriction.residual_slopes(self.spread, self.answers.response.residual_groups)
            self.adjustment[objective.own] = np.einsum("pq,gpq->g", restriction.covariance, slopes) / 2
            self.value += restriction.penalty
        self.gradient += self.adjustment

    def rise_from(self, other: "Point") -> float:
        """How much worse this point is. An ordinal model's restriction is known only by its gradient."""
        rise = self.value - other.value
        if self.objective.ordinal:
            rise += (self.adjustment + other.adjustment) / 2 @ (self.parameters - other.parameters)
        return float(rise)
