"""A/B preference: which of two systems listeners chose."""

from dataclasses import replace

import pandas as pd

from ..inference.answers import trimmed
from ..report.wording import some
from ..results import ALPHA, Figure, Options, Question, Section, Table
from .chance import METHOD, Rates, between_conditions, rates_against

MOST_SENTENCES = 4


def analyse_preference(answers: pd.DataFrame, question: Question, options: Options) -> Section:
    pairings = {text: ";".join(sorted(text.split(";"))) for text in answers["options"].unique()}
    contests, reversed_names = {}, {}
    for pairing, rows in answers.groupby(answers["options"].map(pairings)):
        # The order is by name, not by result, so that a pairing keeps its sign among other listeners.
        second, _, first = str(pairing).partition(";")
        rows = rows.drop(columns=["system", "source"], errors="ignore")
        contests[f"{first} over {second}"] = trimmed(rows.assign(success=rows["response"].eq(first) * 1.0))
        reversed_names[f"{first} over {second}"] = f"{second} over {first}"
    rates = rates_against(0.5, contests)
    findings = _findings(rates, reversed_names)
    caption = "The share of answers that preferred the first-named system, with its 95% interval."
    points = rates.rows.assign(row=rates.rows["group"], panel="Share of answers")
    shares = rates.rows.rename(columns={"group": "preference"})
    section = rates.support + Section(
        findings=tuple(findings),
        figures=(Figure("shares", caption, "forest", points, baseline=0.5),),
        tables=(Table("shares", caption, shares, "concluding", "the pairings, each against an even split"),),
        effects=rates.effects(question),
        methods=(f"Each preference was {METHOD}.",),
    )
    for name, rows in contests.items():
        conditions = between_conditions(rows, f"the preference for {name}", question, options)
        told = len(contests) == 1 or any(effect.reliable for effect in conditions.effects)
        section += conditions if told else replace(conditions, findings=())
    return section


def _findings(rates: Rates, reversed_names: dict[str, str]) -> list[str]:
    """Each pairing is told from the side of the system that won it."""
    rows = rates.rows
    mirrored = 1 - rows[["estimate", "lower", "upper"]].rename(columns={"lower": "upper", "upper": "lower"})
    mirrored = rows.assign(**mirrored, group=rows["group"].map(reversed_names))
    won = replace(rates, rows=rows.where(rows["estimate"] >= 0.5, mirrored, axis="index"))
    if len(rows) > MOST_SENTENCES:
        winners = list(won.rows.loc[rows["p_holm"] < ALPHA, "group"])
        named = f": {some(winners)}" if winners else ""
        return [f"Listeners had a reliable preference in {len(winners)} of {len(rows)} pairings{named}."]
    return [
        f"Listeners chose {name} in {won.verdict(place, 'an even split')}."
        for place, name in enumerate(won.rows["group"])
    ]
