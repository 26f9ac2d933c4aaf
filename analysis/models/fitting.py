"""The two models: from a table and a formula to a `Fit`."""

from dataclasses import replace
from time import perf_counter
from typing import get_args

import numpy as np
import pandas as pd

from ...stimuli.errors import InputError
from ...stimuli.listing import some
from .arithmetic import arithmetic
from .arrays import Codes
from .estimated import CompleteRows
from .families import Link
from .fit import Fit
from .fit_warning import FitWarning
from .formulas.derived import derived_levels, settled, with_derived
from .formulas.formula import Formula
from .formulas.matrices import Matrices, build_design
from .formulas.parsing import parse_formula
from .formulas.variables import (
    Factor,
    Levels,
    as_covariate,
    as_factor,
    columns_of,
    holds_covariate,
    require,
    residual_factor,
)
from .optimiser.response import pose_continuous, pose_ordinal
from .optimiser.structure import Structure

MAX_CATEGORIES = 101
MAX_RESIDUAL_SDS = 40


def clmm(
    data: pd.DataFrame,
    formula: str,
    *,
    levels: Levels | None = None,
    link: Link = "logit",
    threshold: str = "flexible",
    reml: bool = False,
    start: Fit | None = None,
    exact: bool = True,
) -> Fit:
    """Fit a cumulative link mixed model by the Laplace approximation, as R's `ordinal::clmm` does.

    `levels` gives the first levels of some factors (the first is the reference), and may order the response.
    With `reml`, variances are corrected for the fixed effects and tests are Satterthwaite's t. Prefer that
    when an effect is compared between a few dozen speakers or fewer, where Wald's z rejects too often.
    `threshold` is R's argument, of which only the default is supported.
    `start` is an earlier fit of a similar model to similar rows. It saves steps, and changes no result.
    With `exact=False`, a large design stops a little short of the maximum, and a very large crossed one under
    REML approximates a determinant; `fit.approximate` says whether it did.
    """
    started = perf_counter()
    require([link], get_args(Link), "link")
    if threshold != "flexible":
        raise InputError(
            f"{threshold.capitalize()} thresholds are not supported, only R's default: flexible."
        )
    parsed, levels = parse_formula(formula), levels or {}
    notes: list[FitWarning] = []
    if not parsed.fixed.intercept:
        parsed = replace(parsed, fixed=replace(parsed.fixed, intercept=True))
        fact = "The thresholds of an ordinal model are its intercept, so the intercept was kept."
        notes.append(FitWarning("intercept_kept", fact))
    design, column = _read(data, parsed, levels, notes)
    response = _categories(column, derived_levels(parsed, levels), notes)
    with arithmetic():
        posed = pose_ordinal(Structure(design, exact or not reml), response.codes, link, reml)
    return Fit(
        CompleteRows(design, response, notes), posed, start.as_start() if start else None, exact, started
    )


def lmm(
    data: pd.DataFrame,
    formula: str,
    *,
    levels: Levels | None = None,
    reml: bool = True,
    residual_by: str | None = None,
    start: Fit | None = None,
    exact: bool = True,
) -> Fit:
    """Fit a linear mixed model with Satterthwaite's degrees of freedom, as R's `lmerTest::lmer` does.

    Without a random term this is ordinary least squares. `residual_by` names a factor whose levels each get a
    residual SD, as in Welch's t test. `levels`, `start` and `exact` are as for `clmm`.
    """
    started = perf_counter()
    notes: list[FitWarning] = []
    design, column = _read(data, parse_formula(formula), levels or {}, notes, residual_by)
    values = as_covariate(column)
    for grouping in design.groupings:
        if (effects := grouping.size * len(grouping.names)) >= len(values):
            raise InputError(
                f"{grouping.name} has {effects:,} random effects for {len(values):,} rows, so they "
                "cannot be told from the residual. Remove that term or its slope."
            )
    with arithmetic():
        posed = pose_continuous(
            Structure(design, exact or not reml), values, _residual_codes(design, residual_by), reml
        )
    observed = CompleteRows(design, values, notes, residual_by)
    return Fit(observed, posed, start.as_start() if start else None, exact, started)


