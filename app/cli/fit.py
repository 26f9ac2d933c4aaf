"""`soundalike fit`: one mixed model on any table."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Exit, Option

from ...stimuli.errors import InputError
from .console import warn

if TYPE_CHECKING:
    from ...analysis.models import Fit

FEW_LEVELS = 50


def command(
    table: Annotated[Path, Argument(help="A CSV, TSV or Excel table with one row per answer.")],
    formula: Annotated[str, Argument(help="An lme4-style formula, in quotes.")],
    model: Annotated[Literal["clmm", "lmm"], Option(help="Ordinal (cumulative link) or linear.")] = "clmm",
    link: Annotated[
        Literal["logit", "probit"] | None, Option(help="A CLMM's link; logit by default.")
    ] = None,
    threshold: Annotated[
        str, Option(metavar="KIND", help="A CLMM's thresholds, as in R. Only flexible is supported.")
    ] = "flexible",
    reml: Annotated[
        bool | None,
        Option("--reml/--ml", help="REML is the default of an LMM. It gives a CLMM small-sample t tests."),
    ] = None,
    levels: Annotated[
        list[str] | None,
        Option("--levels", "--reference", metavar="COLUMN=A,B", help="First levels; A is the reference."),
    ] = None,
    factor: Annotated[list[str] | None, Option(metavar="COLUMN", help="Treat numbers as levels.")] = None,
    where: Annotated[list[str] | None, Option(metavar="COLUMN=A,B", help="Use only these rows.")] = None,
    means: Annotated[
        list[str] | None, Option(metavar="FACTOR|BY,BY", help="Marginal means and their contrasts.")
    ] = None,
    weights: Annotated[Literal["equal", "proportional"], Option(help="How means average.")] = "equal",
    at: Annotated[
        list[str] | None, Option(metavar="COLUMN=1,2", help="Hold a covariate here, and not at its mean.")
    ] = None,
    anova: Annotated[bool, Option("--anova", help="An F test of each whole term.")] = False,
    against: Annotated[str | None, Option(metavar="FORMULA", help="Test against a smaller model.")] = None,
    probabilities: Annotated[bool, Option("--probabilities", help="Predictions for each cell.")] = False,
    modes: Annotated[bool, Option("--modes", help="The random effect of each level.")] = False,
    bootstrap: Annotated[int, Option(min=0, help="Refits for bootstrap-t tests; 0 for none.")] = 0,
    seed: Annotated[int, Option(min=0, help="The bootstrap's seed.")] = 1,
    as_json: Annotated[bool, Option("--json", help="Print JSON.")] = False,
) -> None:
    """Fit an ordinal or linear mixed model to a table.

    Example: soundalike fit trials.csv "rating ~ system + (1|listener) + (1|stimulus)" --means system
    """
    from dataclasses import asdict

    from pandas import DataFrame

    from ...analysis import models
    from ..exchange.model_table import read_model_table
    from .fit_results import Extra, Requests, extras, held_covariates, show

    if link and model == "lmm":
        raise InputError("--link belongs to --model clmm. Remove one of the two.")
    asked = Requests(means or [], weights, _numbers("--at", at), anova, probabilities, modes, bootstrap, seed)
    if asked.at and not asked.hold_covariates:
        raise InputError(
            "--at says where --means, --anova and --probabilities hold a covariate. Add one of them."
        )
    first_levels: dict[str, list[str]] = {name: [] for name in factor or ()}
    first_levels |= _assignments("--levels", levels)
    formulas = [models.parse_formula(text) for text in (formula, against) if text is not None]
    if len({parsed.response for parsed in formulas}) > 1:
        raise InputError(f"--against needs a model of the same response, {formulas[0].response}.")
    data, notes = read_model_table(
        table, formulas, first_levels, _assignments("--where", where), model == "clmm"
    )

    def fitted(text: str) -> "Fit":
        try:
            if model == "lmm":
                return models.lmm(data, text, reml=reml is not False)
            return models.clmm(data, text, link=link or "logit", threshold=threshold, reml=bool(reml))
        except InputError as error:
            raise InputError(*(f"{table}: {problem}" for problem in error.problems)) from None

    fit = fitted(formula)
    fit.warnings = (*notes, *fit.warnings)
    if not fit.converged:
        show(fit, [], {}, as_json)
        raise Exit(1)
    tables = []
    if against:
        test = models.likelihood_ratio_test(fit, fitted(against))
        tables.append(Extra("lrt", "Likelihood-ratio test", DataFrame([asdict(test)]), f"Against {against}."))
    show(fit, [*tables, *extras(fit, asked)], held_covariates(fit, asked), as_json)
    few_levels = any(size < FEW_LEVELS for size in fit.groups.values())
    if fit.solution.asymptotic and few_levels and not bootstrap:
        warn(
            "Note: with few levels in a group, Wald's z can reject too often. Add --reml or --bootstrap 999."
        )


def _assignments(option: str, given: list[str] | None) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for text in given or ():
        name, _, values = text.partition("=")
        if not values:
            raise InputError(f"{option} {text}: write the column, = and its values, as in system=A,B.")
        found.setdefault(name.strip(), []).extend(value.strip() for value in values.split(","))
    return found


def _numbers(option: str, given: list[str] | None) -> dict[str, list[float]]:
    found = _assignments(option, given)
    try:
        return {name: [float(value) for value in values] for name, values in found.items()}
    except ValueError:
        raise InputError(f"{option} takes numbers, as in {option} distance=0.3.") from None
