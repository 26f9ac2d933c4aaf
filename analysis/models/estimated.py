"""The numbers of a fitted model, in the units and under the names of its table."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from time import perf_counter
from typing import Any, Literal

import numpy as np
import pandas as pd

from . import diagnostics
from .arithmetic import arithmetic
from .arrays import Floats
from .estimates import Estimates
from .families import Link, Ordinal
from .fit_warning import NOT_CONVERGED, FitWarning
from .fixed_effects import FixedEffects
from .formulas.matrices import Matrices
from .formulas.variables import Factor, cells
from .optimiser.response import Posed
from .optimiser.restarts import highest_optimum
from .optimiser.solution import Solution
from .optimiser.starts import WarmStart, warm_start

TOLERANCE = 1e-8
"""A fit has converged when a further step promises less log-likelihood than this."""
QUICK_TOLERANCE = 1e-3
"""For a large fit that need not be exact: it stops within 0.03 standard errors of the maximum."""
NEGLIGIBLE_SD = 1e-3
"""In units of the residual SD, or of the latent scale."""


@dataclass(frozen=True)
class RandomTerm:
    group: str
    terms: list[str]
    sd: list[float]
    correlation: list[list[float]]


@dataclass(frozen=True)
class CompleteRows:
    """The complete rows of a table, as a formula reads them."""

    design: Matrices
    response: Factor | Floats
    notes: list[FitWarning]
    residual_by: str | None = None


class Estimated:
    def __init__(
        self, observed: CompleteRows, posed: Posed, earlier: WarmStart | None, exact: bool, started: float
    ) -> None:
        design, response, objective = observed.design, observed.response, posed.objective
        self.design, self.response, self.posed = design, response, posed
        self.formula, self.rows, self.reml = design.formula.text, design.rows, objective.reml
        self.model: Literal["clmm", "lmm"] = "clmm" if objective.ordinal else "lmm"
        self.link: Link | None = objective.response.link if isinstance(objective.response, Ordinal) else None
        self.categories = response.levels if isinstance(response, Factor) else []
        self.threshold_names = [f"{low}|{high}" for low, high in pairwise(self.categories)]
        self.groups = {grouping.name: grouping.size for grouping in design.groupings}
        self.levels = {
            name: factor.levels
            for name in design.formula.predictors
            if isinstance(factor := design.variables[name], Factor)
        }

        layout = objective.structure.layout
        self.approximate = layout.approximate
        self.large = layout.large
        tolerance = QUICK_TOLERANCE if self.large and not exact else TOLERANCE
        with arithmetic(layout.remainder):
            start = None if earlier is None else warm_start(design, posed, self.threshold_names, earlier)
            self.solution = Solution(highest_optimum(objective, start, tolerance))
        layout.drop_lookups()
        self.structure, self.converged = self.solution.objective.structure, self.solution.converged
        absorbed = diagnostics.absorbed_groups(design, self.structure.fixed)
        estimated = posed.fixed_effects(self.solution.locations)
        if self.reml:
            estimated = estimated.without(*(group.directions for group in absorbed))
        given_variances = posed.fixed_effects(self.solution.given_variances)
        self.fixed_effects = FixedEffects(
            design, self.structure.fixed, self.solution, estimated, given_variances
        )

        self.n_parameters = objective.size
        self.loglik = self._loglik()
        self.aic = 2 * (self.n_parameters - self.loglik)
        self.residual_by = observed.residual_by
        self.sigma: float | None = None
        self.residual_sds: dict[Any, float] = {}
        self.random: list[RandomTerm] = []
        singular = self._read_variances(self._read_residual_sds())
        self.singular = bool(singular)
        self.warnings: tuple[FitWarning, ...] = (*observed.notes, *self._diagnose(absorbed), *singular)
        self.seconds = perf_counter() - started

    def _loglik(self) -> float:
        if not self.converged:
            return np.nan
        loglik = -self.solution.value - self.rows * np.log(self.posed.scale)
        if self.reml and self.model == "lmm":
            loglik += np.linalg.slogdet(self.posed.scale * self.structure.fixed.to_coefficients)[1]
        return float(loglik)

    def _read_residual_sds(self) -> float:
        """Returns the unit against which other SDs count as negligible."""
        if self.model == "clmm":
            return 1
        sds = self.posed.scale * np.exp(self.solution.parameters[self.posed.objective.own])
        if self.residual_by and isinstance(factor := self.design.variables[self.residual_by], Factor):
            self.residual_sds = dict(zip(factor.levels, sds.tolist(), strict=True))
        else:
            self.sigma = float(sds[0])
        return float(sds.min())

    def _read_variances(self, unit: float) -> list[FitWarning]:
        singular = []
        floor = NEGLIGIBLE_SD * unit
        for index, grouping in enumerate(self.design.groupings):
            root, span = self.root_of(index), self.structure.spans[index]
            covariance = root @ root.T
            sd = np.sqrt(covariance.diagonal())
            correlation = np.clip(covariance / np.outer(sd, sd), -1, 1)
            if self.posed.scale * np.linalg.svd(self.solution.root[span, span], compute_uv=False)[-1] < floor:
                sd[sd * np.sqrt(np.mean(grouping.columns**2, axis=1)) < 2 * floor] = 0
                correlation = np.where(np.outer(sd, sd) > 0, correlation, np.eye(len(sd)))
                singular.append(diagnostics.singularity(grouping, sd, correlation))
            self.random.append(RandomTerm(grouping.name, grouping.names, sd.tolist(), correlation.tolist()))
        return singular

    def root_of(self, grouping: int) -> Floats:
        """A root of a grouping's covariance, on its own columns."""
        span = self.structure.spans[grouping]
        return self.posed.scale * self.structure.to_effects[grouping] @ self.solution.root[span, span]

    def _diagnose(self, absorbed: list[diagnostics.AbsorbedGroup]) -> list[FitWarning]:
        found = [
            *diagnostics.aliasing(self.design, self.structure.fixed.undetermined),
            *diagnostics.confounding(self.design, self.solution.objective, absorbed),
        ]
        if not self.converged:
            return [NOT_CONVERGED, *found]
        if isinstance(self.response, Factor) and self.solution.separated.any():
            reported = {*self.thresholds.term, *self.coefficients.term}
            lost = [name for name in (*self.threshold_names, *self.coefficient_lines) if name not in reported]
            found += diagnostics.separation(self.design, self.response, self.solution.separated, lost)
        return found

    @cached_property
    def threshold_lines(self) -> Floats:
        """The thresholds as weights on the optimiser's locations, whose columns are centred."""
        objective = self.posed.objective
        lines = np.eye(objective.response.thresholds, objective.locations.stop)
        lines[:, objective.slopes] = -self.structure.fixed.to_coefficients[0, objective.fitted_columns]
        return lines

    @cached_property
    def coefficient_lines(self) -> dict[str, Floats]:
        """The coefficients as weights on the structure's fixed columns."""
        fixed, fitted = self.structure.fixed, self.posed.objective.fitted_columns
        names = [self.design.coding.names[column] for column in fixed.kept]
        return dict(zip(names[fitted], fixed.to_coefficients[fitted], strict=True))

    @cached_property
    def thresholds(self) -> pd.DataFrame:
        estimate, se = self.solution.locations.of(self.threshold_lines)
        table = pd.DataFrame({"term": self.threshold_names, "estimate": estimate, "se": se})
        # The thresholds hold at the reference levels, so they need that cell as an intercept does.
        has_origin = not self.structure.fixed.undetermined[0]
        return table[np.isfinite(estimate) & self.converged & has_origin].reset_index(drop=True)

    @property
    def effects(self) -> Estimates:
        """The coefficients, for a table with a bootstrap or for a joint test."""
        names, kept = self.design.coding.names, self.structure.fixed.kept[self.posed.objective.fitted_columns]
        labels = pd.DataFrame({"term": [names[column] for column in kept]})
        return Estimates(self.fixed_effects, labels, np.eye(len(names))[kept])

    @cached_property
    def coefficients(self) -> pd.DataFrame:
        table = self.effects.table()
        return table[table.pop("estimable")].drop(columns="method").reset_index(drop=True)

    @cached_property
    def repeated_rows(self) -> int:
        """Rows with the same predictors and groups as an earlier row. All of them are in the fit."""
        return self.rows - int(cells(self.design.variables.values(), self.rows).max()) - 1
