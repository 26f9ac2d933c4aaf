"""A fitted model and what can be asked of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from time import perf_counter
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy.linalg import block_diag

from ...stimuli.errors import InputError
from . import diagnostics, summary
from .arrays import Floats
from .elimination import representatives
from .estimates import Estimates, weight_matrix
from .families import Link, Ordinal, cdf
from .generator import Parameters
from .matrices import Matrices
from .means import Weights, marginal_means, rows_for
from .response import Posed
from .solution import Solution, arithmetic
from .variables import Factor, cells, values_at

NEGLIGIBLE_SD = 1e-3
"""In units of the residual SD, or of the latent scale."""


@dataclass(frozen=True)
class RandomTerm:
    group: str
    terms: list[str]
    sd: list[float]
    correlation: list[list[float]]


class Fit:
    """What `clmm` and `lmm` return. Read `warnings` before trusting the numbers."""

    def __init__(
        self, design: Matrices, response: Factor | Floats, posed: Posed, notes: Sequence[str], started: float
    ) -> None:
        self.design, self.response, self.posed = design, response, posed
        problem = posed.problem
        with arithmetic(problem.structure.layout.remainder):
            self.solution = Solution(problem)
            self.converged = self.solution.converged
            self._locations = self.solution.locations()
        point = self.solution.point
        self.structure = point.structure
        self.fixed_effects = posed.fixed_effects(self._locations)
        self._absorbed = diagnostics.absorbed_groups(design, self.structure.fixed)
        if problem.reml:
            self.fixed_effects = self.fixed_effects.without(*self._absorbed.values())

        self.formula, self.rows, self.reml = design.formula.text, design.rows, problem.reml
        self.model: Literal["clmm", "lmm"] = "clmm" if problem.ordinal else "lmm"
        self.link: Link | None = problem.response.link if isinstance(problem.response, Ordinal) else None
        self.categories = response.levels if isinstance(response, Factor) else []
        self.groups = {grouping.name: grouping.size for grouping in design.groupings}
        self.levels = {
            name: factor.levels
            for name in design.formula.predictors
            if isinstance(factor := design.variables[name], Factor)
        }
        self.sigma = None if problem.ordinal else posed.scale * float(np.exp(point.parameters[-1]))
        self.n_parameters = problem.size
        self.loglik = float(-point.value - self.rows * np.log(posed.scale)) if self.converged else np.nan
        if self.reml and not problem.ordinal:
            self.loglik += float(np.linalg.slogdet(posed.scale * self.structure.to_coefficients)[1])
        self.aic = 2 * (self.n_parameters - self.loglik)

        self.random: list[RandomTerm] = []
        singular = self._read_variances()
        self.singular = bool(singular)
        self.warnings = (*notes, *self._diagnose(), *singular)
        self.seconds = perf_counter() - started

    def _read_variances(self) -> list[str]:
        singular = []
        floor = NEGLIGIBLE_SD * (self.sigma or 1)
        for grouping, root in zip(self.design.groupings, self._roots(), strict=True):
            covariance = root[1] @ root[1].T
            sd = np.sqrt(covariance.diagonal())
            correlation = np.clip(covariance / np.outer(sd, sd), -1, 1)
            if np.linalg.svd(root[0], compute_uv=False)[-1] < floor:
                sd[sd * np.sqrt(np.mean(grouping.columns**2, axis=1)) < 2 * floor] = 0
                correlation = np.where(np.outer(sd, sd) > 0, correlation, np.eye(len(sd)))
                singular.append(diagnostics.singularity(grouping, sd, correlation))
            self.random.append(RandomTerm(grouping.name, grouping.names, sd.tolist(), correlation.tolist()))
        return singular

    def _roots(self) -> list[tuple[Floats, Floats]]:
        """Each term's covariance root, on the optimiser's columns and on its own."""
        root = self.posed.scale * self.solution.point.root
        pairs = zip(self.structure.spans, self.structure.to_effects, strict=True)
        return [(root[span, span], to_effects @ root[span, span]) for span, to_effects in pairs]

    def _diagnose(self) -> list[str]:
        found = [
            *diagnostics.aliasing(self.design, self.structure.kept),
            *diagnostics.confounding(self.design, self._absorbed),
        ]
        if not self.converged:
            return [diagnostics.UNCONVERGED, *found]
        if isinstance(self.response, Factor) and self.solution.separated.any():
            reported = {*self.thresholds.term, *self.coefficients.term}
            lost = [
                name for name in (*self._threshold_names(), *self._coefficient_rows()) if name not in reported
            ]
            found += diagnostics.separation(self.design, self.response, self.solution.separated, lost)
        return found

    def _threshold_names(self) -> list[str]:
        return [f"{low}|{high}" for low, high in zip(self.categories, self.categories[1:], strict=False)]

    def _threshold_rows(self) -> Floats:
        """The thresholds as weights on the optimiser's locations, whose columns are centred."""
        problem = self.posed.problem
        rows = np.eye(problem.locations)[: problem.slopes.start]
        rows[:, problem.slopes] = -self.structure.to_coefficients[0, problem.ordinal :]
        return rows

    def _coefficient_rows(self) -> dict[str, Floats]:
        names = (self.design.coding.names[index] for index in self.structure.kept)
        return dict(
            list(zip(names, self.structure.to_coefficients, strict=True))[self.posed.problem.ordinal :]
        )

    @cached_property
    def thresholds(self) -> pd.DataFrame:
        estimate, se = self._locations.of(self._threshold_rows())
        table = pd.DataFrame({"term": self._threshold_names(), "estimate": estimate, "se": se})
        return table[np.isfinite(estimate) & self.converged].reset_index(drop=True)

    @property
    def effects(self) -> Estimates:
        """The coefficients, for a table with a bootstrap or for a joint test."""
        rows = self._coefficient_rows()
        matrix = np.reshape(list(rows.values()), (len(rows), len(self.structure.kept)))
        return Estimates(self, pd.DataFrame({"term": list(rows)}), matrix, expressed=True)

    @cached_property
    def coefficients(self) -> pd.DataFrame:
        table = self.effects.table()
        return table[table.pop("estimable")].drop(columns="method").reset_index(drop=True)

    @cached_property
    def parameters(self) -> Parameters:
        """The estimates, as `draw_ratings` takes them."""
        covariances: dict[str, list[Floats]] = {}
        for term in self.random:
            covariances.setdefault(term.group, []).append(np.outer(term.sd, term.sd) * term.correlation)
        return Parameters(
            {name: float(row @ self.fixed_effects.values) for name, row in self._coefficient_rows().items()},
            {group: block_diag(*parts) for group, parts in covariances.items()},
            tuple((self._threshold_rows() @ self._locations.values).tolist()),
            self.sigma,
            self.link or "logit",
            self.levels,
        )

    @cached_property
    def repeated_rows(self) -> int:
        """Rows with the same predictors and groups as an earlier row. All of them are in the fit."""
        return self.rows - int(cells(self.design.variables.values(), self.rows).max()) - 1

    def means(
        self, *factors: str, weights: Weights = "equal", at: Mapping[str, float] | None = None
    ) -> Estimates:
        """Estimated marginal means of each combination of `factors`, on the latent scale for a CLMM.

        Other factors are averaged with equal weights or in proportion to their rows. Covariates are held at
        their means, or as `at` says.
        """
        return Estimates(self, *marginal_means(self.design, factors, weights, at or {}))

    def combinations(self, weights: Mapping[str, Mapping[str, float]]) -> Estimates:
        """Named sums of coefficients, such as `{"B - C": {"systemB": 1, "systemC": -1}}`."""
        matrix = weight_matrix(weights.values(), self.design.coding.names)
        return Estimates(self, pd.DataFrame({"term": list(weights)}), matrix)

    def predict(self, rows: pd.DataFrame | None = None) -> pd.DataFrame:
        """Each category's probability, or the `mean` of an LMM, with every random effect at zero.

        Without `rows`, for each combination of the fixed factors, with covariates at their means.
        """
        if not self.converged:
            raise InputError(diagnostics.UNCONVERGED)
        if rows is None:
            grid = self.means(*(name for name in self.design.formula.fixed.variables if name in self.levels))
            return pd.concat([grid.labels, self._predict(grid.weights)], axis=1)
        return self._predict(rows_for(self.design, rows)).set_axis(rows.index)

    def _predict(self, columns: Floats) -> pd.DataFrame:
        latent = self.structure.express(columns) @ self.fixed_effects.values
        if self.link is None:
            return pd.DataFrame({"mean": latent})
        thresholds = np.array(self.parameters.thresholds)
        below = cdf(self.link, thresholds - thresholds.mean() - latent[:, None])
        return pd.DataFrame(np.diff(below, prepend=0, append=1), columns=self.categories)

    def modes(self) -> pd.DataFrame:
        """The most probable random effect of each level, given the data."""
        records = []
        parts = zip(self.design.groupings, self._roots(), self.structure.layout.positions, strict=True)
        for grouping, (_, root), positions in parts:
            rows = representatives(grouping.codes)
            values = zip(
                *(values_at(self.design.variables[name], rows) for name in grouping.group), strict=True
            )
            for level, modes in zip(values, self.solution.point.mode[positions] @ root.T, strict=True):
                label = ":".join(map(str, level))
                records += [(grouping.name, label, *pair) for pair in zip(grouping.names, modes, strict=True)]
        return pd.DataFrame(records, columns=["group", "level", "term", "mode"])

    def to_dict(self) -> dict[str, Any]:
        """The results as plain data that JSON can hold."""
        return summary.as_data(self)

    def summary(self, *, warnings: bool = True) -> str:
        return summary.as_text(self, warnings)

    def __repr__(self) -> str:
        return self.summary()

    def _repr_html_(self) -> str:
        return summary.as_html(self)
