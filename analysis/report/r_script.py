"""An R script that fits the report's models again and tests their contrasts, and the rows that it needs."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import pandas as pd

from ..models import Fit, clmm, r_model
from ..results import REHEARSAL, Contrast, FittedModel, Report
from .page import TEMPLATES

MOST_RANDOM_EFFECTS, MOST_ROWS_BY_PARAMETERS = 3_000, 200_000
"""Above either, a second fit by R's method would hold up the report."""
RESTRICTED = (
    "Why the last row differs: R's ordinal package estimates the variances by maximum likelihood, which "
    "makes them too small when speakers are few, and its z test takes them as known. Both make p too small. "
    "The report estimates them by restricted likelihood (REML), and tests by t with Satterthwaite's "
    "degrees of freedom."
)
SAME_METHOD = "The report concludes by the same method as R, apart from Holm's adjustment."
FEWER_DF = (
    "Why the last row has fewer degrees of freedom: a handful of listeners or speakers says little about how "
    "others vary, so the report allows at most one fewer than their number."
)
ZERO_VARIANCE = (
    "A variance is estimated at zero. Where that is a speaker set's own, R takes the zero as certain and the "
    "report does not, so the report has fewer degrees of freedom."
)
NO_MODEL = (
    "Not repeated here, because their tests are no contrast of a mixed model. They rest on clustered "
    "standard errors, on plain means or on an exact count, as the report's methods say:"
)
TOO_LARGE = (
    "This model is large, so Soundalike did not fit it by R's method too. `soundalike fit` does, given its "
    "table in model_data/ and the formula above."
)


class Tested(NamedTuple):
    """One row of the script's output."""

    estimate: float = math.nan
    se: float = math.nan
    df: float = math.nan
    p: float = math.nan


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
    if others := _outside_the_models(report):
        parts.append(f'\nif (!length(wanted)) cat({_texts(["", NO_MODEL, *others])}, sep = "\\n")\n')
    return "".join(parts), frames


def _outside_the_models(report: Report) -> list[str]:
    """The findings that cite a test which is none of their section's models' contrasts."""
    findings = []
    for section in report.sections:
        repeated = [contrast.effect.p for model in section.models for contrast in model.contrasts]
        for finding in section.findings:
            cited = [evidence.p for evidence in finding.evidence if not math.isnan(evidence.p)]
            if not all(any(math.isclose(p, other) for other in repeated) for p in cited):
                findings.append(f"- {finding}")
    return findings


def by_method_of_r(model: FittedModel) -> Fit:
    """The same model by maximum likelihood if it is ordinal, since R's ordinal has no restricted one."""
    fit = model.fit
    if not _restricted_ordinal(fit):
        return fit
    return clmm(model.data, fit.formula, levels=fit.levels, link=fit.link or "logit", start=fit)


def _restricted_ordinal(fit: Fit) -> bool:
    return fit.model == "clmm" and fit.reml


def _worth_refitting(model: FittedModel) -> bool:
    fit = model.fit
    few_effects = sum(fit.groups.values()) <= MOST_RANDOM_EFFECTS
    return bool(model.contrasts) and few_effects and fit.rows * fit.n_parameters <= MOST_ROWS_BY_PARAMETERS


def _call(model: FittedModel, function: str, formula: str, rows: pd.DataFrame) -> str:
    fit = model.fit
    alike = by_method_of_r(model) if _worth_refitting(model) or not _restricted_ordinal(fit) else None
    tests = _tests(model, alike)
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
        "contrasts": _lines(map(_contrast, model.contrasts, tests)),
        "reasons": _texts(_reasons(model, alike, tests) if model.contrasts else []),
    }
    return "\nrefit(\n" + ",\n".join(f"  {name} = {value}" for name, value in arguments.items()) + "\n)\n"


def _tests(model: FittedModel, alike: Fit | None) -> list[Tested]:
    """Each contrast by R's method."""
    if alike is None or not model.contrasts:
        return [Tested() for _ in model.contrasts]
    weights = {str(place): contrast.weights for place, contrast in enumerate(model.contrasts)}
    table = alike.combinations(weights).table()[list(Tested._fields)]
    return [Tested(*row) for row in table.to_numpy().tolist()]


def _contrast(contrast: Contrast, same_method: Tested) -> str:
    effect = contrast.effect
    return _list(
        label=_text(contrast.label),
        coefficients=_texts(contrast.weights),
        weights=_numbers(contrast.weights.values()),
        same_method=_numbers(same_method),
        concluded=_numbers(Tested(effect.estimate, effect.se, effect.df, contrast.unadjusted_p)),
        tests=str(effect.tests),
        holm_p=_number(effect.p),
    )


def _reasons(model: FittedModel, alike: Fit | None, tests: list[Tested]) -> list[str]:
    if _restricted_ordinal(model.fit):
        return [RESTRICTED] if alike else [RESTRICTED, TOO_LARGE]
    fewer = any(c.effect.df < 0.99 * test.df for c, test in zip(model.contrasts, tests, strict=True))
    reasons = [FEWER_DF if fewer else SAME_METHOD]
    return [*reasons, ZERO_VARIANCE] if model.fit.singular else reasons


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
