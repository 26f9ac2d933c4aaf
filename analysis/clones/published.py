"""The paper's own analysis of a rating scale: intercepts for listener and stimulus, and Wald tests."""

import pandas as pd

from ..inference.answers import varying
from ..inference.contrasts import Family, families_of
from ..inference.model_plan import ModelPlan
from ..models import Fit, clmm, likelihood_ratio_test
from ..results import FittedModel, Section, Table


def published_fit(design: ModelPlan, *, slope: bool = False, without: str = "") -> Fit:
    fixed = "*".join(factor for factor in design.crossed if factor != without) or "1"
    random = [
        f"({'1+speaker_set' if slope and unit == 'listener' else '1'}|{unit})"
        for unit in varying(design.data, "listener", "stimulus")
    ]
    return clmm(design.data, " + ".join([f"rating ~ {fixed}", *random]))


def as_published(design: ModelPlan) -> tuple[list[Family], Section]:
    """The contrasts, and the models. A question on the pair also gets the slope check and omnibus test."""
    fits = {"published": published_fit(design)}
    families = families_of(fits["published"], design)
    tables = []
    if "source" in design.factors:
        families = [family for family in families if not family.within]
    elif "speaker_set" in design.factors:
        fits["published_without_set"] = published_fit(design, without="speaker_set")
        tables += _omnibus(fits["published"], fits["published_without_set"])
        sets_heard = design.data.groupby("listener")["speaker_set"].nunique()
        if (sets_heard > 1).sum() > 1:
            fits["published_with_slope"] = published_fit(design, slope=True)
            tables += _slope_check(fits["published"], fits["published_with_slope"])
    models = (FittedModel(name, "published", fit, design.data) for name, fit in fits.items())
    methods = (
        f"For comparison, {fits['published'].formula} was fitted by maximum likelihood, with Wald tests."
    )
    return families, Section(tables=tuple(tables), models=tuple(models), methods=(methods,))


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
