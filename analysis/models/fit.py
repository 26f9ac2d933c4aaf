"""A fitted model and what can be asked of it."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.linalg import block_diag

from ...stimuli.errors import InputError
from . import summary
from .arrays import Floats
from .estimated import Estimated
from .estimates import Estimates, weight_matrix
from .families import cdf
from .fit_warning import NOT_CONVERGED
from .formulas.variables import representatives, values_at
from .generator import Parameters
from .means import marginal_means, rows_for
from .optimiser.starts import WarmStart
from .reference_grid import At, ReferenceGrid, Weights
from .term_tests import term_tests


class Fit(Estimated):
    """What `clmm` and `lmm` return. Read `warnings` before trusting the numbers."""

    @cached_property
    def parameters(self) -> Parameters:
        """The estimates, as `draw_ratings` takes them."""
        covariances: dict[str, list[Floats]] = {}
        for term in self.random:
            covariances.setdefault(term.group, []).append(np.outer(term.sd, term.sd) * term.correlation)
        effects = self.fixed_effects.estimated.values
        return Parameters(
            {name: float(line @ effects) for name, line in self.coefficient_lines.items()},
            {group: block_diag(*parts) for group, parts in covariances.items()},
            tuple((self.threshold_lines @ self.solution.locations.values).tolist()),
            self.residual_sds or self.sigma,
            self.link or "logit",
            self.levels,
            self.residual_by,
        )

    def as_start(self) -> WarmStart | None:
        """What another fit can start from. Estimates that are on their way to infinity are of no use."""
        if not self.converged:
            return None
        covariances = {
            (term.group, *term.terms): np.outer(term.sd, term.sd) * term.correlation for term in self.random
        }
        residual_sds = [self.sigma] if self.sigma else list(self.residual_sds.values())
        if self.solution.separated.any():
            return WarmStart(covariances, residual_sds, {}, {})
        thresholds = dict(zip(self.threshold_names, self.parameters.thresholds, strict=True))
        return WarmStart(covariances, residual_sds, self.parameters.coefficients, thresholds)

    def means(self, *factors: str, weights: Weights = "equal", at: At | None = None) -> Estimates:
        """Estimated marginal means of each combination of `factors`, on the latent scale for a CLMM.

        Other factors are averaged with equal weights or in proportion to their rows, a nested one within its
        parent. A covariate is held at its mean, or at the values in `at`; one with two values counts as a
        factor. For example, `fit.means("system", at={"distance": 0.3})`.
        """
        reference = ReferenceGrid(self.design, at or {})
        return Estimates(self.fixed_effects, *marginal_means(reference, factors, weights))

    def term_tests(self, at: At | None = None) -> pd.DataFrame:
        """An F test of each fixed term, with other factors averaged and covariates held as in `means`."""
        return term_tests(self.fixed_effects, at or {})

    def combinations(self, weights: Mapping[str, Mapping[str, float]]) -> Estimates:
        """Named sums of coefficients, such as `{"B - C": {"systemB": 1, "systemC": -1}}`."""
        matrix = weight_matrix(weights.values(), self.design.coding.names)
        return Estimates(self.fixed_effects, pd.DataFrame({"term": list(weights)}), matrix)

    def predict(self, rows: pd.DataFrame | None = None, *, at: At | None = None) -> pd.DataFrame:
        """Each category's probability, or the `mean` of an LMM, with every random effect at zero.

        Without `rows`, for each combination of the fixed factors, with covariates held as in `means`.
        """
        if not self.converged:
            raise InputError(NOT_CONVERGED)
        if rows is None:
            factors = [name for name in self.design.formula.fixed.variables if name in self.levels]
            grid = self.means(*factors, at=at)
            return pd.concat([grid.labels, self._predict(grid.weights)], axis=1)
        return self._predict(rows_for(self.design, rows)).set_axis(rows.index)

    def _predict(self, columns: Floats) -> pd.DataFrame:
        latent = self.structure.fixed.express(columns) @ self.fixed_effects.estimated.values
        if self.link is None:
            return pd.DataFrame({"mean": latent})
        thresholds = np.array(self.parameters.thresholds)
        below = cdf(self.link, thresholds - thresholds.mean() - latent[:, None])
        return pd.DataFrame(np.diff(below, prepend=0, append=1), columns=self.categories)

    def modes(self) -> pd.DataFrame:
        """The most probable random effect of each level, given the data."""
        records = []
        for index, grouping in enumerate(self.design.groupings):
            rows = representatives(grouping.codes)
            if grouping.shared_codes is not None:
                covered = np.flatnonzero(grouping.columns[0])
                rows = covered[np.unique(grouping.codes[covered], return_index=True)[1]]
            values = zip(
                *(values_at(self.design.variables[name], rows) for name in grouping.group), strict=True
            )
            effects = np.array(self.structure.effects_of[self.structure.spans[index]])
            for level, modes in zip(
                values, (self.root_of(index) @ self.solution.mode[effects]).T, strict=True
            ):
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
