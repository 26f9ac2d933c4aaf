"""What signed ratings and choices between two systems share: each pairing's test, and one ranking."""

import math
from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ...stimuli.errors import InputError
from ...stimuli.listing import a_few
from ..inference.answers import trimmed
from ..inference.contrasts import TEST_COLUMNS
from ..report.findings import Evidence, Finding, percent
from ..report.wording import counted
from ..results import ALPHA, Effect, Options, Question, Section, Table
from ..systems.clustering import too_few
from ..systems.leaders import lead_clause, lead_evidence, pairs_finding
from ..systems.methods import topic
from ..systems.paired import paired_standings
from ..systems.roles import ORIGINAL, named
from ..systems.standings import LETTERS, Standings
from .chance import Rates, between_conditions, rates_against
from .pairings import PAIR, SideBias, listed_pairings

MOST_SENTENCES = 4
"""With more pairings, one sentence sums them up."""


@dataclass(frozen=True)
class Contests:
    trials: pd.DataFrame
    """From `with_pairings`, with a `value` that faces the tested system."""
    bias: SideBias
    rows: pd.DataFrame
    """By pairing: its systems, its size, its plain `mean`, and the test of its `estimate` against `even`."""
    rates: Rates
    """The same tests, against the value at which neither system is ahead."""

    @classmethod
    def of(cls, trials: pd.DataFrame, even: float, limits: tuple[float, float]) -> "Contests":
        if trials.empty:
            raise InputError(f"No answer names its two systems, in the columns {PAIR[0]} and {PAIR[1]}.")
        bias = SideBias.of(trials)
        neutral = trials.assign(success=bias.removed_from(trials))
        rates = rates_against(even, {str(name): rows for name, rows in neutral.groupby("pairing")}, limits)
        rows = listed_pairings(trials).assign(mean=trials.groupby("pairing")["value"].mean())
        return cls(trials, bias, rows.join(rates.rows.set_index("group")[TEST_COLUMNS]), rates)

    @property
    def even(self) -> float:
        return self.rates.chance

    def row(self, pairing: str) -> dict[Hashable, Any]:
        return self.rows.to_dict("index")[pairing]

    def effect(self, pairing: str, question: Question) -> Effect:
        """The tested system's distance from even."""
        return self.rates.effect(list(self.rows.index).index(pairing), question.name)

    def evidence(self, pairing: str, question: Question, unit: str, *, turned: bool = False) -> Evidence:
        """The estimate and its test, from the tested system's side or, if `turned`, from the baseline's."""
        evidence = self.effect(pairing, question).evidence(unit)
        sign = -1 if turned else 1
        lower, upper = sorted(self.even + sign * end for end in (evidence.lower, evidence.upper))
        return replace(
            evidence,
            label="estimated",
            estimate=self.even + sign * evidence.estimate,
            lower=float(np.clip(lower, *self.rates.limits)),
            upper=float(np.clip(upper, *self.rates.limits)),
        )

    def scope(self, pairing: str) -> str:
        """Such as " for these 2 speakers", or nothing."""
        return f" {self.rates.only_these[list(self.rows.index).index(pairing)]}".rstrip()

    def verdict(
        self, pairing: str, question: Question, claim: Finding, even: str, *, turned: bool = False
    ) -> Section:
        """A sentence on a share, continued by how it stands to `even`."""
        evidence = self.evidence(pairing, question, "%", turned=turned)
        reliable = evidence.p < ALPHA
        side = "above" if evidence.estimate > self.even else "below"
        verdict = f"reliably {side}" if reliable else "not reliably different from"
        verdict += f" {even}{self.scope(pairing)}"
        finding = Finding(claim, verdict, " ", evidence, ".")
        if not reliable and not math.isnan(evidence.lower):
            verdict += f"; it could be anything from {percent(evidence.lower)} to {percent(evidence.upper)}"
        return Section(findings=(finding,), headlines=(Finding(claim, verdict, "."),))

    def summary(self, question: Question) -> Section:
        """Many pairings in one sentence."""
        decided = self.rows[self.rows["p_holm"] < ALPHA].sort_values("p")
        wins = [
            f"{named(tested)} over {named(other)}"
            if ahead > self.even
            else f"{named(other)} over {named(tested)}"
            for tested, other, ahead in decided[[*PAIR, "estimate"]].to_numpy()
        ]
        which = f": {a_few(wins)}" if wins else ""
        share = f"{len(wins):,} of {counted(len(self.rows), 'pairing')}"
        if scope := max(self.rates.only_these):
            share += f", {scope}"
        finding = Finding(f"In {topic(question)}, listeners had a reliable preference in {share}{which}.")
        return Section(findings=(finding,), headlines=(finding,))

    def between_conditions(self, question: Question, options: Options) -> Section:
        """Speaker sets and further terms, within each pairing. Of several, only what is reliable is told."""
        section = Section()
        for (tested, baseline), rows in self.trials.groupby(PAIR):
            answers = trimmed(rows.assign(success=rows["value"]))
            name = f"{tested} over {baseline}"
            compared = between_conditions(answers, f"the preference for {name}", question, options, name)
            if len(self.rows) > 1 and not any(effect.reliable for effect in compared.effects):
                compared = replace(compared, findings=(), headlines=())
            section += compared
        return section

    def ranking(self, question: Question, *, choices: bool) -> Section:
        """The table of systems. With only two, the pairing's own test gives their letters."""
        standings = paired_standings(self.trials, choices=choices)
        if standings is None:
            note = "No chain of pairings links all the systems, so they cannot be put in one ranking."
            return Section(notes=(note,))
        if len(self.rows) == 1:
            standings = replace(standings, pairs=standings.pairs.assign(p_holm=self.rows["p_holm"].iloc[0]))
        model = "Bradley and Terry's model" if choices else "Scheffé's paired-comparison model"
        caption = (
            f"One ranking across the pairings, from {model}. Estimates are in {standings.unit}, and average "
            f"zero. {LETTERS}"
        )
        table = self._sizes().merge(standings.places).sort_values("rank", ignore_index=True)
        if not choices and self.rows[PAIR[1]].nunique() == 1:
            baseline = self.rows[PAIR[1]].iloc[0]
            against = self.rows.set_index(PAIR[0])
            for place, column in enumerate(("mean", "lower", "upper"), start=3):
                table.insert(place, column, table["system"].map(against[column]))
            table.loc[table["system"] == baseline, "mean"] = self.even
            caption = f"Each system's plain mean against {named(baseline)}, with its 95% interval. {caption}"
        section = Section(
            tables=(Table("systems", caption, table, "concluding", folded=len(self.rows) == 1),)
        )
        if len(self.rows) == 1:
            return section
        method = (
            f"One ranking was estimated from all pairings by {model}, with a term for the side. Its errors "
            "were clustered by listener, speaker and sentence, and all pairs tested with Holm's adjustment."
        )
        section += Section(notes=self._disagreements(standings), methods=(method,))
        return section + standings.section() + self._leader(standings, question)

    def _disagreements(self, standings: Standings) -> tuple[str, ...]:
        tested = self.rows.dropna(subset="p_holm")
        differing = [
            str(pairing)
            for pairing, (one, other, p) in tested[[*PAIR, "p_holm"]].iterrows()
            if (p < ALPHA) != (abs(standings.outcomes[other][one]) == 1)
        ]
        if not differing:
            return ()
        return (
            f"For {a_few(differing)}, the letters and the pairing's own test disagree. The letters draw on "
            "all pairings and allow for comparing every pair; the pairing's test uses its own trials alone.",
        )

    def _sizes(self) -> pd.DataFrame:
        both = self.trials.melt("listener", PAIR, var_name="role", value_name="system")
        sizes = both.groupby("system").agg(trials=("listener", "size"), listeners=("listener", "nunique"))
        return sizes.reset_index()

    def _leader(self, standings: Standings, question: Question) -> Section:
        contenders = [system for system in standings.estimates.index if system != ORIGINAL]
        field = counted(len(contenders), "synthetic system" if ORIGINAL in standings.estimates else "system")
        claim = (
            f"Across all pairings, {contenders[0]} ranked first of the {field} in {topic(question)}, "
            f"{lead_clause(standings, contenders, too_few(self.trials))}"
        )
        finding = Finding(claim, lead_evidence(standings, contenders, question.name), ".")
        return Section(
            findings=(finding, pairs_finding(standings, topic(question))), headlines=(Finding(claim, "."),)
        )
