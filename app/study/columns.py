"""The names of the export's own columns, which a study's tables and questions must keep clear of."""

import csv
import io
from collections.abc import Iterable

LISTENER_COLUMNS = (
    *("listener", "included", "reasons", "flags", "by_hand", "recruiter_id", "language", "device"),
    *("design_version", "consented_at", "finished_at", "test_trials", "skipped_trials", "steps_with_faults"),
    *("headphone_test_passed", "headphone_scores", "forgiven", "underway", "rehearsal"),
)
"""Of listeners.csv, which also gives each question about the listener a column."""
TRIAL_COLUMNS = (
    *("listener", "trial", "kind", "block", "question", "stimulus", "speaker", "speaker_set", "system"),
    *("source", "recording", "original", "clone", "item", "rating", "response", "options", "expected"),
    *("correct", "score", "position", "side", "heard_first", "sentence_exposure", "plays", "listened_ms"),
    *("elapsed_ms", "answered_at", "faults", "design_version", "value", "recordings_shown"),
)
"""Of every trials.csv, in order."""
OCCASIONAL_COLUMNS = ("tested_system", "baseline_system", "first_system", "slot_role")
"""Of trials.csv, where a presentation fills them."""
_TAKEN = {*TRIAL_COLUMNS, *OCCASIONAL_COLUMNS, "systems", "rehearsal"}


def exported_name(column: str) -> str:
    """Of a further column of the stimulus table."""
    return f"stimulus_{column}" if column in _TAKEN else column


def joined(values: Iterable[str]) -> str:
    """Several values in one cell: joined by semicolons, with quotes as in CSV around any that holds one."""
    line = io.StringIO()
    csv.writer(line, delimiter=";").writerow(values)
    return line.getvalue().removesuffix("\r\n")
