"""The Laplace approximation to minus the log-likelihood, with its exact gradient. See docs/mathematics.md.

For a normal response the approximation is exact, so linear models use it too.
"""

from functools import cached_property

import numpy as np

from .arrays import Floats
from .cholesky import Cholesky
from .families import Answers, Continuous, Cumulative, Normal, Ordinal
from .reml import Restriction
from .structure import Structure

MAX_MODE_STEPS = 100
REFRESH = 0.2
"""An old factorisation serves while each step gains less than this share of the one before."""


class Problem:
    """Parameters run: thresholds, fixed effects, roots of the covariances, log of the residual SD.

    The first two are the locations. An ordinal model has no intercept, and a linear one no thresholds.
    """

    def __init__(self, structure: Structure, response: Ordinal | Continuous, reml: bool) -> None:
        self.structure, self.response, self.reml = structure, response, reml
        self.ordinal = isinstance(response, Ordinal)
        self.fixed = structure.fixed[self.ordinal :]
        self.locations = response.thresholds + len(self.fixed)
        self.slopes = slice(response.thresholds, self.locations)
        self.roots = slice(self.locations, self.locations + len(structure.free[0]))
        lines, columns = structure.free
        self.diagonal = self.locations + np.flatnonzero(lines == columns)
        self.last = self.diagonal[[span.stop - 1 for span in structure.spans]]
        self.size = self.roots.stop + (not self.ordinal)
        self.own = slice(response.thresholds) if self.ordinal else slice(self.roots.stop, None)


