"""What a rated or scored question's concluding model says, in the order in which a reader wants it."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from ..inference.contrasts import Family, cited, effects_of, joint_tests
from ..inference.model_plan import ModelPlan
from ..models import Fit
from ..report.headlines import Told
from ..report.sentences import findings_of, limits_of
from ..results import FittedModel, Options, Question, Section
from ..systems.table import analyse_systems
from .described import describe_means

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
    told = [family for family in families if not (ranked and family.compared[-1] == "system")]
    tables = [
        family.table("concluding", MODEL)
        if any(family is each for each in told)
        else replace(family.table("concluding", MODEL), folded=True)
        for family in families
    ]
    if question.analysis == "ordinal":
        findings = findings_of(told, question.name)
    else:
        findings = findings_of(told, question.measure, "", question.decimals, change="change")
    tests = describe_means(answers, question, plan, fit) + Section(
        findings=tuple(findings),
        headlines=Told(question, answers, plan, fit).headlines(told),
        tables=(*tables, *joint_tests(families, MODEL)),
    )
    systems = analyse_systems(answers, question, plan, fit, options)
    sets_lead = "speaker_set" in plan.factors and "source" not in plan.factors
    systems_lead = ranked and not sets_lead and not question.is_intelligibility
    model = Section(
        models=(FittedModel(MODEL, "concluding", fit, plan.data, contrasts=cited(families, question.name)),),
        effects=effects_of(families, question.name),
        methods=_methods(question, fit),
    )
    in_order = systems + tests if systems_lead else tests + systems
    return model + in_order + Section(findings=tuple(limits_of(plan)))


def _methods(question: Question, fit: Fit) -> tuple[str, ...]:
    if fit.model == "clmm":
        model = f"Ratings of {question.label} were analysed with a cumulative link mixed model (logit link), "
    else:
        model = f"The {question.measure} was analysed with a linear mixed model, "
    residuals = ", with a residual variance for each speaker set" if fit.residual_by else ""
    return (
        f"{model}{fit.formula}{residuals}.",
        "Variances were estimated by restricted likelihood, and contrasts of marginal means were tested by t "
        "with Satterthwaite's degrees of freedom and Holm's adjustment within each family.",
        "Means are plain means, with intervals from the model's variances.",
    )
