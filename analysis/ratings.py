"""One ordinal question, from its answers to a section of the report."""

from collections.abc import Sequence

import pandas as pd

from ..stimuli.errors import InputError
from .clones.first_hearings import on_first_hearings
from .clones.gain import analyse_gains
from .clones.published import as_published, in_the_paper
from .inference.answers import varying, with_values
from .inference.bootstrap_check import checked_by_bootstrap
from .inference.cells import families_of
from .inference.contrasts import effects_of
from .inference.model_plan import GAIN, ModelPlan, plan_model
from .models import Fit
from .questions.conclusions import MODEL, conclusions
from .questions.described import describe_means, overall_mean
from .questions.rating_shares import observed_against_predicted
from .report.findings import Finding
from .report.wording import capital
from .results import Effect, FittedModel, Options, Question, Section


def analyse_ratings(answers: pd.DataFrame, question: Question, options: Options) -> Section:
    """Describe and test one question, as far as its answers allow.

    `answers` has a row for each rating: `listener`, `rating` and whichever of `stimulus`, `speaker`,
    `speaker_set`, `system`, `source`, `recording` and `item` the study has. A factor that is a pandas
    categorical keeps its order of levels, the reference first.

    >>> section = analyse_ratings(answers, Question("similarity"), Options())
    >>> print(*section.findings, sep="\\n")
    """
    answers = with_values(answers, question)
    plan = _plan(answers, question, options.terms)
    section = Section(question.name, capital(question.label), notes=plan.notes)
    fit, obstacle = None, _obstacle(plan, question)
    if plan.data["rating"].nunique() > 1 and not question.follows_side:
        try:
            fit = plan.ordinal_fit()
        except InputError as error:
            obstacle = obstacle or f"they could not be tested. {str(error).removesuffix('.')}"
    if fit is None or obstacle:
        finding = Finding(overall_mean(answers, question), f"; {obstacle}.")
        models = () if fit is None else (FittedModel(MODEL, "concluding", fit, plan.data),)
        section += Section(findings=(finding,), headlines=(finding,), models=models)
        return section + describe_means(answers, question, plan, fit) + analyse_gains(question, plan, fit)
    families, check = checked_by_bootstrap(fit, families_of(fit, plan), options)
    section += analyse_gains(question, plan, fit)
    section += conclusions(answers, question, plan, fit, families, options) + check
    if in_the_paper(question, answers):
        section += as_published(_plan(answers, question, ()) if plan.terms else plan, question, families)
    if "source" in plan.factors and section.effects:
        section += on_first_hearings(answers, question, options, fit)
    return section + observed_against_predicted(question, plan, fit, MODEL)


def concluded_effects(
    answers: pd.DataFrame, question: Question, options: Options, start: Fit | None = None
) -> tuple[Effect, ...]:
    """The effects of `analyse_ratings`, at the cost of one fit, which a like fit as `start` shortens."""
    plan = _plan(answers, question, options.terms)
    if _obstacle(plan, question):
        return ()
    return effects_of(families_of(plan.ordinal_fit(start=start), plan), question.name)


def _plan(answers: pd.DataFrame, question: Question, terms: Sequence[str]) -> ModelPlan:
    """Intelligibility is about the gain even where originals were rated as a system of their own."""
    about_the_gain = question.is_intelligibility and varying(answers, "source")
    return plan_model(answers, terms, GAIN if about_the_gain else None)


def _obstacle(plan: ModelPlan, question: Question) -> str:
    if question.follows_side:
        return (
            "the question compares the second sound with the first, and the systems changed sides from trial "
            "to trial, so these ratings say nothing about a system and are not tested. A question of type "
            "comparison records which system each answer favours"
        )
    if not (plan.factors or plan.terms):
        return "with one condition, there is nothing to compare"
    if plan.data["rating"].nunique() < 2:
        return "they were all the same, so nothing is tested"
    return ""
