"""Run every analysis that the inputs allow, and say what they did not allow."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import pandas as pd

from ..stimuli.errors import InputError
from .clones.correlations import compare_speakers
from .clones.distances import analyse_encoders
from .clones.preparation import prepared
from .clones.ratings_against_embeddings import adjust_for_distance, compare_effects
from .clones.scores import analyse_scores
from .clones.sweep import analyse_sweep
from .inference.answers import answers_to, questions_in, with_factors
from .inference.inputs import Inputs
from .listeners.agreement import analyse_agreement
from .listeners.funnel import analyse_listeners
from .listeners.sensitivity import analyse_sensitivity
from .models import Fit
from .questions.choices import analyse_choices
from .questions.comments import list_comments
from .questions.numeric import analyse_numbers
from .questions.standard import analysis_for
from .ratings import analyse_ratings, concluded_effects
from .report.findings import Finding
from .report.finishing import finished
from .report.omissions import omissions
from .report.wording import capital
from .results import Effect, Options, Question, Report, Section
from .systems.measures import compare_measures

QuestionAnalysis = Callable[[pd.DataFrame, Question, Options], Section]

BY_KIND: dict[str, QuestionAnalysis] = {
    "ordinal": analyse_ratings,
    "numeric": analyse_numbers,
    "categorical": analyse_choices,
    "text": list_comments,
}


@dataclass(frozen=True)
class Analysed:
    """A study whose questions and distances have each been analysed on their own."""

    inputs: Inputs
    options: Options
    answers: dict[Question, pd.DataFrame]
    asked: dict[Question, Section]
    measured: dict[str, Section]
    """By encoder."""

    @cached_property
    def fits(self) -> dict[Question, Fit]:
        """Each question's first concluding model, from which a refit can start."""
        return {question: section.models[0].fit for question, section in self.asked.items() if section.models}


def analyse(inputs: Inputs, options: Options | None = None) -> Report:
    """The report on a study, as `read_inputs` gives it. `write_report` turns it into files.

    >>> report = analyse(read_inputs(Path("my-study")), Options(terms=("dialect",)))
    >>> print(report.summary())
    """
    options = options or Options()
    options = replace(
        options,
        terms=tuple(dict.fromkeys([*inputs.terms, *options.terms])),
        margin=inputs.margin if options.margin is None else options.margin,
    )
    inputs = with_factors(prepared(inputs))
    listeners = inputs.listeners
    retained = None if listeners is None else listeners.loc[listeners["included"], "listener"]
    answers = _answers(questions_in(inputs), inputs, retained)

    steps = len(answers) + len(ACROSS_QUESTIONS)
    asked = {}
    for done, (question, given) in enumerate(answers.items()):
        options.progress(done, steps)
        asked[question] = _question(given, question, options)
    study = Analysed(inputs, options, answers, asked, analyse_encoders(inputs.distances))
    across = []
    for done, analysis in enumerate(ACROSS_QUESTIONS, len(answers)):
        options.progress(done, steps)
        across.append(analysis(study))
    options.progress(steps, steps)

    measured = list(study.measured.values())
    if any(question.is_similarity for question in answers):
        # Whether the embeddings agree with listeners opens the report in their place.
        measured = [replace(section, headlines=()) for section in measured]
    funnel = (
        None if listeners is None or listeners.empty else analyse_listeners(listeners, inputs.questionnaire)
    )
    sections = [section for section in (funnel, *asked.values(), *measured, *across) if section]
    if not sections:
        raise InputError("There is nothing to analyse yet: no listeners, answers, distances or scores.")
    tables = [table for table in (inputs.trials, inputs.distances, inputs.scores) if table is not None]
    return Report(
        inputs.title,
        inputs.rehearsal,
        finished(sections),
        (*inputs.notes, *omissions(inputs, answers)),
        tuple(tables[0]["speaker_set"].cat.categories) if tables else (),
        options,
        inputs.hashes,
    )


def _answers(
    questions: Iterable[Question], inputs: Inputs, listeners: Iterable[str] | None
) -> dict[Question, pd.DataFrame]:
    if inputs.trials is None:
        return {}
    answers = {question: answers_to(question, inputs.trials, listeners) for question in questions}
    return {question: given for question, given in answers.items() if len(given)}


def _analysis_of(question: Question, answers: pd.DataFrame) -> QuestionAnalysis:
    return analysis_for(question, answers) or BY_KIND[question.analysis]


def _question(answers: pd.DataFrame, question: Question, options: Options) -> Section:
    try:
        return _analysis_of(question, answers)(answers, question, options)
    except InputError as error:
        failure = Finding(f"These answers could not be analysed. {error}")
        return Section(question.name, capital(question.label), (failure,))


def _against_embeddings(study: Analysed) -> Section | None:
    effects = {encoder: section.effects for encoder, section in study.measured.items()}
    question = next((question for question in study.answers if question.is_similarity), None)
    distances = study.inputs.distances
    if question is None or distances is None:
        section = Section("comparison", "Encoders side by side") + compare_effects((), effects)
        return section if section.tables else None
    answers, heard = study.answers[question], study.asked[question].effects
    return (
        Section("comparison", "Ratings against embeddings")
        + compare_effects(heard, effects)
        + compare_speakers(answers, distances, study.inputs.pair_distances)
        + adjust_for_distance(answers, question, heard, distances, study.options, study.fits.get(question))
    )


def _under_other_rules(study: Analysed) -> Section | None:
    concluded = {question: section.effects for question, section in study.asked.items() if section.effects}
    trials, listeners = study.inputs.trials, study.inputs.listeners
    if trials is None or listeners is None or not concluded:
        return None

    def conclude(kept: frozenset[str]) -> list[Effect]:
        effects: list[Effect] = []
        for question, given in _answers(concluded, study.inputs, kept).items():
            if given["listener"].equals(study.answers[question]["listener"]):
                effects += concluded[question]
            elif _analysis_of(question, given) is analyse_ratings:
                with suppress(InputError):
                    effects += concluded_effects(given, question, study.options, study.fits.get(question))
            else:
                effects += _question(given, question, study.options).effects
        return effects

    answered = frozenset(trials.loc[trials["kind"] == "test", "listener"].unique())
    effects = [effect for effects in concluded.values() for effect in effects]
    return analyse_sensitivity(listeners, answered, effects, conclude)


ACROSS_QUESTIONS: tuple[Callable[[Analysed], Section | None], ...] = (
    _against_embeddings,
    lambda study: compare_measures(study.asked, study.inputs.scores),
    lambda study: analyse_scores(study.inputs.scores, study.answers),
    lambda study: analyse_sweep(study.inputs.scores, study.answers, study.inputs.accent_scores),
    lambda study: analyse_agreement(study.answers),
    _under_other_rules,
)
"""In the order of the report. Each gives a section, or None where the study has nothing for it."""
