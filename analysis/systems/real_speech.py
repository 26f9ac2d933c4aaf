"""How far each synthetic system is from real speech, and whether any is as good."""

import math

import pandas as pd

from ..report.findings import Finding
from ..report.sentences import only_these
from ..report.wording import counted, number
from ..results import Section, Table
from .differences import equivalence, plain_differences, with_equivalence
from .rated import MODEL, Rated
from .roles import ORIGINAL, REAL
from .standings import bounded, effect_of

METHOD = (
    "Differences from real speech are those of the plain means, with standard errors from the model's "
    "variances and Holm's adjustment over the systems."
)
NOT_EQUIVALENCE = (
    "No reliable difference from real speech does not show that a system is as good. To test that, give the "
    "largest difference that would not matter as analysis.margin in study.yaml, or as --margin."
)


def against_real_speech(rated: Rated, synthetic: list[str], real: str, margin: float | None) -> Section:
    """`synthetic` are in the order of their ranks."""
    question = rated.question
    tests = plain_differences(rated, [(system, real) for system in synthetic])
    name = REAL if real == ORIGINAL else f"{REAL} ({real})"
    caption = f"Each system's mean minus that of {name}, in scale points."
    section = _leader(rated, tests, name) + Section(methods=(METHOD,))
    if margin is not None:
        tests = with_equivalence(tests, margin)
        caption += f" Equivalence is tested within ±{margin:g} points."
        section += equivalence(tests.assign(other=name), margin, question.measure, only_these(rated.plan))
    elif not effect_of(tests, 0, question.name, "").reliable:
        section += Section(notes=(NOT_EQUIVALENCE,))
    rows, family = tests.drop(columns="other"), f"the systems, each against {REAL}"
    table = Table("from_real_speech", caption, rows, "concluding", family, MODEL, folded=margin is None)
    return section + Section(tables=(table,))


def _leader(rated: Rated, tests: pd.DataFrame, name: str) -> Section:
    leader, real = tests[["system", "other"]].iloc[0]
    question, decimals = rated.question, rated.question.decimals
    effect = effect_of(tests, 0, question.name, f"{leader} − {real}")
    gap = f"{number(abs(effect.estimate), decimals)} {'above' if effect.estimate > 0 else 'below'}"
    claim = Finding(
        f"In {question.measure}, {leader} averaged {gap} the ",
        rated.ratings_of(real).mean("value", decimals),
        f" of {name}",
    )
    if math.isnan(effect.p):
        return Section(findings=(Finding(claim, "; the difference could not be tested."),))
    evidence = bounded(effect.evidence("", decimals), rated.span)
    verdict = f", {'a' if effect.reliable else 'not a'} reliable difference {only_these(rated.plan)}".rstrip()
    outcome = rated.standings.outcomes.loc[leader, real]
    if pd.notna(outcome) and bool(outcome) != effect.reliable:
        pairs = counted(len(rated.standings.pairs), "pair")
        finds = "does not separate" if effect.reliable else "separates"
        verdict += f", though the model's test of all {pairs}, which gives the letters, {finds} them"
    finding = Finding(claim, verdict, " ", evidence, ".")
    if not effect.reliable:
        verdict += f"; it could be up to {number(-evidence.lower, decimals)} below"
    return Section(findings=(finding,), headlines=(Finding(claim, verdict, "."),))
