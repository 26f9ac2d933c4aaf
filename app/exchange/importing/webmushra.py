"""webMUSHRA's result files: mushra.csv, paired_comparison.csv, bs1116.csv, lms.csv and lss.csv."""

from dataclasses import replace

import pandas as pd

from ..formats import cells
from ..formats.spelling import plain
from .export import Export, row_names

SESSION = "session"
PAGE = "trial_id"
PAGE_GROUP = "trial_group"
STIMULUS_COLUMNS = ("rating_stimulus", "choice_non_reference", "rating_non_reference", "stimuli")
_OWN_PREFIXES = ("rating_", "choice_", "stimuli")


def is_webmushra(export: Export) -> bool:
    return all(export.find(name) for name in ("session_test_id", PAGE))


def questionnaire_columns(export: Export) -> list[str]:
    """What the closing page asked, which webMUSHRA repeats on each of a session's rows."""
    added = ("session_test_id", PAGE, SESSION, PAGE_GROUP, "file")
    names = (name for name in export.rows.columns if not plain(name).startswith(_OWN_PREFIXES))
    return [name for name in names if plain(name) not in added and not name.startswith("column_")]


def as_webmushra(export: Export) -> Export:
    """Adds `session`, and `trial_group`: a page's id without the numbers that end it.

    Only finished sessions are saved, so none is incomplete.
    """
    pages = cells.names(export.column(PAGE), export.name)
    sessions = _sessions(export, pages)
    added = {SESSION: sessions, PAGE_GROUP: pages.str.replace(r"(?<=.)([_-]?[0-9]+)++$", "", regex=True)}
    export.used.update(added)
    rows = export.rows.assign(**{name: column for name, column in added.items() if not export.find(name)})
    return replace(export, rows=rows, listeners=sessions, any_length=True)


def _sessions(export: Export, pages: pd.Series) -> pd.Series:
    """Older versions give a session no id, and two listeners may answer the questionnaire alike.

    Every session has every page, so the second time that a sound appears under the same answers is the
    second session's. A sound that the test repeats appears so many times more often than the rarest.
    """
    same_answers = [
        export.column("session_test_id"),
        *(export.rows[n] for n in questionnaire_columns(export)),
    ]
    sounds = [export.column(name) for name in STIMULUS_COLUMNS if export.find(name)]
    group = pages.groupby(same_answers, sort=False).ngroup()
    by_sound = pages.groupby([group, pages, *sounds], sort=False)
    appearances = by_sound.transform("size")
    nth = by_sound.cumcount() * appearances.groupby(group).transform("min") // appearances
    numbers = pages.groupby([group, nth], sort=False).ngroup()
    return numbers.map(dict(enumerate(row_names(numbers.max() + 1)))).astype("str")
