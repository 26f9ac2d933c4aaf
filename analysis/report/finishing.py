"""Make the analyses' sections ready to be written."""

import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import count
from typing import TypeVar

from ..results import Figure, FittedModel, Section, Table

Named = TypeVar("Named", Section, Table, Figure, FittedModel)
LONGEST_NAME = 150
"""In bytes, well within what a file system allows."""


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

    return tuple(
        replace(
            section,
            notes=tuple(dict.fromkeys([*section.notes, *_warnings(section)])),
            tables=tuple(named(table, section.name) for table in section.tables if len(table.rows)),
            figures=tuple(named(figure, section.name) for figure in section.figures if len(figure.data)),
            models=tuple(named(model, section.name) for model in section.models),
        )
        for section in map(named, sections)
    )


def _warnings(section: Section) -> list[str]:
    """Those of the concluding fits, but for a variance of zero, which is routine and stays by its model."""
    fits = [model.fit for model in section.models if model.basis == "concluding"]
    return [warning for fit in fits for warning in fit.warnings if not warning.startswith("Singular")]
