"""Signed ratings of one system against another (CMOS), in which above zero favours the tested system."""

import math

import pandas as pd

from ...stimuli.errors import InputError
from ..inference.contrasts import TEST_COLUMNS
from ..report.findings import Finding, Tally
from ..report.wording import capital, interval, number
from ..results import Figure, Options, Question, Section, Table
from ..systems.differences import equivalence, with_equivalence
from ..systems.methods import procedure, topic
from ..systems.roles import named
from .contests import MOST_SENTENCES, Contests
from .pairings import PAIR, facing_one_way, with_pairings

METHOD = (
    "Scores were signed so that above zero favours the tested system, whichever came first. Each pairing's "
    "mean, with any side bias taken out, was tested against zero in a linear mixed model with the design's "
    "random effects (REML, Satterthwaite's degrees of freedom), with Holm's adjustment over the pairings."
)


def analyse_comparison(answers: pd.DataFrame, question: Question, options: Options) -> Section:
    middle, reach = _scale(answers, question)
    answers = answers.assign(value=answers["value"] - middle)
    trials = with_pairings(answers)
    contests = Contests.of(facing_one_way(trials, -trials["value"]), 0, (-reach, reach))
    rows = contests.rows.sort_values("estimate", ascending=False)
    tests = rows.rename(columns={PAIR[0]: "system", PAIR[1]: "other"})
    verdicts = Section()
    if len(rows) > MOST_SENTENCES:
        verdicts += contests.summary(question)
    else:
        for pairing in rows.index:
            verdicts += _told(contests, pairing, Tally(answers).where(question=question.name), question)
    if options.margin is not None:
        tests = with_equivalence(tests, options.margin)
        verdicts += equivalence(tests, options.margin, topic(question), max(contests.rates.only_these))
    methods = (*procedure(contests.trials, question, "rating", "pairing"), METHOD)
    return (
        Section(
            question.name, capital(question.label), effects=contests.rates.effects(question), methods=methods
        )
        + _shown(tests, question, reach)
        + contests.rates.support
        + contests.ranking(question, choices=False)
        + verdicts
        + contests.bias.section("points")
        + contests.between_conditions(question, options)
    )


def _scale(answers: pd.DataFrame, question: Question) -> tuple[float, float]:
    """The value that stands for "about the same", and how far the scale runs either side of it."""
    if question.limits:
        lowest, highest = question.limits
        return (lowest + highest) / 2, (highest - lowest) / 2
    if answers["value"].equals(answers["rating"].astype(float)):
        raise InputError(
            "The middle of the scale is unknown. Give the scale in the codebook, or signed values."
        )
    return 0, float(answers["value"].abs().max())


def _shown(tests: pd.DataFrame, question: Question, reach: float) -> Section:
    caption = (
        "Each system against its baseline; above zero favours the system. The mean is plain. The estimate, "
        "its interval and its test against zero allow for the side and for all that was sampled."
    )
    columns = [
        "system",
        "other",
        "answers",
        "listeners",
        "mean",
        *TEST_COLUMNS,
        *tests.filter(like="equivalence"),
    ]
    rows = tests[columns].rename(columns={"other": "baseline", "answers": "ratings"}).reset_index(drop=True)
    figure = Figure(
        "scores",
        "Each pairing's score with its 95% interval. Above zero favours the first-named system.",
        "ranking",
        tests[["estimate", "lower", "upper"]].assign(row=tests.index),
        x_label=f"{capital(question.label)} score",
        limits=(-reach, reach),
        baseline=0,
        opening=True,
    )
    table = Table("scores", caption, rows, "concluding", "the pairings, each against zero")
    return Section(figures=(figure,), tables=(table,))


def _told(contests: Contests, pairing: str, answers: Tally, question: Question) -> Section:
    row, effect = contests.row(pairing), contests.effect(pairing, question)
    tested, baseline = row["tested_system"], row["baseline_system"]
    ratings = answers.where(tested_system=tested, baseline_system=baseline)
    claim = Finding(f"In {topic(question)}, {named(tested)} scored ")
    if len(ratings.rows) == row["answers"]:
        claim = Finding(
            claim, ratings.mean("value"), f" against {named(baseline)} over ", ratings.count("rating")
        )
    else:
        claim = Finding(claim, f"{number(row['mean'])} against {named(baseline)}, over both orders of naming")
    if math.isnan(effect.p):
        return Section(findings=(Finding(claim, ", which could not be tested."),))
    evidence = contests.evidence(pairing, question, "points")
    verdict = ": not reliably different"
    if effect.reliable:
        verdict = f": reliably {'better' if effect.estimate > 0 else 'worse'}"
    verdict += contests.scope(pairing)
    finding = Finding(claim, verdict, " ", evidence, ".")
    if not effect.reliable and not math.isnan(evidence.lower):
        verdict += f", though the score could be anything from {interval(evidence.lower, evidence.upper)}"
    return Section(findings=(finding,), headlines=(Finding(claim, verdict, "."),))
