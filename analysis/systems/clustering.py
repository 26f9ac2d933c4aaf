"""Standard errors that let answers depend on each other in any way if they share a listener or a speaker.

A paired comparison carries one system's random effects with a plus and the other's with a minus, which no
formula of our mixed models expresses. Multiway clustering (Cameron, Gelbach and Miller 2011) needs none.
"""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import sparse

from ...stimuli.listing import listed
from ..inference.answers import filled
from ..inference.intervals import FEWEST_CLUSTERS
from ..inference.random_effects import Groupings
from ..report.wording import counted

BATCH = 200
"""Contrasts that are handled at once, which bounds the memory."""


def sampled_units(rows: pd.DataFrame) -> list[str]:
    """The columns to cluster by: listeners, and speakers, sentences and stimuli if there are enough.

    One that lies within another, as a stimulus does within its speaker, would add nothing.
    """
    by = Groupings(rows)
    units = ["listener"]
    for unit in ("speaker", "item", "stimulus"):
        enough = filled(rows, unit).all() and rows[unit].nunique() >= FEWEST_CLUSTERS
        if enough and not any(by.determine((unit,), (coarser,)) for coarser in units):
            units.append(unit)
    return units


def too_few(rows: pd.DataFrame) -> str:
    """The words that limit a clustered test to what was heard, such as "for these 4 speakers"; or none."""
    few = [
        counted(count, noun)
        for unit, noun in (("speaker", "speaker"), ("item", "sentence"))
        if filled(rows, unit).all() and 1 < (count := rows[unit].nunique()) < FEWEST_CLUSTERS
    ]
    return f"for these {listed(few)}" if few else ""


def clustered_errors(
    influence: np.ndarray,
    residuals: np.ndarray,
    contrasts: np.ndarray,
    rows: pd.DataFrame,
    units: Sequence[str],
) -> pd.DataFrame:
    """The `se` and `df` of each contrast of some coefficients.

    `influence` is answers × coefficients: how far a residual of 1 moves each coefficient. `contrasts` is
    contrasts × coefficients. `units` are the columns of `rows` that were sampled.
    """
    by = Groupings(rows)
    overlaps = [chosen for size in range(len(units)) for chosen in combinations(units, size + 1)]
    members = {chosen: _members(by.codes(*chosen)) for chosen in overlaps}
    answers, coefficients = influence.shape
    residuals = residuals * np.sqrt((answers - 1) / max(answers - coefficients, 1))
    with np.errstate(divide="ignore", invalid="ignore"):
        batches = [
            _errors(influence @ contrasts[start : start + BATCH].T, residuals, members)
            for start in range(0, len(contrasts), BATCH)
        ]
    return pd.concat(batches, ignore_index=True)


def _members(codes: np.ndarray) -> sparse.csr_array:
    """Clusters × answers, with 1 where an answer belongs to a cluster."""
    return sparse.csr_array((np.ones(len(codes)), (codes, np.arange(len(codes)))))


def _errors(
    weights: np.ndarray, residuals: np.ndarray, members: dict[tuple[str, ...], sparse.csr_array]
) -> pd.DataFrame:
    errors, squares = weights * residuals[:, None], weights**2
    linked_variance, linked_share = np.zeros((2, weights.shape[1]))
    one_way, one_way_df = [], []
    for units, clusters in members.items():
        variance = ((clusters @ errors) ** 2).sum(axis=0)
        # Clusters that weigh unequally count as fewer.
        count = squares.sum(axis=0) ** 2 / ((clusters @ squares) ** 2).sum(axis=0)
        # Answers that share two units were counted under both, and are taken out once.
        sign = 1 if len(units) % 2 else -1
        linked_variance += sign * variance
        linked_share += sign / count
        if len(units) == 1:
            df = np.where(count > 1.001, count - 1, np.nan)
            one_way.append(variance * count / df)
            one_way_df.append(df)
    # Residuals lose the share of their covariance that the estimate absorbs. With the division, a balanced
    # design gets the variance that the analysis of variance would give it.
    total = np.maximum(linked_variance / (1 - linked_share), np.max(one_way, axis=0))
    satterthwaite = total**2 / (np.square(one_way) / one_way_df).sum(axis=0)
    df = np.clip(satterthwaite, np.min(one_way_df, axis=0), np.max(one_way_df, axis=0))
    return pd.DataFrame({"se": np.where(total > 1e-20, np.sqrt(total), np.nan), "df": df})
