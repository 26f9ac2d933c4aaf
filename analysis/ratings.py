"""One ordinal question, from its answers to a section of the report."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from ..stimuli.errors import InputError
from .clones.first_hearings import on_first_hearings
from .clones.gain import analyse_gains
from .clones.published import as_published, in_the_paper
from .inference.answers import with_values
from .inference.bootstrap_check import checked_by_bootstrap
from .inference.cells import families_of
from .inference.contrasts import Family, cited, effects_of, joint_tests
from .inference.model_plan import GAIN, ModelPlan, plan_model
from .models import Fit
from .questions.described import describe_means, overall_mean
from .questions.rating_shares import observed_against_predicted
from .report.findings import Finding
from .report.headlines import Told
from .report.sentences import changed_verdicts, findings_of, limits_of
from .report.wording import capital
from .results import Effect, FittedModel, Options, Question, Section

MODEL = "concluding"


def analyse_ratings(answers: pd.DataFrame, question: Question, options: Options) -> Section:
    """Describe and test one question, as far as its answers allow.

    `answers` has a row for each rating: `listener`, `rating` and whichever of `stimulus`, `speaker`,
    `speaker_set`, `system`, `source`, `recording` and `item` the study has. A factor that is a pandas
    categorical keeps its order of levels, the reference first.

    >>> section = analyse_ratings(answers, Question("similarity"), Options())
    >>> print(*section.findings, sep="\\n")
    """
    answers = with_values(answers, question)
    plan = _plan(answers, question, options)
    section = Section(question.name, capital(question.label), notes=plan.notes)
    fit, obstacle = None, _obstacle(plan, question)
    if plan.data["rating"].nunique() > 1 and not question.follows_side:
        try:
            fit = plan.ordinal_fit()
        except InputError as error:
            obstacle = obstacle or f"they could not be tested. {str(error).removesuffix('.')}"
    section += describe_means(answers, question, plan, fit)
    section += analyse_gains(question, plan, fit)
    if fit is None or obstacle:
        finding = Finding(overall_mean(answers, question), f"; {obstacle}.")
        models = () if fit is None else (FittedModel(MODEL, "concluding", fit, plan.data),)
        return section + Section(findings=(finding,), headlines=(finding,), models=models)
    section += _tested(answers, question, plan, fit, options)
    if "source" in plan.factors:
        section += on_first_hearings(answers, question, options, fit)
    return section + observed_against_predicted(question, plan, fit, MODEL)


def concluded_effects(
    answers: pd.DataFrame, question: Question, options: Options, start: Fit | None = None
) -> tuple[Effect, ...]:
    """The effects of `analyse_ratings`, at the cost of one fit, which a like fit as `start` shortens."""
    plan = _plan(answers, question, options)
    if _obstacle(plan, question):
        return ()
    return effects_of(families_of(plan.ordinal_fit(start=start), plan), question.name)


def _plan(answers: pd.DataFrame, question: Question, options: Options) -> ModelPlan:
    """Intelligibility is about the gain even where originals were rated as a system of their own."""
    about_the_gain = (question.type or question.name).lower() == "intelligibility"
    plan = plan_model(answers, options.terms, GAIN if about_the_gain else None)
    return plan_model(answers, options.terms) if about_the_gain and "source" not in plan.factors else plan


def _obstacle(plan: ModelPlan, question: Question) -> str:
    if question.follows_side:
        return (
            "the question compares the second sound with the first, and the systems changed sides from trial "
            "to trial, so these ratings say nothing about a system and are not tested"
        )
    if not (plan.factors or plan.terms):
        return "with one condition, there is nothing to compare"
    if plan.data["rating"].nunique() < 2:
        return "they were all the same, so nothing is tested"
    return ""


def _tested(
    answers: pd.DataFrame, question: Question, plan: ModelPlan, fit: Fit, options: Options
) -> Section:
    families, check = checked_by_bootstrap(fit, families_of(fit, plan), options)
    published, paper = list[Family](), Section()
    if in_the_paper(question, answers):
        plain = _plan(answers, question, replace(options, terms=())) if plan.terms else plan
        published, paper = as_published(plain, question)
    counterparts = {family.name: family for family in published}
    tables, notes = [], list[str]()
    for family in families:
        tables.append(family.table("concluding", MODEL))
        if other := counterparts.pop(family.name, None):
            tables.append(other.table("published", "published"))
            notes += _disagreements(family, other)
    tables += [family.table("published", "published") for family in counterparts.values()]
    section = Section(
        findings=(*findings_of(families, question.name), *limits_of(plan)),
        headlines=Told(question, answers, plan, fit).headlines(families),
        notes=tuple(notes),
        tables=(*tables, *joint_tests(families, MODEL)),
        models=(FittedModel(MODEL, "concluding", fit, plan.data, contrasts=cited(families, question.name)),),
        effects=effects_of(families, question.name),
        methods=_methods(question, plan),
    )
    return section + check + paper


def _methods(question: Question, plan: ModelPlan) -> tuple[str, ...]:
    return (
        f"Ratings of {question.label} were analysed with a cumulative link mixed model (logit link), "
        f"{plan.formula()}.",
        "Variances were estimated by restricted likelihood, and contrasts of marginal means were tested by t "
        "with Satterthwaite's degrees of freedom and Holm's adjustment within each family.",
    )


def _disagreements(concluding: Family, published: Family) -> Sequence[str]:
    if len(concluding.rows) != len(published.rows):
        return []
    ours, theirs = concluding.rows["p_holm"], published.rows["p_holm"]
    return changed_verdicts(concluding, ours, theirs, "the published test", "Holm ")
