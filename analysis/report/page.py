"""The report as one HTML file that needs nothing else and runs no script."""

import base64
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from itertools import count
from pathlib import Path

import jinja2
import pandas as pd

from ..results import REHEARSAL, FittedModel, Report, Section, Table
from . import record
from .findings import Evidence
from .grids import Grid, grid_of, grids_of
from .tables import BASES, family_note
from .wording import counted, number

TEMPLATES = Path(__file__).parents[2] / "templates" / "report"


@dataclass(frozen=True)
class ModelTables:
    """Tables that come from one model, or from none. The model's cautions stand with them."""

    model: FittedModel | None
    grids: list[Grid]


@dataclass(frozen=True)
class Shelves:
    """A section's tables: those in view, and those in each of two folds."""

    shown: list[ModelTables]
    further: list[ModelTables]
    published: list[ModelTables]


def page(report: Report, svgs: Mapping[str, bytes]) -> str:
    return _template().render(
        report=report,
        created=datetime.now(UTC).strftime("%Y-%m-%d %H:%M UTC"),
        images={name: base64.b64encode(svg).decode() for name, svg in svgs.items()},
        # Counted here, because a style sheet's counters would skip what is folded away.
        next_figure=count(1).__next__,
        next_table=count(1).__next__,
        methods=record.methods(report),
        versions=record.versions(),
    )


@cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["spread"] = lambda sd: number(sd, 3 if 0 < sd < 0.2 else 2)
    environment.tests["evidence"] = lambda part: isinstance(part, Evidence)
    environment.globals.update(
        bases=BASES,
        counted=counted,
        family_note=family_note,
        method_of=record.method_of,
        number=number,
        parameters_of=_parameters_of,
        rehearsal=REHEARSAL,
        shelves_of=_shelves_of,
    )
    return environment.get_template("report.html")


def _shelves_of(section: Section) -> Shelves:
    ours = [table for table in section.tables if table.basis != "published"]
    published = [table for table in section.tables if table.basis == "published"]
    shown = _by_model(section, [table for table in ours if not table.folded])
    # A caution about a concluding model stays in view even if all its tables are folded away.
    in_view = {part.model.name for part in shown if part.model}
    for model in section.models:
        if model.notes and model.basis != "published" and model.name not in in_view:
            shown.append(ModelTables(model, []))
    further = _by_model(section, [table for table in ours if table.folded])
    return Shelves(shown, further, _by_model(section, published))


def _by_model(section: Section, tables: list[Table]) -> list[ModelTables]:
    models = {model.name: model for model in section.models}
    return [
        ModelTables(models.get(name), grids_of([table for table in tables if table.model == name]))
        for name in dict.fromkeys(table.model for table in tables)
    ]


def _parameters_of(model: FittedModel) -> Grid | None:
    """The coefficients, then the thresholds."""
    rows = pd.concat([model.fit.coefficients, model.fit.thresholds], ignore_index=True)
    columns = ["term", "estimate", "se", "df", "statistic", "lower", "upper", "p"]
    return grid_of(Table(model.name, model.title, rows[columns])) if len(rows) else None
