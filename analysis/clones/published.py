"""The paper's own analysis of a rating scale: intercepts for listener and stimulus, and Wald tests."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from ..inference.answers import varying
from ..inference.cells import families_of
from ..inference.contrasts import Family
from ..inference.model_plan import ModelPlan
from ..inference.speaker_sets import SetSpread
from ..models import Fit, clmm, likelihood_ratio_test
from ..report.sentences import changed_verdicts
from ..report.wording import capital
from ..results import FittedModel, Question, Section, Table

TITLES = {"published_without_set": ", without speaker set", "published_with_slope": ", with a slope"}


def in_the_paper(question: Question, answers: pd.DataFrame) -> bool:
    """A question of unknown type counts if it compares speaker sets, as the paper's two do."""
    named = {question.name.lower(), question.type} & {"similarity", "intelligibility"}
    return bool(named or (not question.type and varying(answers, "speaker_set")))


def published_fit(
    plan: ModelPlan, *, slope: bool = False, without: str = "", start: Fit | None = None
) -> Fit:
    fixed = "*".join(factor for factor in plan.crossed if factor != without) or "1"
    random = [
        f"({'1+speaker_set' if slope and unit == 'listener' else '1'}|{unit})"
        for unit in varying(plan.data, "listener", "stimulus")
    ]
    return clmm(plan.data, " + ".join([f"rating ~ {fixed}", *random]), start=start, exact=False)


def as_published(plan: ModelPlan, question: Question, concluding: Sequence[Family]) -> Section:
    """With a note wherever it disagrees with the concluding tests.

    A question on the pair also gets the slope check and the omnibus test.
    """
    if not plan.factors:
        return Section()
    fits = {"published": published_fit(plan)}
    # The paper's test takes no notice of how few speakers a set has.
    families = families_of(fits["published"], replace(plan, spread=SetSpread()))
    tables = []
    if "source" in plan.factors:
        families = [family for family in families if not family.within]
    elif "speaker_set" in plan.factors:
        fits["published_without_set"] = published_fit(plan, without="speaker_set", start=fits["published"])
        tables += _omnibus(fits["published"], fits["published_without_set"])
        sets_heard = plan.data.groupby("listener")["speaker_set"].nunique()
        if (sets_heard > 1).sum() > 1:
            fits["published_with_slope"] = published_fit(plan, slope=True, start=fits["published"])
            tables += _slope_check(fits["published"], fits["published_with_slope"])
    title = f"{capital(question.label)}, as published"
    models = [
        FittedModel(name, "published", fit, plan.data, title + TITLES.get(name, ""))
        for name, fit in fits.items()
    ]
    methods = (
        f"For comparison, {fits['published'].formula} was fitted by maximum likelihood, with Wald tests."
    )
    tables = [*(family.table("published", "published") for family in families), *tables]
    return Section(
        notes=_disagreements(concluding, families),
        tables=tuple(tables),
        models=tuple(models),
        methods=(methods,),
    )


def _disagreements(concluding: Sequence[Family], published: Sequence[Family]) -> tuple[str, ...]:
    p = {family.name: family.rows["p_holm"] for family in published}
    return tuple(
        note
        for family in concluding
        if family.name in p and len(p[family.name]) == len(family.rows)
        for note in changed_verdicts(
            family, family.rows["p_holm"], p[family.name], "the published test", "Holm "
        )
    )


def _omnibus(full: Fit, reduced: Fit) -> list[Table]:
    if not (full.converged and reduced.converged and full.n_parameters > reduced.n_parameters):
        return []
    test = likelihood_ratio_test(full, reduced)
    rows = pd.DataFrame(
        [{"test": "likelihood ratio χ²", "statistic": test.chisq, "df": test.df, "p": test.p}]
    )
    caption = "Omnibus test of speaker set: its main effect and its interactions together."
    return [Table("omnibus_published", caption, rows, "published")]


def _slope_check(intercepts: Fit, slope: Fit) -> list[Table]:
    if not (intercepts.converged and slope.converged):
        return []
    fits = {"random intercepts": intercepts, "with the by-listener slope": slope}
    rows = pd.DataFrame(
        {"model": name, "parameters": fit.n_parameters, "loglik": fit.loglik, "aic": fit.aic}
        for name, fit in fits.items()
    )
    verdict = "favours" if slope.aic < intercepts.aic else "does not favour"
    caption = f"AIC {verdict} a by-listener slope for speaker set. The published tests use intercepts alone."
    return [Table("slope_check_published", caption, rows, "published")]
