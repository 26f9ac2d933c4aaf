"""Labels for imported stimuli, from their names or from a table."""

from pathlib import Path

import pandas as pd

from ....stimuli.errors import InputError
from ....stimuli.listing import some
from ....stimuli.patterns import Pattern
from ..formats import cells
from ..tables import read_table
from .mapping import FIELDS, ImportMapping

_NOT_LABELS = ["stimulus", "listener", "question", "response", "rating", "score", "correct", "display_order"]


def with_stimulus_labels(trials: pd.DataFrame, mapping: ImportMapping, mapping_path: Path) -> pd.DataFrame:
    """With the labels that each stimulus's name or row gives, where its answer's entry gave none."""
    tested = trials.loc[trials["kind"].str.lower().isin(["", "test"]), "stimulus"].unique()
    for key, labels in _stimulus_labels(trials["stimulus"].unique().tolist(), mapping, mapping_path).items():
        if unknown := [name for name in tested if name not in labels.index]:
            raise InputError(f"{mapping_path}, {key}: it does not cover the stimuli {some(unknown, 30)}.")
        for name in labels.columns.difference(_NOT_LABELS):
            found = trials["stimulus"].map(labels[name]).astype("str").fillna("")
            trials[name] = found.where(trials[name] == "", trials[name]) if name in trials else found
    return trials


def _stimulus_labels(
    stimuli: list[str], mapping: ImportMapping, mapping_path: Path
) -> dict[str, pd.DataFrame]:
    sources = {}
    if mapping.stimulus_table:
        path = mapping_path.parent / mapping.stimulus_table.replace("\\", "/")
        table = read_table(path, required=["stimulus"], known=FIELDS)
        names = table["stimulus"]
        cells.refuse(
            names, path, dict.fromkeys(names[names.duplicated()], ". Keep one row for each stimulus.")
        )
        sources["stimulus_table"] = table.set_index("stimulus")
    if mapping.stimulus_pattern:
        pattern = Pattern(mapping.stimulus_pattern)
        matches = {name: parts for name in stimuli if (parts := pattern.match(name)) is not None}
        sources["stimulus_pattern"] = pd.DataFrame(list(matches.values()), index=list(matches))
    return sources
