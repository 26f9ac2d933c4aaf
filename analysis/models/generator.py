"""Ratings drawn from a mixed model, for rehearsals, power and the bootstrap."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, get_args

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from ...stimuli.errors import InputError
from ...stimuli.listing import some
from .arrays import Floats
from .families import Link
from .formulas.derived import settled
from .formulas.matrices import Matrices, build_design
from .formulas.parsing import parse_formula
from .formulas.variables import Levels, complete_columns, require, residual_factor


@dataclass(frozen=True)
class Parameters:
    """A model's true values: `thresholds` for ordinal ratings, or `sigma` for a normal response."""

    coefficients: Mapping[str, float]
    """By the names that a fit gives them. One that is left out is zero."""
    random: Mapping[str, ArrayLike]
    """For each group, an SD, the SDs of uncorrelated effects, or the effects' covariance matrix."""
    thresholds: Sequence[float] = ()
    sigma: float | Mapping[Any, float] | None = None
    """The residual SD, or one for each level of `residual_by`."""
    link: Link = "logit"
    levels: Levels = field(default_factory=dict)
    residual_by: str | None = None


def draw_ratings(
    design: pd.DataFrame, formula: str, parameters: Parameters, seed: int | np.random.Generator
) -> NDArray[Any]:
    """One answer per row of `design`, with all random effects drawn anew. Categories count from 1."""
    parsed = parse_formula(formula)
    further = [] if parameters.residual_by is None else [parameters.residual_by]
    columns = complete_columns(design, [*parsed.columns_of(*parsed.variables), *further])
    matrices = build_design(settled(parsed, columns), columns, parameters.levels, len(design))
    return Population(matrices, parameters).draw(np.random.default_rng(seed))


class Population:
    """Parameters laid over a design, ready for many draws."""

    def __init__(self, design: Matrices, parameters: Parameters) -> None:
        self.parameters = parameters
        require([parameters.link], get_args(Link), "link")
        if (parameters.sigma is None) == (len(parameters.thresholds) == 0):
            raise InputError("Give either thresholds, for ordinal ratings, or sigma, for a normal response.")
        if not (np.diff(parameters.thresholds) > 0).all():
            raise InputError("Thresholds must rise from first to last.")
        require(parameters.coefficients, design.coding.names, "coefficient")
        coefficients = [parameters.coefficients.get(name, 0.0) for name in design.coding.names]
        self.mean = (coefficients @ design.cell_columns)[design.cell]
        if not np.isfinite(self.mean).all():
            raise InputError("Every coefficient must be a finite number.")
        self.residual_codes = np.zeros(design.rows, dtype=np.intp)
        self.residual_sd: float | Floats | None
        if isinstance(parameters.sigma, Mapping):
            factor = residual_factor(design.variables, parameters.residual_by)
            require(factor.levels, parameters.sigma, "residual SD for")
            self.residual_codes = factor.codes
            self.residual_sd = np.array([parameters.sigma[level] for level in factor.levels])[factor.codes]
        else:
            self.residual_sd = parameters.sigma
        groups = {grouping.name: grouping for grouping in design.groupings}
        require(parameters.random, groups, "random term for")
        self.terms = []
        for name in sorted(groups):
            parts = [grouping for grouping in design.groupings if grouping.name == name]
            root = _root(
                name, parameters.random.get(name, ()), [column for part in parts for column in part.names]
            )
            self.terms.append((groups[name], root.T @ np.concatenate([part.columns for part in parts])))

    def draw(self, random: np.random.Generator) -> NDArray[Any]:
        latent = self.mean.copy()
        for grouping, loadings in self.terms:
            effects = random.standard_normal((len(loadings), grouping.size))
            latent += np.einsum("jn,jn->n", loadings, effects[:, grouping.codes])
        if self.residual_sd is not None:
            return random.normal(latent, self.residual_sd)
        noise = random.logistic if self.parameters.link == "logit" else random.normal
        return np.searchsorted(self.parameters.thresholds, latent + noise(size=len(latent))) + 1


def _root(group: str, given: ArrayLike, columns: list[str]) -> Floats:
    """A square root of the covariance that also exists when it is singular."""
    spread = np.atleast_1d(np.asarray(given, dtype=float))
    if spread.shape in ((len(columns),), (len(columns), len(columns))) and np.isfinite(spread).all():
        if spread.ndim == 1 and (spread >= 0).all():
            return np.diag(spread)
        if spread.ndim == 2 and np.allclose(spread, spread.T):
            sizes, directions = np.linalg.eigh(spread)
            if sizes[0] >= -1e-8 * sizes[-1]:
                return np.asarray(directions * np.sqrt(np.maximum(sizes, 0)) @ directions.T)
    raise InputError(
        f"{group} needs an SD of 0 or more for each of {some(columns)}, or their covariance matrix."
    )
