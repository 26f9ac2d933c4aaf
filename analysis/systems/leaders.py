"""Sentences on a ranking: who leads, who ties with the leader, and where plain means would disagree."""

import numpy as np
import pandas as pd

from ...stimuli.listing import a_few
from ..report.findings import Finding
from ..report.wording import counted
from .roles import named
from .standings import Standings, bounded

MOST_NAMED = 6


def rivals_of(standings: Standings, leader: str, contenders: list[str]) -> list[str]:
    """The contenders that are not shown to differ from the leader, best first."""
    outcomes = standings.outcomes.loc[leader]
    return [system for system in contenders if system != leader and not abs(outcomes[system]) > 0]


def lead_clause(standings: Standings, contenders: list[str], scope: str) -> str:
    """How the first of the contenders stands to the rest. `scope` limits that: "for these 2 speakers"."""
    leader = contenders[0]
    rivals = [named(system) for system in rivals_of(standings, leader, contenders)]
    if standings.outcomes.loc[leader, contenders].isna().all():
        return "though its lead could not be tested"
    if not rivals:
        clause = f"reliably ahead of {'all the others' if len(contenders) > 2 else named(contenders[1])}"
    elif len(rivals) == len(contenders) - 1 > 1:
        clause = "but not reliably ahead of any other"
    else:
        clause = f"but not reliably ahead of {a_few(rivals, MOST_NAMED)}"
    return f"{clause} {scope}".rstrip()


def lead_evidence(standings: Standings, contenders: list[str], measure: str, span: float = np.inf) -> Finding:
    """The test of the leader against the second, with a space before it; nothing if there is no test."""
    effect = standings.effect(contenders[0], contenders[1], measure)
    return Finding() if np.isnan(effect.p) else Finding(" ", bounded(effect.evidence(standings.unit), span))


def pairs_finding(standings: Standings, measure: str) -> Finding:
    tested = standings.outcomes.notna().to_numpy().sum() // 2
    differing = int((standings.outcomes > 0).to_numpy().sum())
    pairs = f"{counted(int(tested), 'pair')} of systems"
    if tested < len(standings.pairs):
        pairs += " that could be tested"
    count = f"{differing:,}" if differing else "none"
    if tested < 2:
        return Finding(f"{'One pair' if differing else 'No pair'} of systems differed reliably in {measure}.")
    return Finding(f"Of the {pairs}, {count} differed reliably in {measure}, with Holm's adjustment.")


def reordered(table: pd.DataFrame, *, lowest_first: bool = False) -> tuple[str, ...]:
    """A note if the ranks of a table of systems contradict the order of its plain means."""
    ranks, means = table["rank"].to_numpy(float), table["mean"].to_numpy(float).round(8)
    worse = means[:, None] > means if lowest_first else means[:, None] < means
    above, below = np.nonzero((ranks[:, None] < ranks) & worse)
    if not len(above):
        return ()
    systems = table["system"].to_numpy()
    swaps = [f"{systems[one]} above {systems[other]}" for one, other in zip(above, below, strict=True)]
    more = f", and reverses {counted(len(swaps) - 3, 'more pair')}" if len(swaps) > 3 else ""
    return (
        f"The model's order differs from that of the plain means: it ranks {a_few(swaps[:3])}{more}. A plain "
        "mean depends on which listeners and recordings a system happened to get; the model allows for that.",
    )
