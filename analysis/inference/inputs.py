"""Everything that a report can be made from. Any of the tables may be absent."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import pandas as pd

from ..results import Question


@dataclass(frozen=True)
class Inputs:
    """Tables in the export's layout: text is "" where empty, and numbers are NaN."""

    title: str = "Listening study"
    trials: pd.DataFrame | None = None
    listeners: pd.DataFrame | None = None
    questions: tuple[Question, ...] = ()
    """From the codebook. A question that is not listed is ordinal if it has ratings."""
    questionnaire: tuple[Question, ...] = ()
    """Columns of `listeners` that hold the listeners' own answers."""
    distances: pd.DataFrame | None = None
    pair_distances: pd.DataFrame | None = None
    scores: pd.DataFrame | None = None
    accent_scores: pd.DataFrame | None = None
    terms: tuple[str, ...] = ()
    """Columns of `trials` that the study asks to have in its models."""
    reference_set: str | None = None
    reference_system: str | None = None
    margin: float | None = None
    """In scale points: systems that differ by less than this count as equally good."""
    notes: tuple[str, ...] = ()
    """Cautions about the tables, which the report repeats."""
    hashes: Mapping[str, str] = field(default_factory=dict)

    @property
    def rehearsal(self) -> bool:
        tables = (self.trials, self.listeners)
        return any(t is not None and "rehearsal" in t and bool(t["rehearsal"].any()) for t in tables)
