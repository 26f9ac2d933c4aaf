"""Guesses for a table with a row for each trial."""

import re

import pandas as pd

from ...formats import cells
from ...formats.spelling import plain
from ..export import Export
from ..mapping import FIELDS
from .common import (
    QUESTIONS,
    Guess,
    candidates,
    column_for,
    distinct,
    label_templates,
    looks_closed,
    question_name,
    topics,
)
from .forms import abx_form, mushra_form, preference_form, scale_form

_ANSWER_NAMES = (
    "rating|ratings|评分",
    "response|answer|score|scores|value|vote|grade|judge?ment|choice|chosen|preference|preferred|分数|得分",
    r"(\w+_)?([a-z]?mos|score|rating)(_\w+)?",
)
"""The first of these that any column has is taken for the answers."""
_MARK_NAMES = "(is_)?correct|accuracy|acc"
_NOT_ANSWERS = re.compile(
    r"(\A|_)(id|rt|time|ms|seconds|duration|trial|index|order|n|no|age|valid|column)(_|\Z)"
)
_SIDES = (("a", "b"), ("1", "2"), ("left", "right"), ("first", "second"))
_CHOICES_WITH_A_TIE = 3
_MOST_SYSTEMS = 40
"""More different names on the two sides than this are stimuli, not systems."""


def is_long(export: Export, listener: str | None) -> bool:
    """A listener has several rows, or a column says what each row's one answer is about."""
    if listener and _repeats(export.rows[listener]):
        return True
    answers = _named_answers(list(export.rows.columns))
    labelled = column_for("system", export) or column_for("item", export)
    return bool(column_for("stimulus", export) or (labelled and len(answers) == 1))


def unnamed_listener(export: Export) -> str | None:
    """The first column whose values each come back with several stimuli, and which says nothing of them."""
    labels = [name for field in FIELDS if (name := column_for(field, export))]
    if not labels:
        return None
    stimuli = export.rows.groupby(labels, sort=False).ngroup()
    for name in candidates(export, {*labels, *_named_answers(list(export.rows.columns))}):
        column = export.rows[name]
        if name != column_for("question", export) and _repeats(column) and (column != "").all():
            crossed = column.groupby(stimuli).nunique().max() > 1
            if crossed and not topics(QUESTIONS, name):
                return name
    return None


def _repeats(column: pd.Series) -> bool:
    return column.nunique() * 2 <= len(column)


def guess_long(export: Export, skip: set[str]) -> list[Guess]:
    """One entry for each column of ratings, or for each question that a column names."""
    fields = label_templates(export, FIELDS) | _sides(export)
    asked = column_for("question", export)
    labelling = {name for template in fields.values() for name in re.findall(r"\{(.+?)\}", template)}
    guesses = []
    answers = _answer_columns(export, candidates(export, {*skip, *labelling, asked or ""}))
    for name in answers:
        values = export.rows[name]
        groups = values.groupby(export.rows[asked], sort=False) if asked else [(name, values)]
        for question, own in groups:
            seen = distinct(own)
            where = {"where": {asked: question}} if asked else {}
            form = _form(export, name, seen, fields) if seen else None
            title = form["type"] if form and not asked and len(answers) == 1 else question
            entry = {"column": name, **where, "question": question_name("", str(title)), **fields}
            guesses.append(Guess(entry, "", [seen], likely=bool(form) or looks_closed(seen), form=form))
    return guesses


def _named_answers(names: list[str]) -> list[str]:
    for pattern in (*_ANSWER_NAMES, _MARK_NAMES):
        if found := [name for name in names if re.fullmatch(pattern, plain(name))]:
            return found
    return []


def _answer_columns(export: Export, names: list[str]) -> list[str]:
    """By their names; failing that, the columns of numbers that change within a listener."""
    named = _named_answers(names)
    on_a_topic = [
        name for name in names if topics(QUESTIONS, name) and cells.holds_numbers(export.rows[name])
    ]
    if named or on_a_topic:
        return [name for name in names if name in named or name in on_a_topic]
    numeric = [n for n in names if cells.holds_numbers(export.rows[n]) and not _NOT_ANSWERS.search(plain(n))]
    varying = [name for name in numeric if export.rows[name].groupby(export.listeners).nunique().max() > 1]
    return varying or numeric or [name for name in names if topics(QUESTIONS, name)]


def _sides(export: Export) -> dict[str, str]:
    """The two things compared, from columns such as system_a and system_b."""
    for one, other in _SIDES:
        first, second = (_side_column(export, side) for side in (one, other))
        if not (first and second) or cells.holds_numbers(export.rows[first]) or export.find("tested_system"):
            continue
        if len({*export.rows[first], *export.rows[second]}) <= _MOST_SYSTEMS:
            return {"first_system": f"{{{first}}}", "second_system": f"{{{second}}}"}
        return {"stimulus": f"{{{first}}} {{{second}}}", "first_system": "A", "second_system": "B"}
    return {}


def _side_column(export: Export, side: str) -> str | None:
    thing = "(system|sys|model|method|condition|stimulus|sample|audio|clip)"
    pattern = rf"({thing}_?)?{side}|{side}_{thing}"
    return next((name for name in export.rows.columns if re.fullmatch(pattern, plain(name))), None)


def _form(export: Export, name: str, seen: list[str], fields: dict[str, str]) -> dict[str, object] | None:
    """The question's keys, where the table shows it to be one of the standard tests."""
    if re.fullmatch(_MARK_NAMES, plain(name)):
        return abx_form(seen)
    if "second_system" in fields or "baseline_system" in fields:
        graded = len(seen) > _CHOICES_WITH_A_TIE and "scale" in (scale := scale_form("table", [seen]))
        return {"type": "comparison", **scale} if graded else preference_form(seen)
    system = column_for("system", export)
    return mushra_form(seen, distinct(export.rows[system])) if system and "item" in fields else None