class Point:
    """The objective at one value of the parameters, from a guess at the random effects' mode."""

    def __init__(
        self,
        problem: Problem,
        parameters: Floats,
        mode: Floats,
        tolerance: float | None,
        nearby: Cholesky | None = None,
    ) -> None:
        self.problem, self.parameters, self.mode = problem, parameters, mode
        self.structure = structure = problem.structure
        self.root = structure.root(parameters[problem.roots])
        self.loadings = self.root.T @ structure.random
        self.spread = structure.layout.matrix(self.loadings)
        self.gather = self.spread.T
        self.offset = parameters[problem.slopes] @ problem.fixed
        self.answers = self._answers(mode)
        if not np.isfinite(self.answers.loglik):
            raise np.linalg.LinAlgError
        if problem.ordinal:
            if tolerance is not None:
                self._find_mode(tolerance, nearby or self._factorise())
            self.cholesky = self._factorise()
        else:
            self.cholesky = self._factorise()
            self.mode = mode + self.cholesky.solve(self.gather @ self.answers.score - mode)
            self.answers = self._answers(self.mode)
        self.value = self.mode @ self.mode / 2 - self.answers.loglik + self.cholesky.half_log_determinant
        self._differentiate()
        self.adjustment = np.zeros(problem.size)
        if problem.reml:
            self._restrict()

    def _answers(self, mode: Floats) -> Answers:
        return self.problem.response.at(self.parameters[self.problem.own], self.offset + self.spread @ mode)

    def _factorise(self) -> Cholesky:
        return Cholesky(self.structure.layout, self.loadings, self.answers.weight)

    def _find_mode(self, tolerance: float, cholesky: Cholesky) -> None:
        """Newton's method, keeping an old factorisation for as long as it converges quickly."""
        previous = np.inf
        for _ in range(MAX_MODE_STEPS):
            residual = self.gather @ self.answers.score - self.mode
            step = cholesky.solve(residual)
            if residual @ step > max(tolerance, REFRESH * previous):
                cholesky = self._factorise()
                step = cholesky.solve(residual)
            previous = residual @ step
            floor = self.answers.loglik - self.mode @ self.mode / 2
            floor -= 1e-12 * (1 + abs(floor))
            for _ in range(40):
                mode = self.mode + step
                answers = self._answers(mode)
                if answers.loglik - mode @ mode / 2 >= floor:
                    break
                step /= 2
            self.mode, self.answers = mode, answers
            if previous < tolerance:
                return
        raise np.linalg.LinAlgError

    def _differentiate(self) -> None:
        problem, structure, answers = self.problem, self.structure, self.answers
        effects = structure.layout.effects
        inverse = self.cholesky.selected_inverse()[structure.layout.slots]
        carried = np.empty_like(self.loadings)
        for i in range(len(effects)):
            line = inverse[i * (i + 1) // 2 :][: i + 1]
            np.einsum("jn,jn->n", line, self.loadings[: i + 1], out=carried[i])
            carried[:i] += line[:i] * self.loadings[i]
        leverage = np.einsum("jn,jn->n", carried, self.loadings)

        # The mode moves with the parameters, and the weights with it: one more solve accounts for that.
        on_predictor = leverage * answers.weight_slope() / 2
        adjoint = self.cholesky.solve(self.gather @ on_predictor)
        on_score = self.spread @ adjoint
        on_predictor -= answers.score + answers.weight * on_score
        on_loadings = on_predictor * self.mode[effects] + answers.score * adjoint[effects]
        on_loadings += answers.weight * carried
        self.root_gradient = structure.random @ on_loadings.T * structure.together
        self.value += adjoint @ (self.gather @ answers.score - self.mode)

        self.gradient = np.empty(problem.size)
        self.gradient[problem.own] = answers.gradient(leverage / 2, on_score)
        self.gradient[problem.slopes] = problem.fixed @ on_predictor
        self.gradient[problem.roots] = self.root_gradient[structure.free]

    @cached_property
    def restriction(self) -> Restriction:
        return Restriction(self.structure, self.spread, self.cholesky, self.answers.weight)

    def _restrict(self) -> None:
        """Make the variances' part of the gradient that of the restricted likelihood."""
        problem, restriction = self.problem, self.restriction
        on_root = restriction.root_gradient()
        self.root_gradient += on_root
        self.adjustment[problem.roots] = on_root[self.structure.free]
        if not problem.ordinal:
            self.adjustment[problem.own] = -len(problem.fixed) - np.vdot(on_root, self.root)
            self.value += restriction.penalty
        self.gradient += self.adjustment

    def rise_from(self, other: "Point") -> float:
        """How much worse this point is. An ordinal model's restriction is known only by its gradient."""
        mean_slope = (self.adjustment + other.adjustment) / 2 * self.problem.ordinal
        return float(self.value - other.value + mean_slope @ (self.parameters - other.parameters))

    @cached_property
    def local(self) -> tuple[Floats, Floats]:
        """A positive approximation to the Hessian, and the exact derivative of the mode in each parameter."""
        problem, structure, answers = self.problem, self.structure, self.answers
        effects, (lines, columns) = structure.layout.effects, structure.free
        totals = structure.random_transposed @ answers.score
        variates = [
            problem.fixed,
            structure.random[lines] * self.mode[effects][columns]
            + self.loadings[columns] * totals[effects][lines],
        ]
        if isinstance(answers, Normal):
            variates.append(2 * answers.residual[None])
        stacked = np.concatenate(variates)
        weighted = stacked * answers.weight
        first = problem.response.thresholds
        hessian = np.empty((problem.size, problem.size))
        if isinstance(answers, Cumulative):
            hessian[:first, :first], cross = answers.information()
            weighted = np.concatenate([cross, weighted])
        hessian[:, first:] = weighted @ stacked.T
        hessian[first:, :first] = hessian[:first, first:].T
        pulled = self.gather @ weighted.T
        motion = -self.cholesky.solve(pulled)
        hessian += pulled.T @ motion
        for parameter, (i, j) in enumerate(zip(lines, columns, strict=True), problem.locations):
            motion[structure.effects_of[j], parameter] += totals[structure.effects_of[i]]

        # Average information is half of what remains of the variates once the locations are fitted.
        near, far = slice(problem.locations), slice(problem.locations, None)
        hessian[near, near] += 1e-10 * np.eye(problem.locations)
        shared = hessian[far, near] @ np.linalg.solve(hessian[near, near], hessian[near, far])
        hessian[far, far] = (hessian[far, far] + shared) / 2
        # A root enters the covariance squared. That curvature is all there is at a variance of zero.
        slope = np.linalg.solve(self.root.T, self.root_gradient.T)
        for span in structure.spans:
            block = slope[span, span]
            if len(block) == 1:
                block[:] = np.maximum(block, 0)
            else:
                values, vectors = np.linalg.eigh(block + block.T)
                block[:] = vectors * np.maximum(values / 2, 0) @ vectors.T
        hessian[problem.roots, problem.roots] += slope[lines[:, None], lines] * (columns[:, None] == columns)
        return hessian, motion
