"""ABX discrimination: how often listeners matched X to the right sound, and the d′ that this implies."""

import math
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import bdtr, ndtr

from ...stimuli.errors import InputError
from ...stimuli.listing import a_few
from ..inference.answers import filled
from ..report.findings import Finding, Tally, percent
from ..report.wording import capital, counted, number
from ..results import ALPHA, Figure, Options, Question, Section, Table
from ..systems.methods import procedure, topic
from ..systems.roles import named
from .chance import between_conditions
from .contests import MOST_SENTENCES, Contests
from .d_prime import abx_d_prime, yes_no
from .pairings import PAIR, SideBias, with_pairings

METHOD = (
    "Each share correct was tested against a half in a linear mixed model of the single answers with the "
    "design's random effects (REML, Satterthwaite's degrees of freedom), with Holm's adjustment. d′ follows "
    "the independent-observations model for ABX (Macmillan and Creelman, 2005)."
)


def analyse_abx(answers: pd.DataFrame, question: Question, options: Options) -> Section:
    if not filled(answers, "correct").all():
        raise InputError("Every ABX answer needs 1 or 0 in the column correct.")
    trials = with_conditions(answers)
    # A side bias lowers the share correct on either side, so there is nothing to take out of it.
    contests = Contests.of(trials.assign(value=trials["correct"].astype(float), side=0), 0.5, (0, 1))
    table = _table(contests, trials)
    methods = (
        *procedure(trials.assign(condition=trials["pairing"]), question, "answer", "condition"),
        METHOD,
    )
    section = Section(
        question.name, capital(question.label), methods=methods, effects=contests.rates.effects(question)
    )
    section += _shown(table) + Section(tables=(_by_listener(trials),)) + contests.rates.support
    if len(table) > MOST_SENTENCES:
        section += _summary(table, question, max(contests.rates.only_these))
    else:
        for pairing in table.index:
            section += _told(contests, pairing, table.loc[pairing, "d_prime"], answers, question)
    section += _side_bias(trials).section("percentage points", 100)
    compared = trials.assign(success=trials["correct"])
    if trials[PAIR[1]].nunique() == 1:
        compared["system"] = trials[PAIR[0]]
    return section + replace(
        between_conditions(compared, "the share correct", question, options), headlines=()
    )


def with_conditions(answers: pd.DataFrame) -> pd.DataFrame:
    """Pairings where the table names both sounds' systems. Otherwise each `system` is a condition."""
    if filled(answers, PAIR[0]).all():
        return with_pairings(answers)
    name = answers["system"].astype("str").fillna("unnamed") if "system" in answers else "all trials"
    trials = answers.drop(columns=["system", "source"], errors="ignore")
    return trials.assign(pairing=name, tested_system=name, baseline_system="", side=0)


def _knows_choices(trials: pd.DataFrame) -> bool:
    """Whether `expected` and `response` name the systems of X and of the sound chosen."""
    return bool(trials["side"].ne(0).all()) and all(
        name in trials and (trials[name].eq(trials[PAIR[0]]) | trials[name].eq(trials[PAIR[1]])).all()
        for name in ("expected", "response")
    )


def _side_bias(trials: pd.DataFrame) -> SideBias:
    if not _knows_choices(trials):
        return SideBias(pd.DataFrame(), recorded=False)
    chose_tested = (trials["response"] == trials[PAIR[0]]).astype(float)
    return SideBias.of(trials.assign(value=chose_tested), within=("pairing", "expected"))


def _leanings(trials: pd.DataFrame) -> "pd.Series[float]":
    """By pairing: how far the share that chose the first sound exceeds a half, were X first half the time."""
    if not _knows_choices(trials):
        return pd.Series(0.0, trials["pairing"].unique())
    chose_first, x_first = (trials[name] == trials["first_system"] for name in ("response", "expected"))
    shares = chose_first.groupby([trials["pairing"], x_first]).mean().unstack()
    return (shares.reindex(columns=[False, True]).mean(axis=1, skipna=False) - 0.5).fillna(0)


def _d_prime(share: float, leaning: float, nearest: float = 0) -> float:
    """From the share that an unbiased listener would get. Rates keep `nearest` away from 0 and 1."""
    hits, false_alarms = np.clip([share + leaning, 1 - share + leaning], nearest, 1 - nearest)
    return abx_d_prime(float(ndtr(yes_no(hits, false_alarms).d_prime / 2)))


