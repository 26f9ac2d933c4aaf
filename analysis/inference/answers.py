"""From the tables as they were read to the rows that an analysis works on."""

from collections.abc import Iterable
from dataclasses import replace

import pandas as pd

from ...stimuli.errors import InputError
from ..results import Question
from .inputs import Inputs
from .terms import reference_problem

DESIGN = ("speaker", "speaker_set", "system", "source")
VALUES = {"ordinal": "rating", "numeric": "score", "categorical": "response", "text": "response"}
"""The column that holds the answer, by kind of analysis."""


def with_factors(inputs: Inputs) -> Inputs:
    """The same inputs, with one order of speaker sets and systems in every table, the reference first."""
    tables = {
        name: table
        for name in ("trials", "distances", "scores")
        if (table := getattr(inputs, name)) is not None
    }
    levels = {
        "speaker_set": _levels(tables.values(), "speaker_set", inputs.reference_set),
        "system": _levels(tables.values(), "system", inputs.reference_system),
        "source": ["original", "clone"],
    }
    for name, table in tables.items():
        table = table.assign(**{column: "" for column in DESIGN if column not in table})
        types = {column: pd.CategoricalDtype(order) for column, order in levels.items()}
        tables[name] = table.assign(**{c: table[c].mask(table[c] == "").astype(types[c]) for c in types})
    namesakes = {speaker for table in tables.values() for speaker in _in_several_sets(table)}
    if not namesakes:
        return replace(inputs, **tables)
    for table in tables.values():
        shared = table["speaker"].isin(namesakes)
        table.loc[shared, "speaker"] = table["speaker_set"].astype(str) + "/" + table["speaker"]
    note = (
        f"A speaker name that occurs in several speaker sets (such as {min(namesakes)}) is taken to be a "
        "different person in each."
    )
    return replace(inputs, **tables, notes=(*inputs.notes, note))


def _levels(tables: Iterable[pd.DataFrame], column: str, reference: str | None) -> list[str]:
    names = sorted({name for table in tables if column in table for name in table[column].unique()} - {""})
    if problem := reference_problem(column, reference, names):
        raise InputError(problem)
    return sorted(names, key=lambda name: name != reference)


def _in_several_sets(table: pd.DataFrame) -> list[str]:
    speakers = table[["speaker", "speaker_set"]].drop_duplicates().dropna()["speaker"]
    return list(speakers[speakers.duplicated() & (speakers != "")])


def trimmed(rows: pd.DataFrame) -> pd.DataFrame:
    """Without the design columns that these rows leave empty, or the levels that they do not use."""
    empty = [c for c in DESIGN if c in rows and (rows[c].isna() | (rows[c] == "")).all()]
    rows = rows.drop(columns=empty)
    factors = rows.select_dtypes("category")
    return rows.assign(
        **{str(name): column.cat.remove_unused_categories() for name, column in factors.items()}
    )


def questions_in(inputs: Inputs) -> list[Question]:
    """The questions of the test trials: the codebook's in its order, then any that it leaves out."""
    if inputs.trials is None:
        return []
    tests = inputs.trials[inputs.trials["kind"] == "test"]
    asked = list(tests["question"].unique())
    known = {question.name: question for question in inputs.questions if question.name in asked}
    for name in sorted(set(asked) - set(known), key=lambda name: (name != "similarity", name)):
        rows = tests[tests["question"] == name]
        kinds = (kind for kind in ("ordinal", "numeric") if filled(rows, VALUES[kind]).any())
        chosen = filled(rows, "expected").any() or filled(rows, "options").any()
        known[name] = Question(name, next(kinds, "categorical" if chosen else "text"))
    return list(known.values())


def answers_to(question: Question, trials: pd.DataFrame, listeners: Iterable[str] | None) -> pd.DataFrame:
    """The answers given to a question in test trials, by these listeners or by all."""
    keep = (trials["question"] == question.name) & (trials["kind"] == "test")
    keep &= _answered(trials, question)
    if listeners is not None:
        keep &= trials["listener"].isin(listeners)
    return with_values(trimmed(trials[keep].reset_index(drop=True)), question)


def _answered(trials: pd.DataFrame, question: Question) -> "pd.Series[bool]":
    answered = filled(trials, VALUES[question.analysis])
    if question.analysis == "categorical":
        # Other tools' tables may give only what a choice came to: no preference, right or wrong, yes or no.
        answered |= filled(trials, "correct") | filled(trials, "said_signal")
        if "tie" in trials:
            answered |= trials["tie"] == 1
    return answered


def with_values(answers: pd.DataFrame, question: Question) -> pd.DataFrame:
    """With each rating or score in the scale's own numbers, as the column `value`."""
    if question.analysis not in ("ordinal", "numeric"):
        return answers
    answers = answers.reset_index(drop=True)
    if question.analysis == "ordinal" and question.values:
        return answers.assign(value=answers["rating"].map(dict(enumerate(question.values, 1))).astype(float))
    if question.analysis == "ordinal" and _has_own_values(answers):
        return answers
    return answers.assign(value=answers[VALUES[question.analysis]].astype(float))


def _has_own_values(answers: pd.DataFrame) -> bool:
    """Whether the table's column `value` gives each rating one number, rising with it."""
    if "value" not in answers or not pd.api.types.is_numeric_dtype(answers["value"]):
        return False
    scale = answers[["rating", "value"]].drop_duplicates().sort_values("rating")
    return bool(
        scale["rating"].is_unique and scale["value"].notna().all() and (scale["value"].diff() > 0)[1:].all()
    )


def filled(rows: pd.DataFrame, column: str) -> "pd.Series[bool]":
    if column not in rows:
        return pd.Series(False, index=rows.index)
    if pd.api.types.is_numeric_dtype(rows[column]):
        return rows[column].notna()
    return rows[column].notna() & (rows[column] != "")


def rated_unit(answers: pd.DataFrame) -> "pd.Series[int]":
    """A number for what each answer is about: one recording, or else the pair."""
    keys = ["stimulus"]
    if "source" in answers:
        keys = ["recording"] if filled(answers, "recording").all() else ["stimulus", "source"]
    return answers.groupby(keys, observed=True, dropna=False).ngroup()


def present(rows: pd.DataFrame, *columns: str) -> list[str]:
    return [column for column in columns if column in rows]


def varying(rows: pd.DataFrame, *columns: str) -> list[str]:
    return [column for column in present(rows, *columns) if rows[column].nunique() > 1]