def _residual_codes(design: Matrices, residual_by: str | None) -> Codes:
    if residual_by is None:
        return np.zeros(design.rows, dtype=np.intp)
    factor = residual_factor(design.variables, residual_by)
    if len(factor.levels) > MAX_RESIDUAL_SDS:
        raise InputError(
            f"{residual_by} has {len(factor.levels):,} levels; the limit is {MAX_RESIDUAL_SDS} residual SDs."
        )
    return factor.codes


def _read(
    data: pd.DataFrame,
    formula: Formula,
    levels: Levels,
    notes: list[FitWarning],
    residual_by: str | None = None,
) -> tuple[Matrices, pd.Series]:
    """The design and the response of the complete rows."""
    require(levels, data.columns, "column")
    further = [] if residual_by is None else [residual_by]
    columns = columns_of(data, formula.columns_of(formula.response, *formula.variables, *further))
    formula = settled(formula, columns)
    gaps = {name: pd.isna(column.array) for name, column in columns.items()}
    incomplete = np.any(list(gaps.values()), axis=0)
    if incomplete.all():
        raise InputError(f"No row has a value in all of {some(columns)}.")
    if incomplete.any():
        names = some(name for name, gap in gaps.items() if gap.any())
        fact = f"Rows left out for a missing value in {names}: {incomplete.sum():,} of {len(data):,}."
        notes.append(FitWarning("missing_rows", fact))
        columns = {name: column[~incomplete] for name, column in columns.items()}
    response = with_derived(formula, [formula.response], columns)[formula.response]
    right = {name: columns[name] for name in formula.columns_of(*formula.variables, *further)}
    design = build_design(formula, right, levels, len(response))
    for name in formula.predictors:
        if isinstance(factor := design.variables[name], Factor) and (
            unused := [level for level in levels.get(name, ()) if level not in factor.levels]
        ):
            fact = f"{name} has no rows at {some(unused)}; its reference is {factor.levels[0]}."
            notes.append(FitWarning("unused_level", fact))
    for grouping in design.groupings:
        if grouping.size < 2:
            raise InputError(f"{grouping.name} has only one level, so it has no variance. Remove that term.")
    return design, response


def _categories(column: pd.Series, levels: Levels, notes: list[FitWarning]) -> Factor:
    scale = list(levels.get(str(column.name), ()))
    response = as_factor(column, scale)
    used = response.levels
    if len(used) < 2:
        raise InputError(f"Every {column.name} is {used[0]}, so there is nothing to explain.")
    if len(used) > MAX_CATEGORIES:
        raise InputError(
            f"{column.name} has {len(used):,} different values; an ordinal model takes up to "
            f"{MAX_CATEGORIES}. Fit a linear mixed model (lmm)."
        )
    if not scale and isinstance(column.dtype, pd.CategoricalDtype) and column.dtype.ordered:
        scale = column.cat.categories.tolist()
    elif not scale and holds_covariate(column):
        as_covariate(column)
        if all(value == int(value) for value in used) and used[-1] - used[0] < MAX_CATEGORIES:
            response = Factor([int(value) for value in used], response.codes)
            scale = list(range(response.levels[0], response.levels[-1] + 1))
    elif len(used) > 2 and (unplaced := [value for value in used if value not in scale]):
        raise InputError(
            f"{column.name} holds {some(unplaced)}, whose place on the scale is unknown. "
            "List all of its levels, lowest first, or give numbers."
        )
    if unused := [value for value in scale if value not in used]:
        fact = (
            f"{column.name} {some(unused)} {'is' if len(unused) == 1 else 'are'} unused, "
            "so the thresholds lie between "
            f"{some(response.levels)}."
        )
        notes.append(FitWarning("unused_level", fact))
    return response
