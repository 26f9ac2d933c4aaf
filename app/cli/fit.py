"""`soundalike fit`: one mixed model on any table."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Exit, Option

from ...stimuli.errors import InputError
from .console import progress, warn

if TYPE_CHECKING:
    from pandas import DataFrame

    from ...analysis.models import Bootstrap, Fit

FEW_LEVELS = 50
TITLES = {"lrt": "Likelihood-ratio test", "bootstrap": "Coefficients by the bootstrap"}


def command(
    table: Annotated[Path, Argument(help="A CSV, TSV or Excel table with one row per answer.")],
    formula: Annotated[str, Argument(help="An lme4-style formula, in quotes.")],
    model: Annotated[Literal["clmm", "lmm"], Option(help="Ordinal (cumulative link) or linear.")] = "clmm",
    link: Annotated[
        Literal["logit", "probit"] | None, Option(help="A CLMM's link; logit by default.")
    ] = None,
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

    if link and model == "lmm":
        raise InputError("--link belongs to --model clmm. Remove one of the two.")
    first_levels: dict[str, list[str]] = {name: [] for name in factor or ()}
    first_levels |= _assignments("--levels", levels)
    data, notes = read_model_table(
        table, models.parse_formula(formula), first_levels, _assignments("--where", where), model == "clmm"
    )

    def fitted(text: str) -> "Fit":
        try:
            if model == "lmm":
                return models.lmm(data, text, reml=reml is not False)
            return models.clmm(data, text, link=link or "logit", reml=bool(reml))
        except InputError as error:
            raise InputError(*(f"{table}: {problem}" for problem in error.problems)) from None

    fit = fitted(formula)
    fit.warnings = (*(models.FitWarning("simulated", note) for note in notes), *fit.warnings)
    tables: dict[str, DataFrame] = {}
    if fit.converged:
        if against:
            tables["lrt"] = DataFrame([asdict(models.likelihood_ratio_test(fit, fitted(against)))])
        if probabilities:
            tables["probabilities"] = fit.predict()
        if modes:
            tables["modes"] = fit.modes()
        tables |= _tests(fit, means or [], weights, bootstrap, seed)
    _show(fit, tables, as_json)
    if not fit.converged:
        raise Exit(1)
    if (
        fit.solution.asymptotic
        and not bootstrap
        and min(fit.groups.values(), default=FEW_LEVELS) < FEW_LEVELS
    ):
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


def _tests(
    fit: "Fit", requests: list[str], weights: Literal["equal", "proportional"], draws: int, seed: int
) -> dict[str, "DataFrame"]:
    from ...analysis.models import FitWarning, bootstrap

    wanted = {text: [name.strip() for name in text.replace("|", ",").split(",")] for text in requests}
    means = {text: fit.means(*names[1:], names[0], weights=weights) for text, names in wanted.items()}
    tables = {}
    refits: Bootstrap | None = None
    if draws:
        with progress("Bootstrap") as report:
            refits = bootstrap(fit, draws, seed=seed, progress=report)
        if refits.failed:
            fit.warnings += (
                FitWarning(
                    "failed_refits", f"{refits.failed} of {draws} bootstrap refits failed and were left out."
                ),
            )
        tables["bootstrap"] = fit.effects.table(bootstrap=refits)
    for text, cells in means.items():
        tables[f"means {text}"] = cells.table(bootstrap=refits).drop(columns=["statistic", "p"])
        tables[f"contrasts {text}"] = cells.contrast(wanted[text][0]).table(family=text, bootstrap=refits)
    return tables


def _show(fit: "Fit", tables: dict[str, "DataFrame"], as_json: bool) -> None:
    from ...analysis.models.tables import as_records, table_text

    if as_json:
        extra = {name: as_records(table) for name, table in tables.items()}
        print(json.dumps(fit.to_dict() | extra, indent=2, ensure_ascii=False, allow_nan=False))
    else:
        print(fit.summary(warnings=False))
        for name, table in tables.items():
            print(f"\n{TITLES.get(name, name[0].upper() + name[1:])}\n{table_text(table)}")
    for warning in fit.warnings:
        warn(f"Warning: {warning}")
