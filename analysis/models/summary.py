"""A fit as text, as HTML for a notebook, and as plain data."""

from dataclasses import asdict
from html import escape
from typing import Any

import pandas as pd

from .estimated import Estimated
from .tables import as_records, plain, table_html, table_text


def as_data(fit: Estimated) -> dict[str, Any]:
    names = (
        "model formula link reml approximate rows repeated_rows groups converged singular loglik aic sigma"
    )
    return {name: plain(getattr(fit, name)) for name in names.split()} | {
        "thresholds": as_records(fit.thresholds),
        "coefficients": as_records(fit.coefficients.drop(columns="df" if fit.solution.asymptotic else [])),
        "random": [asdict(term) for term in fit.random] if fit.converged else [],
        "residual_sds": {str(level): plain(sd) for level, sd in fit.residual_sds.items()},
        "warning_codes": [warning.code for warning in fit.warnings],
        "warnings": list(map(str, fit.warnings)),
        "seconds": fit.seconds,
    }


def as_text(fit: Estimated, warnings: bool) -> str:
    parts = [
        "\n".join(_heading(fit)),
        *(f"{title}\n{table_text(table)}" for title, table in _tables(fit).items()),
    ]
    if warnings and fit.warnings:
        parts.append("\n- ".join(["Warnings", *fit.warnings]))
    return "\n\n".join(parts)


def as_html(fit: Estimated) -> str:
    parts = ["<p>" + "<br>".join(map(escape, _heading(fit))) + "</p>"]
    parts += [f"<p><strong>Warning.</strong> {escape(warning)}</p>" for warning in fit.warnings]
    parts += [f"<h4>{title}</h4>{table_html(table)}" for title, table in _tables(fit).items()]
    return "\n".join(parts)


def _heading(fit: Estimated) -> list[str]:
    kind = f"Cumulative {fit.link}" if fit.link else "Linear"
    if fit.random:
        kind += " mixed"
    counts = "".join(f"; {name}: {size:,} levels" for name, size in fit.groups.items())
    lines = [
        f"{kind} model, fitted by {'REML' if fit.reml else 'ML'}",
        fit.formula,
        f"{fit.rows:,} rows{counts}",
    ]
    if fit.random and fit.repeated_rows:
        lines.append(
            f"Rows with the predictors and groups of an earlier row, all kept: {fit.repeated_rows:,}"
        )
    if references := [f"{name} = {levels[0]}" for name, levels in fit.levels.items()]:
        lines.append(f"Reference levels: {', '.join(references)}")
    if covariates := [name for name in fit.design.formula.predictors if name not in fit.levels]:
        lines.append(f"Numeric covariates: {', '.join(covariates)}")
    result = f"Log-likelihood {fit.loglik:.3f}, AIC {fit.aic:.2f}, {fit.n_parameters} parameters"
    return [*lines, result if fit.converged else "NOT CONVERGED"]


def _tables(fit: Estimated) -> dict[str, pd.DataFrame]:
    if not fit.converged:
        return {}
    random = [
        (term.group, name, sd, " ".join(f"{value:.2f}" for value in term.correlation[row][:row]))
        for term in fit.random
        for row, (name, sd) in enumerate(zip(term.terms, term.sd, strict=True))
    ]
    if fit.sigma is not None:
        random.append(("Residual", "", fit.sigma, ""))
    random += [("Residual", f"{fit.residual_by}{level}", sd, "") for level, sd in fit.residual_sds.items()]
    spread = pd.DataFrame(random, columns=["group", "effect", "sd", "correlation"])
    tables = {
        "Random effects": spread.loc[:, (spread != "").any()],
        "Coefficients": fit.effects.table(),
        "Thresholds": fit.thresholds,
    }
    return {title: table for title, table in tables.items() if len(table)}
