"""What was done and found, for a methods section and for programs."""

import platform
from functools import cache
from importlib.metadata import version
from typing import Any

import pandas as pd
from pydantic_core import to_json

from ..models import Fit
from ..results import REHEARSAL, Report, Section, Table


@cache
def versions() -> dict[str, str]:
    packages = ("soundalike", "numpy", "scipy", "pandas", "matplotlib")
    return {"Python": platform.python_version()} | {name: version(name) for name in packages}


def methods(report: Report) -> str:
    sentences = [f"The answers are {REHEARSAL}."] if report.rehearsal else []
    sentences += [sentence for section in report.sections for sentence in section.methods]
    sentences += [
        "Tests were two-sided at the 5% level, and intervals are 95% intervals, not adjusted for "
        "multiplicity, unless stated otherwise.",
        f"The analysis used Soundalike {versions()['soundalike']}.",
    ]
    # A sentence that several sections share stands once, after the last of them.
    return " ".join(reversed(dict.fromkeys(reversed(sentences))))


def method_of(fit: Fit) -> str:
    if fit.model == "clmm":
        likelihood = "restricted" if fit.reml else "maximum"
        return f"Cumulative link mixed model ({fit.link}, Laplace), by {likelihood} likelihood"
    if not fit.random:
        return "Linear model, by least squares"
    return f"Linear mixed model, by {'REML' if fit.reml else 'maximum likelihood'}"


def results_json(report: Report) -> bytes:
    """JSON has neither NaN nor infinity; both become null."""
    results = {
        "title": report.title,
        "rehearsal": report.rehearsal,
        "headlines": [str(finding) for _, finding in report.headlines],
        "notes": report.notes,
        "sections": {section.name: _section(section) for section in report.sections},
        "methods": methods(report),
        "seed": report.options.seed,
        "bootstrap": report.options.bootstrap,
        "terms": report.options.terms,
        "versions": versions(),
        "inputs": dict(report.hashes),
    }
    return to_json(results, indent=1, inf_nan_mode="null", fallback=_plain) + b"\n"


def _section(section: Section) -> dict[str, Any]:
    return {
        "title": section.title,
        "findings": [str(finding) for finding in section.findings],
        "notes": section.notes,
        "effects": section.effects,
        "tables": {table.name: _table(table) for table in section.tables},
        "figures": {figure.name: figure.caption for figure in section.figures},
        "models": {
            model.name: {"title": model.title, "basis": model.basis, "notes": model.notes}
            | model.fit.to_dict()
            for model in section.models
        },
    }


def _table(table: Table) -> dict[str, Any]:
    names = [str(name) for name in table.rows.columns]
    columns = [column.tolist() for _, column in table.rows.items()]
    return {
        "caption": table.caption,
        "basis": table.basis,
        "family": table.family,
        "model": table.model,
        "rows": [dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True)],
    }


def _plain(value: Any) -> Any:
    """A NumPy number as Python's own, and pandas' missing value as None."""
    return None if value is pd.NA else value.item()
