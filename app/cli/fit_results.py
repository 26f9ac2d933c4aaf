"""The tables that the options of `soundalike fit` ask for, and how they are printed."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from pandas import DataFrame

from ...analysis.models import Bootstrap, Fit, FitWarning, bootstrap
from ...analysis.models.reference_grid import ReferenceGrid, Weights
from ...analysis.models.tables import as_records, held_note, table_text
from .console import progress, warn


class Extra(NamedTuple):
    key: str
    """In the JSON."""
    title: str
    rows: DataFrame
    note: str = ""


@dataclass(frozen=True)
class Requests:
    means: list[str]
    weights: Weights
    at: Mapping[str, list[float]]
    anova: bool
    probabilities: bool
    modes: bool
    draws: int
    seed: int

    @property
    def hold_covariates(self) -> bool:
        return bool(self.means or self.anova or self.probabilities)


def held_covariates(fit: Fit, asked: Requests) -> dict[str, list[float]]:
    return ReferenceGrid(fit.design, asked.at).held if asked.hold_covariates else {}


def extras(fit: Fit, asked: Requests) -> Iterator[Extra]:
    held = held_note(held_covariates(fit, asked))
    if asked.anova:
        note = f"F tests on means with equal weights. {held}".strip()
        if not fit.effects.table()["estimable"].all():
            note += " Only what is estimable is tested; with 0 df, nothing of the term is."
        yield Extra("anova", "Tests of whole terms", fit.term_tests(asked.at), note)
    if asked.probabilities:
        yield Extra("probabilities", "Probabilities", fit.predict(at=asked.at), held)
    if asked.modes:
        yield Extra("modes", "Modes", fit.modes())
    # Means come before the bootstrap, so that a mistyped name is reported at once.
    families = []
    for text in asked.means:
        compared, *within = (name.strip() for name in text.replace("|", ",").split(","))
        means = fit.means(*within, compared, weights=asked.weights, at=asked.at)
        families.append((text, means, means.contrast(compared)))
    refits = _refits(fit, asked) if asked.draws else None
    if refits:
        yield Extra("bootstrap", "Coefficients by the bootstrap", fit.effects.table(bootstrap=refits))
    for text, means, contrasts in families:
        rows = means.table(bootstrap=refits).drop(columns=["statistic", "p"])
        yield Extra(f"means {text}", f"Means {text}", rows, means.note)
        rows = contrasts.table(family=text, bootstrap=refits)
        yield Extra(f"contrasts {text}", f"Contrasts {text}", rows, contrasts.note)


def _refits(fit: Fit, asked: Requests) -> Bootstrap:
    with progress("Bootstrap") as report:
        refits = bootstrap(fit, asked.draws, seed=asked.seed, progress=report)
    if refits.failed:
        outcome = "and were left out" if refits.usable else "which is too many for the rest to give a test"
        fact = f"{refits.failed} of {asked.draws} bootstrap refits failed, {outcome}."
        fit.warnings += (FitWarning("failed_refits", fact),)
    return refits


def show(fit: Fit, tables: list[Extra], held: Mapping[str, list[float]], as_json: bool) -> None:
    if as_json:
        further = {"held": held} | {table.key: as_records(table.rows) for table in tables}
        print(json.dumps(fit.to_dict() | further, indent=2, ensure_ascii=False, allow_nan=False))
    else:
        print(fit.summary(warnings=False))
        for table in tables:
            print(f"\n{table.title}\n{table_text(table.rows, table.note)}")
    for warning in fit.warnings:
        warn(f"Warning: {warning}")
