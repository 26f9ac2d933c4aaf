"""Another tool's export as one table of text."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import pandas as pd

from ....stimuli.errors import InputError
from ..formats import cells
from ..formats.spelling import plain, suggestion

PRIVATE = re.compile(
    r"(\A|_)ip(_?addr|_|\Z)|latitude|longitude|location_?accuracy|\Arecipient|e_?mail|ip_?地址|邮箱"
    r"|(prolific_?p?|worker_?|assignment_?)id"
)
"""Columns that locate or name a person, by their plain names."""
SIDE_COLUMNS = re.compile(r"_DO\Z|_DO_|_TEXT\Z|(First|Last) Click|Page Submit|Click Count|Topics\Z")
"""What Qualtrics puts beside a question's answers. A pattern takes these only if it names them."""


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
    any_length: bool = False
    """The tool lets listeners do different numbers of trials, so fewer answers do not mean unfinished."""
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
