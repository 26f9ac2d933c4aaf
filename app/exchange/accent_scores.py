"""The table of accent scores: one row for each recording, classifier and accent."""

from pathlib import Path

import pandas as pd

from .formats import cells
from .tables import read_table

MEASURES = ("probability", "similarity")


def read_accent_scores(path: Path) -> pd.DataFrame:
    parsers: dict[str, cells.Parser] = {
        **dict.fromkeys(("recording", "classifier", "accent"), cells.names),
        **dict.fromkeys(MEASURES, cells.numbers),
    }
    required = ("recording", "classifier", "accent", "probability")
    return cells.parse(read_table(path, required=required, known=parsers), path, parsers)
