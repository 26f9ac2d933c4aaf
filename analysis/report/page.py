"""The report as one HTML file that needs nothing else and runs no script."""

import base64
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import groupby
from pathlib import Path

import jinja2
import pandas as pd

from ..inference.contrasts import TEST_COLUMNS
from ..results import REHEARSAL, Report, Table
from . import record
from .tables import BASES, Column, columns_of, decimals_for, family_note
from .wording import counted, number

TEMPLATES = Path(__file__).parents[2] / "templates" / "report"
FIGURES_IN_A_FINDING = re.compile(r"(\([^()]*(?:95% CI|ρ =)[^()]*\))")
LONGEST_TABLE = 80


@dataclass(frozen=True)
class Stack:
    """Families of tests, shown one above another under one header."""

    headings: list[str]
    parts: list[tuple[Table, list[tuple[str, ...]]]]


def page(report: Report, svgs: Mapping[str, bytes]) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["spread"] = lambda sd: number(sd, 3 if 0 < sd < 0.2 else 2)
    environment.globals.update(
        bases=BASES,
        blocks=_blocks,
        columns_of=_shown_columns,
        family_note=family_note,
        claim_and_figures=FIGURES_IN_A_FINDING.split,
        method_of=record.method_of,
        parameters_of=record.parameters_of,
        counted=counted,
        number=number,
    )
    return environment.get_template("report.html").render(
        report=report,
        rehearsal=REHEARSAL,
        created=datetime.now(UTC).strftime("%Y-%m-%d %H:%M UTC"),
        images={name: base64.b64encode(svg).decode() for name, svg in svgs.items()},
        has_published=any(model.basis == "published" for model in report.models),
        methods=record.methods(report),
        versions=record.versions(),
    )


def _shown_columns(rows: pd.DataFrame) -> list[Column]:
    """Nobody reads a long table of numbers on a page, so only its start is shown. Comments are read."""
    if len(rows) > LONGEST_TABLE:
        rows = rows.head(300 if rows.select_dtypes("number").empty else 10)
    return columns_of(rows)


def _blocks(tables: Sequence[Table]) -> list[Table | Stack]:
    blocks: list[Table | Stack] = []
    for stackable, run in groupby(tables, _holds_only_tests):
        members = list(run)
        blocks += [_stack(members)] if stackable and len(members) > 1 else members
    return blocks


def _holds_only_tests(table: Table) -> bool:
    numbers = set(table.rows.select_dtypes("number"))
    only_tests = "p_holm" in numbers and numbers <= {*TEST_COLUMNS, "p_bootstrap"}
    return only_tests and len(table.rows) <= LONGEST_TABLE


def _stack(tables: Sequence[Table]) -> Stack:
    decimals = max(decimals_for(table.rows) for table in tables)
    formatted = [columns_of(table.rows, decimals) for table in tables]
    fullest_first = sorted(formatted, key=lambda columns: -sum(column.numeric for column in columns))
    headings = list(dict.fromkeys(c.heading for columns in fullest_first for c in columns if c.numeric))
    parts = []
    for table, columns in zip(tables, formatted, strict=True):
        blank = [""] * len(table.rows)
        names = zip(blank, *(column.cells for column in columns if not column.numeric), strict=True)
        labels = [", ".join(filter(None, row)) for row in names]
        cells = {column.heading: column.cells for column in columns if column.numeric}
        parts.append((table, list(zip(labels, *(cells.get(name, blank) for name in headings), strict=True))))
    return Stack(headings, parts)
