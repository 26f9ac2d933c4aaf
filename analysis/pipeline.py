"""Run every analysis that the inputs allow, and say what they did not allow."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace

import pandas as pd

from ..stimuli.errors import InputError
from .clones.correlations import compare_speakers
from .clones.distances import analyse_distances
from .clones.ratings_against_embeddings import adjust_for_distance, compare_effects
from .clones.scores import analyse_scores
from .clones.sweep import analyse_sweep
from .inference.answers import answers_to, present, questions_in, with_factors
from .inference.inputs import Inputs
from .listeners.agreement import analyse_agreement
from .listeners.funnel import analyse_listeners
from .listeners.sensitivity import analyse_sensitivity
from .questions.choices import analyse_choices
from .questions.numeric import analyse_numbers
from .ratings import analyse_ratings, concluded_effects
from .report.findings import Finding
from .report.finishing import finished
from .report.omissions import omissions
from .report.wording import capital, counted
from .results import Effect, Options, Question, Report, Section, Table


def analyse(inputs: Inputs, options: Options | None = None) -> Report:
    options = options or Options()
    options = replace(options, terms=tuple(dict.fromkeys([*inputs.terms, *options.terms])))
    if options.margin is None:
        options = replace(options, margin=inputs.margin)
    inputs = with_factors(inputs)
    trials, listeners = inputs.trials, inputs.listeners
    retained = None if listeners is None else listeners.loc[listeners["included"], "listener"]
    answers = {} if trials is None else _answers(questions_in(inputs), trials, retained)

    asked = {question: _question(question, given, options) for question, given in answers.items()}
    measured = {} if inputs.distances is None else _by_encoder(inputs.distances)
    sections = [
        None if listeners is None or listeners.empty else analyse_listeners(listeners, inputs.questionnaire),
        *asked.values(),
        *measured.values(),
        _comparison(inputs, answers, asked, measured, options),
        None if inputs.scores is None else analyse_scores(inputs.scores, answers),
        analyse_sweep(inputs.scores, answers),
        analyse_agreement(answers),
        _sensitivity(inputs, asked, options),
    ]
    if not any(sections):
        raise InputError("There is nothing to analyse yet: no listeners, answers, distances or scores.")
    tables = [table for table in (trials, inputs.distances, inputs.scores) if table is not None]
    return Report(
        inputs.title,
        inputs.rehearsal,
        finished(filter(None, sections)),
        (*inputs.notes, *omissions(inputs, answers)),
        tuple(tables[0]["speaker_set"].cat.categories) if tables else (),
        options,
        inputs.hashes,
    )


def _answers(
    questions: Iterable[Question], trials: pd.DataFrame, listeners: Iterable[str] | None
) -> dict[Question, pd.DataFrame]:
    answers = {question: answers_to(question, trials, listeners) for question in questions}
    return {question: given for question, given in answers.items() if len(given)}


def _question(question: Question, answers: pd.DataFrame, options: Options) -> Section:
    empty = Section(question.name, capital(question.label))
    if question.analysis == "text":
        rows = answers[present(answers, "listener", "stimulus", "source", "response")]
        caption = f"{counted(len(rows), 'comment')} by the retained listeners, as typed."
        return empty + Section(tables=(Table("comments", caption, rows),))
    analyses = {"ordinal": analyse_ratings, "numeric": analyse_numbers, "categorical": analyse_choices}
    try:
        return analyses[question.analysis](answers, question, options)
    except InputError as error:
        return empty + Section(findings=(Finding(f"These answers could not be analysed. {error}"),))


def _by_encoder(distances: pd.DataFrame) -> dict[str, Section]:
    sections = {}
    for encoder, rows in distances.groupby("encoder", sort=False):
        if len(rows) < len(distances) and rows.filter(regex="disjoint|tokens").isna().all(axis=None):
            # The user's own rows, in a table that has this column only for the sake of an encoder's.
            rows = rows.drop(columns="d_oo_disjoint", errors="ignore")
        sections[str(encoder)] = analyse_distances(rows, str(encoder))
    return sections


def _comparison(
    inputs: Inputs,
    answers: Mapping[Question, pd.DataFrame],
    asked: Mapping[Question, Section],
    measured: Mapping[str, Section],
    options: Options,
) -> Section | None:
    effects = {encoder: section.effects for encoder, section in measured.items()}
    question = next((question for question in answers if question.is_similarity), None)
    if question is None or inputs.distances is None:
        section = Section("comparison", "Encoders side by side") + compare_effects((), effects)
        return section if section.tables else None
    heard = asked[question].effects
    return (
        Section("comparison", "Ratings against embeddings")
        + compare_effects(heard, effects)
        + compare_speakers(answers[question], inputs.distances, inputs.pair_distances)
        + adjust_for_distance(answers[question], question, heard, inputs.distances, options)
    )


def _sensitivity(inputs: Inputs, asked: Mapping[Question, Section], options: Options) -> Section | None:
    concluded = [effect for section in asked.values() for effect in section.effects]
    trials = inputs.trials
    if trials is None or inputs.listeners is None or not concluded:
        return None

    def conclude(listeners: frozenset[str]) -> list[Effect]:
        effects: list[Effect] = []
        for question, given in _answers((q for q in asked if asked[q].effects), trials, listeners).items():
            if question.analysis == "ordinal":
                with suppress(InputError):
                    effects += concluded_effects(given, question, options)
            else:
                effects += _question(question, given, options).effects
        return effects

    answered = frozenset(trials.loc[trials["kind"] == "test", "listener"].unique())
    return analyse_sensitivity(inputs.listeners, answered, concluded, conclude)
