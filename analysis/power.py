"""How many listeners and speakers a study needs, by simulating it and applying the report's own test."""

import math
from collections.abc import Sequence
from itertools import product
from time import monotonic

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy.special import betaincinv

from ..stimuli.errors import InputError
from ..stimuli.progress import Progress, silent
from .results import ALPHA
from .scenario import Scenario
from .systems.planned import PlannedTest

Proposal = Scenario | PlannedTest
"""A study of speaker sets or of the gain from cloning, or one of the standard tests."""
MOST_RATINGS = 200_000
ROUND = 5
"""Studies of every size that are simulated before the clock is read. They share one allocation of trials."""


def simulate_power(
    scenario: Proposal,
    *,
    listeners: Sequence[int],
    speakers: Sequence[int],
    excluded: float = 0.0,
    studies: int = 200,
    seconds: float = math.inf,
    seed: int = 1,
    progress: Progress = silent,
) -> pd.DataFrame:
    """The share of simulated studies that find the effect, by speakers per set and recruited listeners.

    Fewer than `studies` are run if they would take over `seconds`; the column `studies` tells how many.
    A study whose model gives no estimate counts under `failed`, and as one that did not find the effect.
    """
    table = pd.DataFrame(
        product(sorted(set(speakers)), sorted(set(listeners))), columns=["speakers", "recruited"]
    )
    table["retained"] = (table["recruited"] * (1 - excluded)).round().astype(int)
    _check(scenario, table)
    p = _in_rounds(scenario, table, studies, seconds, seed, progress)
    found, done = (p < ALPHA).sum(axis=1), p.shape[1]
    lower, upper = binomial_interval(found, done)
    ceilings = {count: scenario.with_speakers(count).ceiling() for count in set(speakers)}
    return table.assign(
        power=found / done,
        lower=lower,
        upper=upper,
        ceiling=table["speakers"].map(ceilings),
        studies=done,
        failed=np.isnan(p).sum(axis=1),
    )


def binomial_interval(successes: np.ndarray, trials: int) -> tuple[np.ndarray, np.ndarray]:
    """Clopper and Pearson's exact 95% interval."""
    lower = betaincinv(successes, trials - successes + 1, ALPHA / 2)
    upper = betaincinv(successes + 1, trials - successes, 1 - ALPHA / 2)
    return np.where(successes == 0, 0, lower), np.where(successes == trials, 1, upper)


def _check(scenario: Proposal, sizes: pd.DataFrame) -> None:
    problems = scenario.with_speakers(int(sizes["speakers"].min())).problems()
    if sizes["retained"].min() < 2:
        problems.append(
            f"Recruiting {sizes['recruited'].min()} leaves fewer than 2 listeners after exclusions."
        )
    largest = scenario.with_speakers(int(sizes["speakers"].max()))
    if max(largest.layout.size, int(sizes["retained"].max()) * largest.answers_each()) > MOST_RATINGS:
        problems.append(
            f"A simulated study may have {MOST_RATINGS:,} pairs or ratings. Ask for a smaller one."
        )
    if problems:
        raise InputError(*problems)


def _in_rounds(
    scenario: Proposal, table: pd.DataFrame, studies: int, seconds: float, seed: int, progress: Progress
) -> np.ndarray:
    """Sizes × studies: the p-value that each study's report would conclude from."""
    # The largest go first, so that no core waits for one at the end of a round.
    sizes = list(zip(table["speakers"], table["retained"], strict=True))[::-1]
    results: list[list[float]] = [[] for _ in sizes]
    done, expected, started = 0, studies, monotonic()
    progress(0, expected * len(sizes))
    with Parallel(n_jobs=-1, batch_size=1, return_as="generator") as pool:
        while (count := min(ROUND, studies - done)) and done + count <= expected:
            jobs = (
                delayed(scenario.with_speakers(speakers).p_values)(
                    kept, count, np.random.default_rng([seed, speakers, kept, done])
                )
                for speakers, kept in sizes
            )
            for place, batch in enumerate(pool(jobs)):
                results[place] += batch
                progress(sum(map(len, results)), expected * len(sizes))
            done += count
            expected = int(min(studies, done * seconds / (monotonic() - started)))
    progress(done * len(sizes), done * len(sizes))
    return np.array(results[::-1])
