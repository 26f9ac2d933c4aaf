"""A/B preference: which of two systems listeners chose, if either."""

import math
from collections.abc import Collection

import pandas as pd
from scipy.stats import binomtest

from ...stimuli.errors import InputError
from ..inference.answers import filled, present
from ..inference.contrasts import TEST_COLUMNS
from ..report.findings import Finding, Tally
from ..report.wording import capital
from ..results import Figure, Options, Question, Section, Table
from ..systems.methods import procedure
from ..systems.roles import named
from .contests import MOST_SENTENCES, Contests
from .pairings import PAIR, facing_one_way, with_pairings

PARTS = {"tested": "first-named", "tie": "no preference", "baseline": "second-named"}
METHOD = (
    "Each pairing's share of choices, with ties split evenly and any side bias taken out, was tested against "
    "a half in a linear mixed model of the single answers with the design's random effects (REML, "
    "Satterthwaite's degrees of freedom), with Holm's adjustment over the pairings."
)


def analyse_preference(answers: pd.DataFrame, question: Question, options: Options) -> Section:
    trials = scored_choices(answers)
    contests = Contests.of(facing_one_way(trials, 1 - trials["value"]), 0.5, (0, 1))
    counts = pd.crosstab(contests.trials["pairing"], contests.trials["value"])
    counts = counts.reindex(columns=[1, 0.5, 0], fill_value=0).set_axis(list(PARTS), axis=1)
    methods = (*procedure(contests.trials, question, "answer", "pairing"), METHOD)
    section = Section(question.name, capital(question.label), methods=methods)
    section += _shares(contests, counts) + contests.rates.support + contests.ranking(question, choices=True)
    if len(counts) > MOST_SENTENCES:
        section += contests.summary(question)
    else:
        for pairing in counts.index:
            section += _told(contests, pairing, _tally(contests, pairing, answers, question), question)
    section += Section(tables=(_as_usually_tested(counts),), effects=contests.rates.effects(question))
    return (
        section
        + contests.bias.section("percentage points", 100)
        + contests.between_conditions(question, options)
    )


def _from_options(answers: pd.DataFrame) -> pd.DataFrame:
    """Exports of version 0.1.0 name the two systems only in `options`, joined by a semicolon."""
    if not filled(answers, "options").any():
        return answers
    offered = answers[filled(answers, "options")]
    chosen = offered.groupby("options")["response"].unique()
    systems = {str(text): _two_systems(str(text), responses) for text, responses in chosen.items()}
    # The order is by name, not by result, so that a pairing keeps its sign among other listeners.
    return offered.assign(
        tested_system=offered["options"].map({text: max(pair) for text, pair in systems.items()}),
        baseline_system=offered["options"].map({text: min(pair) for text, pair in systems.items()}),
    )


def _two_systems(options: str, responses: Collection[str]) -> tuple[str, str]:
    """A name may hold semicolons itself, so the right cut is one that leaves the names chosen."""
    for place, character in enumerate(options):
        pair = options[:place], options[place + 1 :]
        if character == ";" and set(responses) <= {*pair, ""}:
            return pair
    raise InputError(f"The options {options!r} are not two systems that include every response to them.")


def scored_choices(answers: pd.DataFrame) -> pd.DataFrame:
    """With `value` 1 where the tested system was chosen, 0 for the baseline and 0.5 for a tie."""
    trials = with_pairings(answers if filled(answers, PAIR[0]).any() else _from_options(answers))
    tested, baseline = (trials["response"] == trials[column] for column in PAIR)
    tie = trials["tie"] == 1 if "tie" in trials else pd.Series(False, trials.index)
    if (neither := ~(tested | baseline | tie)).any():
        row = trials[neither].iloc[0]
        raise InputError(
            f"The response {row['response']!r} is neither {row[PAIR[0]]} nor {row[PAIR[1]]}. "
            "If it means no preference, give it 1 in the column tie."
        )
    return trials.assign(value=tested.astype(float).mask(tie, 0.5))


