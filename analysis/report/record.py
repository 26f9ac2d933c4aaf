"""What was done and found, for a methods section and for programs."""

import json
import math
import platform
from dataclasses import asdict
from importlib.metadata import version
from typing import Any

import pandas as pd

from ..models import Fit
from ..results import REHEARSAL, Report, Section


def versions() -> dict[str, str]:
    packages = ("soundalike", "numpy", "scipy", "pandas", "matplotlib")
    return {"Python": platform.python_version()} | {name: version(name) for name in packages}


def methods(report: Report) -> str:
    parts = [f"The answers are {REHEARSAL}."] * report.rehearsal
    parts += [sentence for section in report.sections for sentence in section.methods]
    parts += [
        "Tests were two-sided at the 5% level; intervals are 95% intervals, not adjusted for multiplicity. "
        f"The analysis used Soundalike {version('soundalike')}."
    ]
    # A sentence that several sections share stands once, after the last of them.
    return " ".join(reversed(dict.fromkeys(reversed(parts))))


def method_of(fit: Fit) -> str:
    if fit.model == "clmm":
        likelihood = "restricted" if fit.reml else "maximum"
        return f"Cumulative link mixed model ({fit.link}, Laplace), by {likelihood} likelihood"
    if not fit.random:
        return "Linear model, by least squares"
    return f"Linear mixed model, by {'REML' if fit.reml else 'maximum likelihood'}"


def parameters_of(fit: Fit) -> pd.DataFrame:
    """The coefficients, then the thresholds."""
    table = pd.concat([fit.coefficients, fit.thresholds], ignore_index=True)
    return table[["term", "estimate", "se", "df", "statistic", "lower", "upper", "p"]]


def results_json(report: Report) -> str:
    results = {
        "title": report.title,
        "rehearsal": report.rehearsal,
        "notes": report.notes,
        "sections": {section.name: _section(section) for section in report.sections},
        "methods": methods(report),
        "seed": report.options.seed,
        "bootstrap": report.options.bootstrap,
        "terms": report.options.terms,
        "versions": versions(),
        "inputs": dict(report.hashes),
    }
    return json.dumps(_finite(results), ensure_ascii=False, allow_nan=False, indent=1) + "\n"


def _section(section: Section) -> dict[str, Any]:
    return {
        "title": section.title,
        "findings": section.findings,
        "notes": section.notes,
        "effects": [asdict(effect) for effect in section.effects],
        "tables": {
            table.name: {
                "caption": table.caption,
                "basis": table.basis,
                "family": table.family,
                "rows": table.rows.to_dict("records"),
            }
            for table in section.tables
        },
        "figures": {figure.name: figure.caption for figure in section.figures},
        "models": {model.name: {"basis": model.basis, **model.fit.to_dict()} for model in section.models},
    }


def _finite(value: Any) -> Any:
    """JSON has neither NaN nor infinity; both become null."""
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