def _table(contests: Contests, trials: pd.DataFrame) -> pd.DataFrame:
    rows = contests.rows.sort_values("mean", ascending=False, kind="stable")
    leanings, right = _leanings(trials), trials.groupby("pairing")["correct"].sum().astype(int)
    table = pd.DataFrame(
        {"system": rows[PAIR[0]] if rows[PAIR[1]].nunique() == 1 else rows.index}, rows.index
    )
    table = table.assign(
        trials=rows["answers"], listeners=rows["listeners"], correct=right, share=rows["mean"]
    )
    table = table.join(rows[["estimate", "lower", "upper", "p", "p_holm"]])
    table["d_prime"] = [
        _d_prime(rows["estimate"][name], leanings[name], 1 / (rows["answers"][name] + 2))
        for name in rows.index
    ]
    for end in ("lower", "upper"):
        table[f"d_prime_{end}"] = [_d_prime(rows[end][name], leanings[name]) for name in rows.index]
    return table.assign(p_binomial=_binomial_p(table["correct"], table["trials"]))


def _binomial_p(correct: "pd.Series[int]", trials: "pd.Series[int]") -> np.ndarray:
    """Exact and two-sided, against a half."""
    return np.asarray(np.minimum(2 * bdtr(np.minimum(correct, trials - correct), trials, 0.5), 1))


def _shown(table: pd.DataFrame) -> Section:
    caption = (
        "The share of correct answers, against the 50% of guessing. The estimate, its interval and its test "
        "allow for all that was sampled; the binomial p takes all answers as independent, and no conclusion "
        "rests on it. d′ is that of the independent-observations model, and zero at or below chance."
    )
    figure = Figure(
        "correct",
        "The share of correct answers with its 95% interval. The dashed line is guessing.",
        "ranking",
        table[["estimate", "lower", "upper"]].assign(row=table.index),
        x_label="Share correct",
        limits=(0, 1),
        baseline=0.5,
        opening=True,
    )
    rows = table.reset_index(drop=True)
    return Section(
        figures=(figure,),
        tables=(Table("systems", caption, rows, "concluding", "the conditions, each against chance"),),
    )


def _by_listener(trials: pd.DataFrame) -> Table:
    answers = trials.astype({"correct": int}).groupby([trials["pairing"].rename("condition"), "listener"])
    rows = answers.agg(trials=("correct", "size"), correct=("correct", "sum"), share=("correct", "mean"))
    rows = rows.reset_index()
    caption = "Each listener's share correct, with the exact two-sided binomial p, not adjusted."
    return Table(
        "by_listener",
        caption,
        rows.assign(p_binomial=_binomial_p(rows["correct"], rows["trials"])),
        folded=True,
    )


def _summary(table: pd.DataFrame, question: Question, scope: str) -> Section:
    heard = (table["p_holm"] < ALPHA) & (table["estimate"] > 0.5)
    claim = (
        f"In {topic(question)}, listeners did reliably better than guessing in {heard.sum()} of "
        f"{counted(len(table), 'condition')}"
    )
    if scope:
        claim += f", {scope}"
    if heard.any():
        claim += f": {a_few([f'{name} (d′ {number(d)})' for name, d in table.loc[heard, 'd_prime'].items()])}"
    most = table.loc[~heard, "upper"].max()
    if pd.notna(most):
        where = "elsewhere" if heard.any() else "at best"
        claim += f"; {where} the share correct could still be up to {percent(most)}"
    claim += "."
    return Section(findings=(Finding(claim),), headlines=(Finding(claim),))


def _told(
    contests: Contests, pairing: str, d_prime: float, answers: pd.DataFrame, question: Question
) -> Section:
    row, given = contests.row(pairing), Tally(answers).where(question=question.name)
    tested, baseline = row["tested_system"], row["baseline_system"]
    if baseline:
        given = given.where(tested_system=tested, baseline_system=baseline)
        claim = f"For {named(tested)} against {named(baseline)}, listeners were right in "
    else:
        given = given.where(system=tested) if "system" in answers else given
        claim = (
            f"For {tested}, listeners were right in " if "system" in answers else "Listeners were right in "
        )
    told = Finding(
        claim, given.share("correct", 1), " of ", given.count("trial"), f" (d′ {number(d_prime)}), "
    )
    if math.isnan(row["p_holm"]):
        return Section(findings=(Finding(told, "which could not be tested against guessing."),))
    return contests.verdict(pairing, question, told, "chance")
