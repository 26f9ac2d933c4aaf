"""Taking in distances and scores that were computed elsewhere."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from ..exchange.accent_scores import read_accent_scores
from ..exchange.acoustic_tables import read_distances, read_pair_distances, read_scores
from ..exchange.tables import write_table
from ..study.folder import StudyFolder


class Measurement(NamedTuple):
    label: str
    columns: str
    """Those that it needs, in words."""
    read: Callable[[Path], pd.DataFrame]


MEASUREMENTS = {
    "distances": Measurement("Embedding distances", "speaker, system, d_oo and d_oc", read_distances),
    "pair_distances": Measurement("Distances of single pairs", "stimulus and distance", read_pair_distances),
    "scores": Measurement("Objective scores", "recording, and one for each metric", read_scores),
    "accent_scores": Measurement(
        "Accent scores", "recording, classifier, accent and probability", read_accent_scores
    ),
}
"""By the name of the study folder's file."""


def path_of(folder: StudyFolder, name: str) -> Path:
    path: Path = getattr(folder, name)
    return path


def adopt(folder: StudyFolder, name: str, source: Path) -> int:
    """Put a table in the place where `analyze` finds it, if it can be read. Returns its number of rows."""
    table = MEASUREMENTS[name].read(source)
    write_table(table, path_of(folder, name))
    return len(table)
