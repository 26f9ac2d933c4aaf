"""The cells that one entry of a mapping picks from an export, and the labels that its templates give them."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from difflib import get_close_matches

import pandas as pd

from ....stimuli.errors import InputError
from ....stimuli.patterns import Pattern
from ..formats import cells
from ..formats.spelling import plain
from .export import SIDE_COLUMNS, Export
from .mapping import Selector, value_key

EMBEDDED_FIELD = re.compile(r"(?:\$\{e://Field/|\[Field-)([^{}\[\]]+)[}\]]")
"""How Qualtrics writes, in a question's text, a field whose value differs from listener to listener."""

_REFERENCE = re.compile(r"\{([^{}]+)\}")
_INNER_REFERENCE = re.compile(r"\{[^{}]*(\{([^{}]+)\})")
_UNFILLED = re.compile(r"\$\{[^{}]*\}|\[Field-[^\[\]]*\]|\{\{[^{}]*\}\}")
"""The placeholders of Qualtrics, MTurk and Prolific."""
_LIKENESS = 0.75
_MOST_COMPARED = 100

Label = pd.Series | str
"""One text for each row, or one for all."""


@dataclass(frozen=True)
class Selection:
    export: Export
    values: pd.Series
    parts: Mapping[str, Label]
    """What the names in the selector's patterns took."""

    def fill(self, template: str, rows: pd.Index) -> pd.Series:
        """The template for each row, with every name in braces looked up, or else an error."""
        filled = self._filled(template, rows).rename(template)
        reason = ", a placeholder that was never filled in. Name the column that holds its value."
        unfilled = [text for text in filled.unique() if _UNFILLED.search(text)]
        cells.refuse(filled, self.export.name, dict.fromkeys(unfilled, reason))
        return filled

    def _filled(self, template: str, rows: pd.Index) -> pd.Series:
        if inner := _INNER_REFERENCE.search(template):
            # Such as {Input.clip{n}}, where the inner name completes the name of a column.
            before, after = template[: inner.start(1)], template[inner.end(1) :]
            names = pd.Series(self._part(inner[2], rows), rows, dtype="str").str.replace("{", "")
            groups = [
                self._filled(before + str(name) + after, own.index) for name, own in names.groupby(names)
            ]
            return pd.concat(groups).loc[rows] if groups else names
        if re.search("[{}]", _REFERENCE.sub("", template)):
            raise InputError(f"{template} has a brace without a name or a partner. Write it as {{COLUMN}}.")
        filled, done = pd.Series("", rows, dtype="str"), 0
        for reference in _REFERENCE.finditer(template):
            filled = filled + template[done : reference.start()] + self._part(reference[1], rows)
            done = reference.end()
        return filled + template[done:]

    def _part(self, name: str, rows: pd.Index) -> Label:
        part = self.parts[name] if name in self.parts else self.export.carried(name)
        if not isinstance(part, str):
            return part.loc[rows]
        field = EMBEDDED_FIELD.search(part)
        if field and self.export.find(field[1]):
            return part[: field.start()] + self.export.carried(field[1]).loc[rows] + part[field.end() :]
        return part


def select(export: Export, selector: Selector) -> Iterator[Selection]:
    """One selection for each column that fits. A heading can choose among the columns of a `*`."""
    rows, from_rows = _rows_where(export, selector.where)
    heading = Pattern(selector.heading or "*")
    found = False
    for name, from_name in columns_like(export, selector.column).items():
        if (from_heading := heading.match(export.headings.get(name, ""))) is not None:
            found = True
            export.used.add(name)
            yield Selection(export, export.rows[name][rows], {**from_rows, **from_name, **from_heading})
        elif "*" not in selector.column:
            raise InputError(
                f"The heading of {name}, {export.headings.get(name)!r}, does not fit {selector.heading}."
            )
    if not found:
        raise InputError(f"No column {selector.column} of {export.name} has the heading {selector.heading}.")


def columns_like(export: Export, name: str) -> dict[str, dict[str, str]]:
    pattern = Pattern(name)
    if pattern.wildcards and not export.find(name):
        others = (o for o in export.rows.columns if SIDE_COLUMNS.search(name) or not SIDE_COLUMNS.search(o))
        if matches := {other: parts for other in others if (parts := pattern.match(other)) is not None}:
            return matches
    return {str(export.column(name).name): {}}


def near_misses(export: Export, selector: Selector, unused: list[str]) -> list[str]:
    """Columns that a pattern left out, although they are named or headed much like those that it took."""
    if not Pattern(selector.column).wildcards:
        return []
    taken = [str(selection.values.name) for selection in select(export, selector)]
    if Pattern(selector.column).wildcards == [selector.column]:  # Only the heading chooses.
        texts = export.headings
    else:
        texts = {name: plain(name) for name in export.rows.columns}
    models = [texts.get(name, "")[:200] for name in taken[:_MOST_COMPARED]]
    close = [
        name
        for name in unused[: 10 * _MOST_COMPARED]
        if get_close_matches(texts.get(name, "")[:200], models, n=1, cutoff=_LIKENESS)
        or any(re.fullmatch(rf"{re.escape(model)}[\W_].*", name) for model in models)
    ]
    # As many columns as the pattern took are another question, such as 1_Q11 and 2_Q11 beside *_Q10.
    return close if len(close) < max(len(taken), 2) else []


def _rows_where(export: Export, where: Mapping[str, str]) -> tuple["pd.Series[bool]", dict[str, Label]]:
    rows = pd.Series(True, export.rows.index)
    parts: dict[str, Label] = {}
    for name, wanted in where.items():
        column, pattern, key = export.column(name), Pattern(wanted), value_key(wanted)
        matches = {
            text: found or {}
            for text in column.unique()
            if (found := pattern.match(text)) is not None or value_key(text) == key
        }
        rows &= column.isin(matches)
        if not rows.any():
            raise InputError(f"No row of {export.name} is left once {name} must be {wanted!r}.")
        for part in pattern.names:
            parts[part] = column.map({text: found.get(part, "") for text, found in matches.items()})
    return rows, parts