def _shares(contests: Contests, counts: pd.DataFrame) -> Section:
    rows, shares = contests.rows, counts.div(counts.sum(axis=1), axis=0)
    table = pd.concat(
        [
            (rows[PAIR[0]] + " over " + rows[PAIR[1]]).rename("preference"),
            rows[["answers", "listeners"]],
            shares.set_axis(["share_first_named", "share_no_preference", "share_second_named"], axis=1),
            rows[TEST_COLUMNS],
        ],
        axis=1,
    )
    caption = (
        "The plain share of each answer. The estimate is the first-named system's share with ties split "
        "evenly; it, its interval and its test allow for the side and for all that was sampled."
    )
    drawn = shares if counts["tie"].any() else shares.drop(columns="tie")
    bars = drawn.rename(columns=PARTS).rename_axis(index="row").reset_index()
    bars = bars.melt("row", var_name="part", value_name="share")
    points = rows[["estimate", "lower", "upper"]].assign(row=table["preference"])
    tested = "The first-named system's share, with ties split evenly, and its 95% interval."
    table, family = table.reset_index(drop=True), "the pairings, each against a half"
    brief = table.drop(columns=["listeners", "se", "df", "statistic", "p"])
    return Section(
        figures=(
            Figure("answers", "Which system listeners chose in each pairing.", "shares", bars, opening=True),
            Figure(
                "shares", tested, "ranking", points, x_label="Share of answers", limits=(0, 1), baseline=0.5
            ),
        ),
        tables=(
            Table("choices", caption, brief, "concluding", family),
            Table(
                "shares",
                f"{caption} With the figures of each test.",
                table,
                "concluding",
                family,
                folded=True,
            ),
        ),
    )


def _as_usually_tested(counts: pd.DataFrame) -> Table:
    rows = []
    for pairing, wins, ties, losses in counts.reset_index().itertuples(index=False):
        row = {"pairing": pairing, "first_named": wins, "no_preference": ties, "second_named": losses}
        if wins + losses:
            test = binomtest(wins, wins + losses)
            lower, upper = test.proportion_ci()
            row |= {"share_without_ties": test.statistic, "share_without_ties_lower": lower}
            row |= {"share_without_ties_upper": upper, "p_binomial": test.pvalue}
        rows.append(row)
    caption = (
        "The counts, and for comparison with other papers the exact binomial test and interval without ties. "
        "That test takes all answers as independent, and so finds too much; no conclusion rests on it."
    )
    return Table("counts", caption, pd.DataFrame(rows), folded=True)


def _tally(contests: Contests, pairing: str, answers: pd.DataFrame, question: Question) -> Tally:
    """A pairing's answers as the export has them, under either order of its two names."""
    given, systems = Tally(answers).where(question=question.name), tuple(contests.rows.loc[pairing, PAIR])
    if filled(answers, PAIR[0]).any():
        return given.where(tested_system=systems, baseline_system=systems)
    return given.where(
        options=tuple(contests.trials.loc[contests.trials["pairing"] == pairing, "options"].unique())
    )


def _told(contests: Contests, pairing: str, given: Tally, question: Question) -> Section:
    """From the side of the system that won."""
    row = contests.row(pairing)
    turned = bool(row["estimate"] < 0.5)
    winner, loser = (row[role] for role in (reversed(PAIR) if turned else PAIR))
    claim = Finding(
        f"Listeners chose {named(winner)} over {named(loser)} in ", given.share("response", winner)
    )
    claim = Finding(claim, " of ", given.count("trial"))
    lead = ", "
    if present(given.rows, "tie") and given.rows["tie"].eq(1).any():
        claim = Finding(claim, f", {named(loser)} in ", given.share("response", loser))
        claim, lead = Finding(claim, " and neither in ", given.share("tie", 1)), "; with ties split, that is "
    if math.isnan(row["p_holm"]):
        return Section(findings=(Finding(claim, "; this could not be tested against an even split."),))
    return contests.verdict(pairing, question, Finding(claim, lead), "an even split", turned=turned)
