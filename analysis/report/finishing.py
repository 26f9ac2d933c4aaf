"""Make the analyses' sections ready to be written."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import count
from typing import TypeVar

import pandas as pd

from ..results import Figure, FittedModel, Section, Table

Named = TypeVar("Named", Section, Table, Figure, FittedModel)
LONGEST_NAME = 150
"""In bytes, well within what a file system allows."""
MOST_OPENING_PANELS = 3
ROUTINE_WARNINGS = ("singular", "unused_level", "not_estimable")
"""Codes of warnings that change no result of the report, or that repeat the one about an empty cell."""
APPROXIMATE = (
    "This model is large, so the determinant in its likelihood leaves out the weak coupling between "
    "speakers. On test tables that moves estimates by under 0.1 SE, and SEs by under 5%. "
    "`soundalike fit` on its rows in model_data/ is exact."
)
APPROXIMATE_METHOD = "The largest models were fitted with a block-diagonal approximation to the determinant."
NOT_CONVERGED = (
    "This model could not be fitted, so it gives no estimates or tests. The usual cause is too few answers "
    "for the design; more listeners cure that."
)


def finished(sections: Iterable[Section]) -> tuple[Section, ...]:
    """Drop empty tables and figures, and give every part a name of its own that is fit for a file."""
    taken: set[tuple[type, str]] = set()

    def named(part: Named, section: str = "") -> Named:
        words = re.sub(r"\W+", "_", f"{section}_{part.name}").strip("_").lower()
        stem = words.encode()[:LONGEST_NAME].decode(errors="ignore") or "unnamed"
        names = (f"{stem}_{copy}" if copy > 1 else stem for copy in count(1))
        name = next(name for name in names if (type(part), name) not in taken)
        taken.add((type(part), name))
        return replace(part, name=name)

    def finish(section: Section) -> Section:
        models = {model.name: named(_annotated(model, section), section.name) for model in section.models}
        approximate = any(model.fit.approximate for model in section.models)
        tables = [
            replace(table, model=models[table.model].name if table.model in models else "")
            for table in section.tables
            if len(table.rows)
        ]
        return replace(
            section,
            notes=tuple(dict.fromkeys(section.notes)),
            tables=tuple(named(table, section.name) for table in tables),
            figures=tuple(named(figure, section.name) for figure in section.figures if len(figure.data)),
            models=tuple(models.values()),
            methods=(*section.methods, APPROXIMATE_METHOD) if approximate else section.methods,
        )

    return tuple(finish(named(section)) for section in _with_one_overview(list(sections)))


def _with_one_overview(sections: Sequence[Section]) -> list[Section]:
    """The sections' opening panels become one figure, which stays with the first of them."""

    def is_panel(figure: Figure) -> bool:
        return figure.opening and figure.name == "overview"

    panels = [figure for section in sections for figure in section.figures if is_panel(figure)]
    if not panels:
        return list(sections)
    data = pd.concat([panel.data for panel in panels[:MOST_OPENING_PANELS]], ignore_index=True)
    overview = replace(panels[0], data=data)
    return [
        replace(
            section,
            figures=tuple(
                overview if figure is panels[0] else figure
                for figure in section.figures
                if figure is panels[0] or not is_panel(figure)
            ),
        )
        for section in sections
    ]


def _annotated(model: FittedModel, section: Section) -> FittedModel:
    """With a title, and with what a reader needs of the fit's warnings."""
    title = model.title or section.title + (", as published" if model.basis == "published" else "")
    notes = [
        NOT_CONVERGED if warning.code == "not_converged" else warning.fact
        for warning in model.fit.warnings
        if warning.code not in ROUTINE_WARNINGS
    ]
    if model.fit.approximate:
        notes.append(APPROXIMATE)
    return replace(model, title=title, notes=(*model.notes, *notes))
