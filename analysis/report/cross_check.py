"""Fit a report's models again in R: linear ones through pymer4, and ordinal ones through R's ordinal."""

import math
import re
import sys
from contextlib import redirect_stdout
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from ...stimuli.errors import UnavailableError
from ...stimuli.progress import Progress
from ..models import Fit, RModel, r_model
from ..models.formulas.formula import quote
from ..results import FittedModel, Report, Section, Table
from .findings import Finding
from .r_script import by_method_of_r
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
function(fitter, formula, columns, link) {
  rows <- as.data.frame(lapply(columns, function(x) if (is.character(x)) factor(x) else x))
  rows$y <- factor(rows$y, ordered = TRUE)
  model <- suppressWarnings(do.call(fitter, list(as.formula(formula), data = rows, link = link)))
  table <- na.omit(coef(summary(model))[, 1:2, drop = FALSE])
  list(as.numeric(logLik(model)), table[, 1], table[, 2])
}
"""
# A residual variance for each speaker set is a random effect with one row to each of its levels.
LENIENT = """
options(lmerControl = list(
  check.nobs.vs.nlev = "ignore", check.nobs.vs.nRE = "ignore", check.nobs.vs.rankZ = "ignore"
))
"""
NAME_IN_A_FORMULA = re.compile(r"`[^`]+`|[^\s~+*:/|()-]+")


@dataclass(frozen=True)
class ResultInR:
    loglik: float
    estimates: np.ndarray
    errors: np.ndarray


class Differences(NamedTuple):
    """Soundalike's result less R's; of estimates and standard errors, the largest."""

    model: str
    in_R: str  # noqa: N815
    loglik_difference: float
    estimate_difference: float
    relative_se_difference: float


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
    table = pd.DataFrame(rows, columns=list(Differences._fields))
    finding = f"R fitted {len(table)} of {counted(len(report.models), 'model')} again."
    if len(table):
        loglik, estimate, se = table.drop(columns=["model", "in_R"]).abs().max()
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
    section = Section("cross_check", "Cross-check in R", (Finding(finding),), tuple(notes), tables=tables)
    return replace(report, sections=(*report.sections, section))


def _differences(model: FittedModel) -> Differences:
    fit = by_method_of_r(model)
    in_r = _renamed(r_model(fit), fit)
    if fit.model == "clmm":
        program, theirs = "ordinal", _by_ordinal(in_r, fit.link or "logit")
    else:
        program, theirs = "pymer4", _by_pymer4(in_r)
    ours = pd.concat([fit.thresholds, fit.coefficients])
    estimate = se = math.nan
    if len(ours) == len(theirs.estimates) > 0:
        estimate = np.abs(ours["estimate"].to_numpy() - theirs.estimates).max()
        se = np.abs(ours["se"].to_numpy() / theirs.errors - 1).max()
    return Differences(model.name, f"{program} {in_r.function}", fit.loglik - theirs.loglik, estimate, se)


def _renamed(in_r: RModel, fit: Fit) -> RModel:
    """The same model under generated names, which sort in the fit's order and hold no user's text."""
    rows = in_r.rows.copy()
    response, *others = rows.columns
    names = {response: "y"} | {column: f"x{place}" for place, column in enumerate(others)}
    in_formula = {quote(column): name for column, name in names.items()}
    formula = NAME_IN_A_FORMULA.sub(lambda word: in_formula.get(word[0], word[0]), in_r.formula)
    orders = {response: fit.categories, **fit.levels}
    for column in rows.select_dtypes(exclude="number").columns:
        codes = pd.Categorical(rows[column], orders.get(column)).codes
        rows[column] = [f"level{code:08}" for code in codes]
    return RModel(in_r.function, formula, rows.rename(columns=names))


def _by_ordinal(in_r: RModel, link: str) -> ResultInR:
    numeric = in_r.rows.select_dtypes("number")
    columns = {
        name: (robjects.FloatVector if name in numeric else robjects.StrVector)(list(values))
        for name, values in in_r.rows.items()
    }
    fitted = robjects.r(ORDINAL)(in_r.function, in_r.formula, robjects.ListVector(columns), link)
    loglik, estimates, errors = fitted
    return ResultInR(loglik[0], np.array(estimates), np.array(errors))


def _by_pymer4(in_r: RModel) -> ResultInR:
    robjects.r(LENIENT)
    rows = polars.DataFrame(in_r.rows.to_dict("list"))
    model = getattr(pymer4.models, in_r.function)(in_r.formula, data=rows)
    with redirect_stdout(sys.stderr):
        model.fit()
    table = model.result_fit.drop_nulls("estimate")
    loglik = robjects.r("function(model) as.numeric(logLik(model, REML = TRUE))")(model.r_model)[0]
    return ResultInR(loglik, table["estimate"].to_numpy(), table["std_error"].to_numpy())
