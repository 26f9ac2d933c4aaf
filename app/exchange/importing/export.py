"""Another tool's export as one table of text, and picking cells from it."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import pandas as pd

from ....stimuli.errors import InputError
from ....stimuli.patterns import Pattern
from ..formats import cells
from ..formats.spelling import plain, suggestion
from .mapping import Selector, value_key

PRIVATE = re.compile(
    r"(\A|_)ip(_?addr|_|\Z)|latitude|longitude|location_?accuracy|\Arecipient|e_?mail|ip_?地址|邮箱"
    r"|(prolific_?p?|worker_?|assignment_?)id"
)
"""Columns that locate or name a person, by their plain names."""
SIDE_COLUMNS = re.compile(r"_DO\Z|_DO_|_TEXT\Z|(First|Last) Click|Page Submit|Click Count|Topics\Z")
"""What Qualtrics puts beside a question's answers. A pattern takes these only if it names them."""

_REFERENCE = re.compile(r"\{([^{}]+)\}")


@dataclass(frozen=True)
class Export:
    name: Path
    rows: pd.DataFrame
    """Indexed by what a message calls each row."""
    listeners: pd.Series
    """Whose each row is."""
    headings: Mapping[str, str] = field(default_factory=dict)
    """Each column's question text, where the tool gives it."""
    repeated: frozenset[str] = frozenset()
    """Listeners whom the export itself shows to be on a later attempt."""
    notes: list[str] = field(default_factory=list)
    """What was set aside or assumed so far."""
    used: set[str] = field(default_factory=set)
    """The columns that the mapping has called for so far."""

    @cached_property
    def _spellings(self) -> dict[str, str]:
        return {plain(name): name for name in reversed(self.rows.columns)}

    def find(self, name: str) -> str | None:
        return name if name in self.rows else self._spellings.get(plain(name))

    def column(self, name: str) -> pd.Series:
        if found := self.find(name):
            self.used.add(found)
            return self.rows[found]
        raise InputError(f"{self.name} has no column {name}.{suggestion(name, self.rows.columns)}")

    def carried(self, name: str) -> pd.Series:
        """A column whose cells will be written out."""
        if PRIVATE.search(plain(name)):
            raise InputError(f"{name} could identify a person, so it is not carried over. Leave it out.")
        return self.column(name)

    def select(self, selector: Selector) -> Iterator["Selection"]:
        """One selection for each column that fits. A heading can choose among the columns of a `*`."""
        rows, from_rows = self._rows_where(selector.where)
        heading = Pattern(selector.heading or "*")
        found = False
        for name, from_name in self.columns_like(selector.column).items():
            if (from_heading := heading.match(self.headings.get(name, ""))) is not None:
                found = True
                self.used.add(name)
                yield Selection(self, self.rows[name][rows], from_rows | from_name | from_heading)
            elif "*" not in selector.column:
                raise InputError(
                    f"The heading of {name}, {self.headings.get(name)!r}, does not fit {selector.heading}."
                )
        if not found:
            raise InputError(
                f"No column {selector.column} of {self.name} has the heading {selector.heading}."
            )

    def columns_like(self, name: str) -> dict[str, dict[str, str]]:
        pattern = Pattern(name)
        if pattern.wildcards and not self.find(name):
            others = (o for o in self.rows.columns if SIDE_COLUMNS.search(name) or not SIDE_COLUMNS.search(o))
            if matches := {other: parts for other in others if (parts := pattern.match(other)) is not None}:
                return matches
        return {str(self.column(name).name): {}}

    def _rows_where(self, where: Mapping[str, str]) -> tuple["pd.Series[bool]", dict[str, pd.Series | str]]:
        rows = pd.Series(True, self.rows.index)
        parts: dict[str, pd.Series | str] = {}
        for name, wanted in where.items():
            column, pattern, key = self.column(name), Pattern(wanted), value_key(wanted)
            matches = {
                text: found or {}
                for text in column.unique()
                if (found := pattern.match(text)) is not None or value_key(text) == key
            }
            rows &= column.isin(matches)
            if not rows.any():
                raise InputError(f"No row of {self.name} is left once {name} must be {wanted!r}.")
            for part in pattern.names:
                parts[part] = column.map({text: found.get(part, "") for text, found in matches.items()})
        return rows, parts


@dataclass(frozen=True)
class Selection:
    export: Export
    values: pd.Series
    parts: Mapping[str, pd.Series | str]
    """What the names in the selector's patterns took."""

    def fill(self, template: str, rows: pd.Index) -> pd.Series | str:
        pieces = [
            self._part(piece, rows) if position % 2 else piece
            for position, piece in enumerate(_REFERENCE.split(template))
            if piece
        ]
        filled = pieces[0] if pieces else ""
        for piece in pieces[1:]:
            filled = filled + piece
        return filled

    def _part(self, name: str, rows: pd.Index) -> pd.Series | str:
        part = self.parts[name] if name in self.parts else self.export.carried(name)
        return part if isinstance(part, str) else part.loc[rows]


def translated(column: pd.Series, translate: Callable[[str], object]) -> pd.Series:
    """`map`, with one call for each distinct value."""
    return column.map({text: translate(text) for text in column.unique()})


def stack(tables: Mapping[Path, pd.DataFrame]) -> tuple[Path, pd.DataFrame]:
    """Several files' rows as one table, with a name for it."""
    if len(tables) == 1:
        return next(iter(tables.items()))
    named = [table.set_axis([f"{row} of {path}" for row in table.index]) for path, table in tables.items()]
    return Path("the export"), pd.concat(named).fillna("")


def without_repeats(rows: pd.DataFrame, ids: pd.Series, name: Path) -> tuple[pd.DataFrame, list[str]]:
    """One row for each response id: the fullest, as a response may have been exported before it ended."""
    cells.names(ids, name)
    repeats = ids[ids.duplicated(keep=False)]
    filled = (rows.loc[repeats.index] != "").sum(axis="columns")
    dropped = repeats.index.difference(pd.Index(filled.groupby(repeats).idxmax()))
    notes = [f"Rows dropped as repeats of a response id: {len(dropped):,}."] if len(dropped) else []
    return rows.drop(dropped), notes


def row_names(count: int) -> Sequence[str]:
    return [f"L{number:0{max(3, len(str(count)))}}" for number in range(1, count + 1)]
