"""Fit a report's models again in R: linear ones through pymer4, and ordinal ones through R's ordinal."""

import re
import sys
from contextlib import redirect_stdout
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ...stimuli.errors import UnavailableError
from ...stimuli.progress import Progress
from ..models import Fit, clmm
from ..results import FittedModel, Report, Section, Table
from .r_script import r_function, rows_of
from .wording import counted

try:
    import polars
    import pymer4.models
    from rpy2 import robjects
    from rpy2.rinterface_lib.embedded import RRuntimeError
    from rpy2.robjects.packages import importr

    importr("ordinal")
except (ImportError, OSError, RuntimeError, ValueError) as error:
    raise UnavailableError(
        f"The cross-check needs R, its packages and the extra `r` ({error}). docs/analysis.md says how to "
        "install them. Without the extra, `Rscript refit.R` in a report's folder fits the same models."
    ) from error

ORDINAL = """
function(fitter, formula, columns) {
  rows <- as.data.frame(lapply(columns, function(x) if (is.character(x)) factor(x) else x))
  rows$y <- factor(rows$y, ordered = TRUE)
  model <- suppressWarnings(do.call(fitter, list(as.formula(formula), data = rows)))
  table <- na.omit(coef(summary(model))[, 1:2, drop = FALSE])
  list(as.numeric(logLik(model)), table[, 1], table[, 2])
}
"""


@dataclass(frozen=True)
class Result:
    loglik: float
    estimates: np.ndarray
    errors: np.ndarray


def cross_checked(report: Report, progress: Progress) -> Report:
    """The report, with a section that gives each model's largest differences from R."""
    rows, notes = [], []
    for done, model in enumerate(report.models):
        progress(done, len(report.models))
        try:
            rows.append(_differences(model))
        except RRuntimeError as error:
            notes.append(f"R could not fit {model.name}: {' '.join(str(error).split())}")
    progress(len(report.models), len(report.models))
    table = pd.DataFrame(
        rows, columns=["model", "in_R", "loglik_difference", "estimate_difference", "relative_se_difference"]
    )
    finding = f"R fitted {len(table)} of {counted(len(report.models), 'model')} again."
    if len(table):
        loglik, estimate, se = table.iloc[:, 2:].abs().max()
        finding += (
            f" The largest differences were {loglik:.2g} in a log-likelihood, {estimate:.2g} in an estimate "
            f"and {100 * se:.2g}% in a standard error."
        )
    notes += [
        f"For {name}, R and Soundalike do not both give every estimate and its standard error, as when a "
        "cell is all at ceiling. Only the log-likelihoods are compared."
        for name in table.loc[table["estimate_difference"].isna(), "model"]
    ]
    caption = (
        "Differences from R. A positive difference in log-likelihood means that Soundalike found the better "
        "fit. R's ordinal has no restricted likelihood, so ordinal models are compared by maximum likelihood."
    )
    tables = (Table("cross_check_differences", caption, table),) if rows else ()
    section = Section("cross_check", "Cross-check in R", (finding,), tuple(notes), tables=tables)
    return replace(report, sections=(*report.sections, section))


def _differences(model: FittedModel) -> tuple[str, str, float, float, float]:
    """The model's name, what fitted it in R, and the differences in log-likelihood, estimate and SE."""
    fit = model.fit
    formula, rows = _aliased(model)
    if fit.model == "clmm":
        fit = clmm(model.data, fit.formula, levels=fit.levels) if fit.reml else fit
        program, theirs = "ordinal", _by_ordinal(fit, formula, rows)
    else:
        program, theirs = "pymer4", _by_pymer4(fit, formula, rows)
    ours = pd.concat([fit.thresholds, fit.coefficients])[["estimate", "se"]].to_numpy(float)
    estimate = se = float("nan")
    if len(ours) == len(theirs.estimates) > 0:
        estimate = np.abs(ours[:, 0] - theirs.estimates).max()
        se = np.abs(ours[:, 1] / theirs.errors - 1).max()
    return model.name, f"{program} {r_function(fit)}", fit.loglik - theirs.loglik, estimate, se


def _aliased(model: FittedModel) -> tuple[str, pd.DataFrame]:
    """The formula and rows under generated names, which sort in the fit's order and hold no user's text."""
    rows = rows_of(model)
    response, *others = rows.columns
    names = {response: "y"} | {column: f"x{place}" for place, column in enumerate(others)}
    formula = re.sub(
        r"`([^`]+)`|([^\s~+*:/|()-]+)", lambda name: names.get(name[1] or name[2], name[0]), model.fit.formula
    )
    for column in rows.select_dtypes(exclude="number"):
        codes = pd.Categorical(rows[column].astype(str), model.fit.levels.get(str(column))).codes
        rows[column] = [f"level{code:08}" for code in codes]
    return formula, rows.rename(columns=names)


def _by_ordinal(fit: Fit, formula: str, rows: pd.DataFrame) -> Result:
    numeric = rows.select_dtypes("number")
    columns = {
        name: (robjects.FloatVector if name in numeric else robjects.StrVector)(list(rows[name]))
        for name in rows
    }
    loglik, estimates, errors = robjects.r(ORDINAL)(r_function(fit), formula, robjects.ListVector(columns))
    return Result(loglik[0], np.array(estimates), np.array(errors))


def _by_pymer4(fit: Fit, formula: str, rows: pd.DataFrame) -> Result:
    model = getattr(pymer4.models, r_function(fit))(formula, data=polars.DataFrame(rows.to_dict("list")))
    with redirect_stdout(sys.stderr):
        model.fit()
    table = model.result_fit.drop_nulls("estimate")
    loglik = robjects.r("function(model) as.numeric(logLik(model, REML = TRUE))")(model.r_model)[0]
    return Result(loglik, table["estimate"].to_numpy(), table["std_error"].to_numpy())
