"""An R script that fits the report's models again and tests their contrasts, and the rows that it needs."""

import math
from collections.abc import Iterable

import pandas as pd

from ..models import Fit, clmm, r_model
from ..results import REHEARSAL, Contrast, FittedModel, Report
from .page import TEMPLATES

LARGEST_REFIT = 200_000
"""Rows × parameters. Above it, a second fit by R's method would hold up the report, and R takes hours."""
RESTRICTED = (
    "Why the last row differs: R's ordinal package estimates the variances by maximum likelihood, which "
    "makes them too small when speakers are few, and its z test takes them as known. Both make p too small. "
    "The report estimates them by restricted likelihood (REML), and tests by t with Satterthwaite's "
    "degrees of freedom."
)
SAME_METHOD = "The report concludes by the same method as R, so only Holm's adjustment can change a p-value."
ZERO_VARIANCE = (
    "A variance is estimated at zero. Where that is a speaker set's own, R takes the zero as certain and the "
    "report does not, so the report has fewer degrees of freedom."
)
TOO_LARGE = (
    "This model is large, so Soundalike did not fit it by R's method too. `soundalike fit` does, given its "
    "table in model_data/ and the formula above."
)


def script_and_data(report: Report) -> tuple[str, dict[str, pd.DataFrame]]:
    """The script, and each model's rows by the path from which the script reads them."""
    parts = [f"# {REHEARSAL.capitalize()}.\n"] if report.rehearsal else []
    parts.append((TEMPLATES / "refit.R").read_text("utf-8"))
    frames = {}
    for model in report.models:
        in_r = r_model(model.fit)
        rows = in_r.rows.assign(rehearsal="true") if report.rehearsal else in_r.rows
        frames[f"model_data/{model.name}.csv"] = rows
        parts.append(_call(model, in_r.function, in_r.formula, rows))
    return "".join(parts), frames


def by_method_of_r(model: FittedModel) -> Fit:
    """The same model by maximum likelihood if it is ordinal, since R's ordinal has no restricted one."""
    fit = model.fit
    if not _restricted_ordinal(fit):
        return fit
    return clmm(model.data, fit.formula, levels=fit.levels, link=fit.link or "logit", start=fit)


def _restricted_ordinal(fit: Fit) -> bool:
    return fit.model == "clmm" and fit.reml


def _call(model: FittedModel, function: str, formula: str, rows: pd.DataFrame) -> str:
    fit = model.fit
    worth_refitting = bool(model.contrasts) and fit.rows * fit.n_parameters <= LARGEST_REFIT
    alike = by_method_of_r(model) if worth_refitting or not _restricted_ordinal(fit) else None
    levels = dict(fit.levels)
    if not pd.api.types.is_numeric_dtype(rows.iloc[:, 0]):
        levels[rows.columns[0]] = fit.categories
    factors = [_list(column=_text(name), levels=_texts(order)) for name, order in levels.items()]
    arguments = {
        "name": _text(model.name),
        "fitter": _text(function),
        # In R, a backslash before a backtick would carry a column's name on into the code after it.
        "formula": _text(formula.replace("\\", "\\\\")),
        "link": _text(fit.link) if fit.link else "NA",
        "columns": _texts(rows.columns),
        "types": _texts("numeric" if dtype.kind in "iuf" else "character" for dtype in rows.dtypes),
        "factors": _lines(factors),
        "loglik": _number(alike.loglik if alike else math.nan),
        "contrasts": _lines(map(_contrast, model.contrasts, _tests(model, alike))),
        "reasons": _texts(_reasons(fit, alike) if model.contrasts else []),
    }
    return "\nrefit(\n" + ",\n".join(f"  {name} = {value}" for name, value in arguments.items()) + "\n)\n"


def _tests(model: FittedModel, alike: Fit | None) -> list[list[float]]:
    """Each contrast's estimate, SE, df and p by R's method."""
    if alike is None or not model.contrasts:
        return [[math.nan] * 4 for _ in model.contrasts]
    weights = {str(place): contrast.weights for place, contrast in enumerate(model.contrasts)}
    return list(alike.combinations(weights).table()[["estimate", "se", "df", "p"]].to_numpy().tolist())


def _contrast(contrast: Contrast, same_method: Iterable[float]) -> str:
    effect = contrast.effect
    return _list(
        label=_text(contrast.label),
        coefficients=_texts(contrast.weights),
        weights=_numbers(contrast.weights.values()),
        same_method=_numbers(same_method),
        concluded=_numbers([effect.estimate, effect.se, effect.df, contrast.unadjusted_p]),
        tests=str(effect.tests),
        holm_p=_number(effect.p),
    )


def _reasons(fit: Fit, alike: Fit | None) -> list[str]:
    if _restricted_ordinal(fit):
        return [RESTRICTED] if alike else [RESTRICTED, TOO_LARGE]
    return [SAME_METHOD, ZERO_VARIANCE] if fit.singular else [SAME_METHOD]


def _list(**entries: str) -> str:
    return f"list({', '.join(f'{name} = {value}' for name, value in entries.items())})"


def _lines(entries: Iterable[str]) -> str:
    return "list(" + ",".join(f"\n    {entry}" for entry in entries) + ")"


def _numbers(values: Iterable[float]) -> str:
    return f"c({', '.join(map(_number, values))})"


def _number(value: float) -> str:
    return "NA" if math.isnan(value) else f"{value:.10g}".replace("inf", "Inf")


def _texts(values: Iterable[object]) -> str:
    return f"c({', '.join(map(_text, values))})"


def _text(value: object) -> str:
    """A string literal in which no user's label can end the string or become code."""
    escaped = (
        letter if letter.isprintable() and letter not in '"\\' else f"\\U{{{ord(letter):x}}}"
        for letter in str(value)
    )
    return f'"{"".join(escaped)}"'
