"""Trials that set two systems against each other: which two they were, and which came first."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..inference.answers import filled, trimmed
from ..report.findings import Evidence, Finding
from ..results import ALPHA, Section, Table
from ..systems.clustering import clustered_errors, sampled_units
from ..systems.standings import t_tests

PAIR = ["tested_system", "baseline_system"]


def with_pairings(answers: pd.DataFrame) -> pd.DataFrame:
    """The trials that name two systems, with the name of their `pairing` and the tested system's `side`.

    The side is 1 where it came first, −1 where it came second, and 0 where that was not recorded.
    """
    trials = answers[filled(answers, PAIR[0]) & filled(answers, PAIR[1])]
    trials = trimmed(trials.drop(columns=["system", "source"], errors="ignore"))
    trials = trials.reindex(columns=list(dict.fromkeys([*trials, *PAIR, "first_system"])))
    tested, baseline, first = (trials[name].astype("str") for name in (*PAIR, "first_system"))
    return trials.assign(
        pairing=tested + " against " + baseline,
        side=(first == tested).astype(float) - (first == baseline).astype(float),
    ).reset_index(drop=True)


def facing_one_way(trials: pd.DataFrame, opposite: "pd.Series[float]") -> pd.DataFrame:
    """Where two systems met in both roles, turn the later pairing round. Its value becomes `opposite`."""
    pairs = set(trials[PAIR].drop_duplicates().itertuples(index=False, name=None))
    turned = [f"{one} against {other}" for one, other in pairs if (other, one) in pairs and one > other]
    rows = trials["pairing"].isin(turned)
    tested, baseline = (
        trials[PAIR[0]].mask(rows, trials[PAIR[1]]),
        trials[PAIR[1]].mask(rows, trials[PAIR[0]]),
    )
    value = trials["value"].mask(rows, opposite)
    return with_pairings(trials.assign(tested_system=tested, baseline_system=baseline, value=value))


def listed_pairings(trials: pd.DataFrame) -> pd.DataFrame:
    """One row for each pairing, by name, with its two systems and its numbers of trials and listeners."""
    return trials.groupby("pairing").agg(
        tested_system=(PAIR[0], "first"),
        baseline_system=(PAIR[1], "first"),
        answers=("listener", "size"),
        listeners=("listener", "nunique"),
    )


@dataclass(frozen=True)
class SideBias:
    """What a system gains by coming first, in the units of `value`; it loses as much by coming second."""

    test: pd.DataFrame
    """One row of `t_tests`, or none if the side cannot be told from the systems."""
    recorded: bool

    @classmethod
    def of(cls, trials: pd.DataFrame, within: Sequence[Hashable] = ("pairing",)) -> "SideBias":
        """The slope of `value` on `side` among trials that agree in the columns `within`."""
        known = trials[trials["side"] != 0]
        alike = known.groupby(list(within))
        side = (known["side"] - alike["side"].transform("mean")).to_numpy()
        value = (known["value"] - alike["value"].transform("mean")).to_numpy()
        if not side.any():
            return cls(pd.DataFrame(), recorded=len(known) > 0)
        influence = side / (side @ side)
        estimate = influence @ value
        # Sides are dealt afresh for each trial, so a speaker or a sentence is on no side more than another.
        units = sampled_units(known.drop(columns=["speaker", "item"], errors="ignore"))
        errors = clustered_errors(influence[:, None], value - estimate * side, np.eye(1), known, units)
        test = t_tests(errors.assign(estimate=estimate)[["estimate", "se", "df"]])
        return cls(test.drop(columns="p_holm"), recorded=True)

    def removed_from(self, trials: pd.DataFrame) -> "pd.Series[float]":
        """The values as they would be on a neutral side. A pairing in which all agree shows no bias."""
        if self.test.empty:
            return trials["value"]
        varies = trials.groupby("pairing")["value"].transform("nunique") > 1
        bias = float(self.test["estimate"].iloc[0])
        return (trials["value"] - bias * trials["side"].where(varies, 0)).astype(float)

    def section(self, unit: str, factor: float = 1) -> Section:
        """`factor` turns values into the `unit`."""
        if not self.recorded:
            return Section(notes=("Which sound came first is not recorded, so side bias is unknown.",))
        if self.test.empty:
            note = (
                "The same system always came first, so a liking for the first or the second sound cannot be "
                "told from a difference between the systems."
            )
            return Section(findings=(Finding(note),))
        test = self.test.copy()
        test[["estimate", "se", "lower", "upper"]] *= factor
        row = test.iloc[0]
        figures = row["estimate"], row["lower"], row["upper"], row["p"]
        evidence = Evidence(*figures, "gain from coming first:", unit, 2 if factor == 1 else 1)
        if pd.isna(row["p"]):
            claim = "Side bias could not be tested"
        elif row["p"] < ALPHA:
            claim = f"Listeners favoured the sound that came {'first' if row['estimate'] > 0 else 'second'}"
        else:
            claim = "Listeners did not reliably favour the sound that came first, or second"
        caption = f"Side bias: what a sound gains by coming first rather than on a neutral side, in {unit}."
        return Section(
            findings=(Finding(claim, " ", evidence, "."),),
            tables=(Table("side_bias", caption, test, "concluding", folded=True),),
            methods=(
                "Side bias was estimated within pairings, with errors clustered by listener and stimulus.",
            ),
        )
