"""What a rated or scored question's concluding model says, in the order in which a reader wants it."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from ..inference.contrasts import Family, cited, effects_of, joint_tests
from ..inference.model_plan import ModelPlan
from ..models import Fit
from ..report.findings import Finding
from ..report.headlines import HeadlineWriter
from ..report.sentences import findings_of, limits_of
from ..results import FittedModel, Options, Question, Section
from ..systems.citing import cited_lead
from ..systems.methods import procedure
from ..systems.roles import system_heard
from ..systems.table import analyse_systems
from .described import describe_means, overall_mean

MODEL = "concluding"


def conclusions(
    answers: pd.DataFrame,
    question: Question,
    plan: ModelPlan,
    fit: Fit,
    families: Sequence[Family],
    options: Options,
) -> Section:
    """The means, the tests and the table of systems."""
    # The table of systems speaks for the pairs of systems, unless they are compared by their gain.
    ranked = "system" in plan.factors and "source" not in plan.crossed
    told, tables = [], []
    for family in families:
        table = family.table("concluding", MODEL)
        if ranked and family.compared[-1] == "system":
            table = replace(table, folded=True)
        else:
            told.append(family)
        tables.append(table)
    concludes = any(len(family.tested) for family in families)
    findings = _findings(question, told) if concludes else _nothing_tested(answers, question, told)
    tests = describe_means(answers, question, plan, fit) + Section(
        findings=findings,
        headlines=HeadlineWriter(question, answers, plan, fit).headlines(told),
        tables=(*tables, *joint_tests(families, MODEL)),
    )
    systems = analyse_systems(answers, question, plan, fit, options)
    sets_lead = "speaker_set" in plan.factors and "source" not in plan.factors
    systems_lead = ranked and not sets_lead and not question.is_intelligibility
    heard = answers.assign(system=system_heard(answers) if "system" in answers else "")
    noun = "rating" if question.analysis == "ordinal" else "answer"
    contrasts = (*cited_lead(answers, question, plan, fit), *cited(families, question.name))
    model = Section(
        models=(FittedModel(MODEL, "concluding", fit, plan.data, contrasts=contrasts),),
        effects=effects_of(families, question.name),
        methods=(*procedure(heard, question, noun), *_methods(question, fit)),
    )
    in_order = systems + tests if systems_lead else tests + systems
    return model + in_order + Section(findings=tuple(limits_of(plan)) if concludes else ())


def _findings(question: Question, families: Sequence[Family]) -> tuple[Finding, ...]:
    if question.analysis == "ordinal":
        return tuple(findings_of(families, question.label))
    return tuple(findings_of(families, question.measure, "", question.decimals, change="change"))


def _nothing_tested(
    answers: pd.DataFrame, question: Question, families: Sequence[Family]
) -> tuple[Finding, ...]:
    """The plain mean and one reason, in place of a sentence on each comparison that could not be made."""
    mean = overall_mean(answers, question)
    if between_small_sets := [family for family in families if family.small_sets and family.is_overall]:
        return Finding(mean, "."), *_findings(question, between_small_sets[:1])
    return (Finding(mean, "; the answers are too few or too alike for any test."),)


def _methods(question: Question, fit: Fit) -> tuple[str, ...]:
    if fit.model == "clmm":
        model = f"Ratings of {question.label} were analysed with a cumulative link mixed model (logit link), "
    else:
        model = f"The {question.measure} was analysed with a linear mixed model, "
    residuals = f", with a residual variance for each level of {fit.residual_by}" if fit.residual_by else ""
    return (
        f"{model}{fit.formula}{residuals}.",
        "Variances were estimated by restricted likelihood, and contrasts of marginal means were tested by t "
        "with Satterthwaite's degrees of freedom and Holm's adjustment within each family.",
        "Means are plain means, with intervals from the model's variances.",
    )
