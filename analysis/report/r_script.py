"""An R script that fits the report's models again, and the rows that it needs."""

from collections.abc import Iterable

import pandas as pd

from ..models import Fit, parse_formula
from ..results import REHEARSAL, FittedModel, Report
from .page import TEMPLATES


def script_and_data(report: Report) -> tuple[str, dict[str, pd.DataFrame]]:
    """The script, and each model's rows by the path from which the script reads them."""
    marks = {"rehearsal": "true"} if report.rehearsal else {}
    frames = {f"model_data/{model.name}.csv": rows_of(model).assign(**marks) for model in report.models}
    calls = [_call(model, rows) for model, rows in zip(report.models, frames.values(), strict=True)]
    label = f"# {REHEARSAL.capitalize()}.\n" * report.rehearsal
    return label + (TEMPLATES / "refit.R").read_text("utf-8") + "".join(calls), frames


def rows_of(model: FittedModel) -> pd.DataFrame:
    """The columns of the formula, the response first."""
    formula = parse_formula(model.fit.formula)
    return model.data[[formula.response, *formula.variables]].dropna()


def r_function(fit: Fit) -> str:
    return {"clmm": ("clm", "clmm"), "lmm": ("lm", "lmer")}[fit.model][bool(fit.random)]


def _call(model: FittedModel, rows: pd.DataFrame) -> str:
    fit = model.fit
    types = ["numeric" if pd.api.types.is_numeric_dtype(rows[column]) else "character" for column in rows]
    levels = [f"list({_text(name)}, {_texts(order)})" for name, order in fit.levels.items()]
    comparable = fit.converged and not (fit.model == "clmm" and fit.reml)
    # In R, a backslash before a backtick would carry a column's name on into the code after it.
    formula = fit.formula.replace("\\", "\\\\")
    arguments = [
        _text(model.name),
        f"fitter = {_text(r_function(fit))}",
        f"formula = {_text(formula)}",
        f"columns = {_texts(list(rows))}",
        f"types = {_texts(types)}",
        f"factors = list({', '.join(levels)})",
        f"loglik = {round(fit.loglik, 4) if comparable else 'NA'}",
    ]
    return "\nrefit(\n  " + ",\n  ".join(arguments) + "\n)\n"


def _texts(values: Iterable[object]) -> str:
    return f"c({', '.join(map(_text, values))})"


def _text(value: object) -> str:
    """A string literal in which no user's label can end the string or become code."""
    escaped = (
        letter if letter.isprintable() and letter not in '"\\' else f"\\U{{{ord(letter):x}}}"
        for letter in str(value)
    )
    return f'"{"".join(escaped)}"'
