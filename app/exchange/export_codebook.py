"""The codebook of a study's own export: its questions as they were asked, its columns, and its consent."""

from collections.abc import Iterator, Mapping

import pandas as pd

from ..study.design import Design
from ..study.edits.versions import Catalogue
from ..study.questions.base import Question
from ..study.runs.steps import as_asked
from .codebook import QuestionEntry, as_codebook, column_rows, question_rows
from .export_trials import declared_columns


def _entries(
    designs: Mapping[int, Design], catalogue: Catalogue, questions: Mapping[str, Question]
) -> Iterator[QuestionEntry]:
    prompts, sided = {}, set()
    for version, design in designs.items():
        for question in design.settings.listener_questions:
            prompts[catalogue.name(version, question.name)] = as_asked(question, design.settings).prompt
        for block in design.settings.blocks:
            sided |= {
                catalogue.name(version, q.name) for q in block.questions if design.follows_side(block, q)
            }
    for name, question in questions.items():
        yield QuestionEntry(
            name,
            question.type,
            question.analysis,
            tuple(catalogue.scales[name]),
            prompts.get(name, question.prompt)[catalogue.language],
            question.scale_values(),
            name in sided if name in catalogue.of_trials else None,
        )


def study_codebook(
    designs: Mapping[int, Design],
    catalogue: Catalogue,
    tables: Mapping[str, pd.DataFrame],
    descriptions: Mapping[str, str],
) -> pd.DataFrame:
    """`tables` are the export's trials, listeners and audit. `descriptions` explain their further columns."""
    declared = {name: column.description for name, column in declared_columns(catalogue).items()}
    consents = [
        {
            "table": "consent",
            "name": f"version {version}, {language}",
            "description": design.settings.wording.consent[language],
        }
        for version, design in designs.items()
        for language in design.settings.languages
    ]
    return as_codebook(
        [
            *question_rows("questions", _entries(designs, catalogue, catalogue.of_trials)),
            *column_rows("trials", tables["trials"], {**descriptions, **declared}),
            *column_rows(
                "listeners", tables["listeners"].drop(columns=list(catalogue.of_listeners)), descriptions
            ),
            *question_rows("listeners", _entries(designs, catalogue, catalogue.of_listeners)),
            *column_rows("audit", tables["audit"], {}),
            *consents,
        ]
    )
