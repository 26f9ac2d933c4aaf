"""Standings from paired comparisons: one score for each system, whichever others it was compared with."""

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import connected_components
from scipy.special import expit

from .clustering import clustered_errors, sampled_units
from .standings import Standings, pairs_of, t_tests

MOST_STEPS = 50


def paired_standings(trials: pd.DataFrame, *, choices: bool) -> Standings | None:
    """Scores that average zero, or None if some systems are not linked to the rest by any chain of pairings.

    `trials` has `tested_system`, `baseline_system`, `side` and `value`. Signed ratings get Scheffé's model,
    in which a rating is the difference between two scores. `choices`, whose value is 1, 0.5 for a tie or 0,
    get Bradley and Terry's, in which the log odds are. Both have a term for the side.
    """
    systems = pd.Index(sorted({*trials["tested_system"].unique(), *trials["baseline_system"].unique()}))
    identity = np.eye(len(systems))
    signs = identity[systems.get_indexer(trials["tested_system"])]
    signs -= identity[systems.get_indexer(trials["baseline_system"])]
    if connected_components(signs.T @ signs != 0)[0] > 1:
        return None
    # The first system's score is fixed at zero, since only differences are known.
    columns = signs[:, 1:]
    if trials.groupby("pairing")["side"].nunique().max() > 1:
        columns = np.column_stack([columns, trials["side"]])
    values = trials["value"].to_numpy(float)
    if choices:
        # One added tie for each pairing keeps finite the score of a system that won every time.
        tie_weights = 1 / trials.groupby("pairing")["value"].transform("size").to_numpy()
        coefficients, expected = _logistic(columns, (values + tie_weights / 2) / (1 + tie_weights))
        weights = expected * (1 - expected)
    else:
        coefficients = np.linalg.lstsq(columns, values)[0]
        expected, weights = columns @ coefficients, np.ones(len(values))
    influence = columns @ np.linalg.inv(columns.T @ (columns * weights[:, None]))

    to_scores = np.zeros((len(systems), columns.shape[1]))
    to_scores[1:, : len(systems) - 1] = identity[1:, 1:]
    scores = to_scores @ coefficients
    estimates = pd.Series(scores - scores.mean(), systems).sort_values(ascending=False, kind="stable")
    labels, differences = pairs_of(estimates.index)
    contrasts = differences @ to_scores[systems.get_indexer(estimates.index)]
    errors = clustered_errors(influence, values - expected, contrasts, trials, sampled_units(trials))
    pairs = t_tests(labels.assign(estimate=contrasts @ coefficients).join(errors))
    return Standings(estimates, pairs, "logits" if choices else "points")


def _logistic(columns: np.ndarray, shares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A logistic regression's coefficients and expected shares, by Newton's method."""
    coefficients = np.zeros(columns.shape[1])
    for _ in range(MOST_STEPS):
        expected = expit(columns @ coefficients)
        information = columns.T @ (columns * (expected * (1 - expected))[:, None])
        step = np.linalg.solve(information, columns.T @ (shares - expected))
        coefficients += step
        if np.abs(step).max() < 1e-10:
            break
    return coefficients, expit(columns @ coefficients)
