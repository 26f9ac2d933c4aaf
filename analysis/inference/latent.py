"""From an ordinal model's latent scale to the scale that listeners used, averaged over all random effects."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.polynomial.hermite_e import hermegauss
from scipy import sparse
from scipy.special import expit, ndtr

from ..models import Fit

NODES, WEIGHTS = hermegauss(41)
"""Gauss–Hermite quadrature over a standard normal."""
STEP = 1e-3
"""In logits, for a slope by differences."""
HALVINGS = 30


class Moments(NamedTuple):
    mean: np.ndarray
    slope: np.ndarray
    """Scale points for each unit of the latent scale."""
    variance: np.ndarray


def random_loadings(fit: Fit) -> sparse.csr_array:
    """Answers × independent standard normal effects: how far each effect moves each answer."""
    parts = [sparse.csr_array((fit.rows, 1))]
    for grouping, term in zip(fit.design.groupings, fit.random, strict=True):
        variances, directions = np.linalg.eigh(np.outer(term.sd, term.sd) * term.correlation)
        for loading in (directions * np.sqrt(variances.clip(0))).T @ grouping.columns:
            entries = (loading, grouping.codes, np.arange(fit.rows + 1))
            parts.append(sparse.csr_array(entries, shape=(fit.rows, grouping.size)))
    return sparse.csr_array(sparse.hstack(parts, format="csr"))


def row_squares(matrix: sparse.csr_array) -> np.ndarray:
    return np.asarray(matrix.power(2).sum(axis=1))


def fitted_latent(fit: Fit) -> np.ndarray:
    """Each answer's place on the latent scale, from the fixed effects alone."""
    coefficients = fit.parameters.coefficients
    values = np.array([coefficients.get(name, 0.0) for name in fit.design.coding.names])
    return np.asarray(values @ fit.design.cell_columns)[fit.design.cell]


class LatentScale:
    """`latent` is a condition's place in logits, and `variance` that of all the random effects around it."""

    def __init__(self, fit: Fit, rows: pd.DataFrame) -> None:
        self.thresholds = np.array(fit.parameters.thresholds)
        self.values = np.sort(rows["value"].unique())
        self._cdf = ndtr if fit.link == "probit" else expit

    def shares(self, latent: np.ndarray, variance: np.ndarray) -> np.ndarray:
        """Conditions × the scale's points that were used: the share of answers expected at each."""
        spread = latent[:, None] + np.sqrt(variance)[:, None] * NODES
        below = self._cdf(self.thresholds[:, None] - spread[:, None, :]) @ (WEIGHTS / WEIGHTS.sum())
        return np.asarray(np.diff(below, prepend=0, append=1))

    def mean(self, latent: np.ndarray, variance: np.ndarray) -> np.ndarray:
        return np.asarray(self.shares(latent, variance) @ self.values)

    def moments(self, latent: np.ndarray, variance: np.ndarray) -> Moments:
        shares = self.shares(latent, variance)
        mean = shares @ self.values
        slope = (self.mean(latent + STEP, variance) - self.mean(latent - STEP, variance)) / (2 * STEP)
        return Moments(mean, slope, shares @ self.values**2 - mean**2)

    def latent_of(self, mean: np.ndarray, answers: np.ndarray, variance: np.ndarray) -> np.ndarray:
        """Where each mean of that many answers lies.

        A mean at an end of the scale has no finite place, so half an answer is moved one point inwards.
        """
        lowest = self.values[0] + (self.values[1] - self.values[0]) / 2 / answers
        highest = self.values[-1] - (self.values[-1] - self.values[-2]) / 2 / answers
        target = mean.clip(lowest, highest)
        reach = 20 + 6 * np.sqrt(variance)
        low, high = self.thresholds[0] - reach, self.thresholds[-1] + reach
        for _ in range(HALVINGS):
            middle = (low + high) / 2
            short = self.mean(middle, variance) < target
            low, high = np.where(short, middle, low), np.where(short, high, middle)
        return np.asarray((low + high) / 2)
