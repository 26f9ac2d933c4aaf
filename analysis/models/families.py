"""The likelihood of each answer given its linear predictor, with the derivatives that the fit needs."""

from abc import ABC, abstractmethod
from typing import Literal

import numpy as np
from scipy import special

from .arrays import Codes, Flags, Floats

Link = Literal["logit", "probit"]

EDGE = 1e6
"""Stands in for the infinite threshold beyond each end of the scale."""
SIGNS: Floats = np.array([[-1.0], [1.0]])
"""Turns an upper and a lower bound into the arguments of the tail probabilities beyond them."""


class Answers(ABC):
    """A response at given values of its own parameters and of the linear predictor."""

    loglik: float
    score: Floats
    """The first derivative of each answer's log-likelihood in its linear predictor."""
    weight: Floats
    """Minus the second derivative."""

    @abstractmethod
    def weight_slope(self) -> Floats:
        """The derivative of `weight` in the linear predictor."""

    @abstractmethod
    def gradient(self, on_weight: Floats, on_score: Floats) -> Floats:
        """The derivative of `on_weight @ weight + on_score @ score - loglik` in the own parameters."""


class Continuous:
    """A normal response. Its own parameters are the logs of the residual SDs, one for each code."""

    thresholds = 0

    def __init__(self, values: Floats, residual_codes: Codes) -> None:
        self.values, self.residual_codes = values, residual_codes
        self.counts = np.bincount(residual_codes)
        self.residual_sds = len(self.counts)
        self.residual_groups: Flags = np.equal.outer(np.arange(self.residual_sds), residual_codes)
        """Residual SDs × rows."""

    def at(self, own: Floats, predictor: Floats) -> "Normal":
        return Normal(self, own, predictor)


class Normal(Answers):
    def __init__(self, response: Continuous, log_sds: Floats, predictor: Floats) -> None:
        self.response = response
        self.residual = response.values - predictor
        self.weight = np.exp(-2 * log_sds)[response.residual_codes]
        self.score = self.residual * self.weight
        constant = response.counts @ (2 * log_sds + np.log(2 * np.pi))
        self.loglik = -float(self.residual @ self.score + constant) / 2

    def weight_slope(self) -> Floats:
        return np.zeros_like(self.weight)

    def gradient(self, on_weight: Floats, on_score: Floats) -> Floats:
        moved = on_weight * self.weight + (on_score + self.residual / 2) * self.score
        return np.asarray(self.response.counts - 2 * np.bincount(self.response.residual_codes, moved))


class Ordinal:
    """Categories counted from 0, each of them used. Its own parameters are the thresholds."""

    residual_sds = 0

    def __init__(self, codes: Codes, link: Link) -> None:
        self.link = link
        self.counts = np.bincount(codes)
        self.thresholds = len(self.counts) - 1
        self.codes = codes
        self.edges = np.array([codes + 1, codes])
        """The upper and the lower edge of each answer's category."""

    def at(self, own: Floats, predictor: Floats) -> "Cumulative":
        edges = np.concatenate([[-EDGE], own, [EDGE]])
        return (Logit if self.link == "logit" else Probit)(self, edges, predictor)

    def by_threshold(self, values: Floats) -> Floats:
        """Sum a value at each answer's upper and lower edge."""
        return np.asarray(np.bincount(self.edges.ravel(), values.ravel())[1:-1], dtype=float)


class Cumulative(Answers):
    """Each two-line array here has the answers' upper edges in its first line and the lower in its second."""

    def __init__(self, response: Ordinal, edges: Floats, predictor: Floats) -> None:
        self.response = response
        self.gaps = edges[1:] - edges[:-1]
        self.bounds: Floats = edges[response.edges] - predictor
        self.pull: Floats = self._evaluate()
        self.weight = self.pull[0] + self.pull[1]

    @abstractmethod
    def _evaluate(self) -> Floats:
        """Set `loglik` and `score`, and return the derivative of the score in each edge."""

    @abstractmethod
    def _bend(self) -> Floats:
        """The derivative of the weight in each edge."""

    @abstractmethod
    def _threshold_score(self) -> Floats:
        """The derivative of `loglik` in each threshold."""

    @abstractmethod
    def _ties(self) -> Floats:
        """For each category, the mixed derivative of `loglik` in its two edges."""

    def weight_slope(self) -> Floats:
        self.bend = self._bend()
        return np.asarray(-self.bend[0] - self.bend[1])

    def gradient(self, on_weight: Floats, on_score: Floats) -> Floats:
        moved = self.response.by_threshold(on_weight * self.bend + on_score * self.pull)
        return moved - self._threshold_score()

    def information(self) -> tuple[Floats, Floats]:
        """Minus the second derivatives: between thresholds, and between each threshold and each predictor."""
        rows = len(self.score)
        cross = np.zeros((self.response.thresholds + 2, rows))
        cross.ravel()[self.response.edges * rows + np.arange(rows)] = -self.pull
        ties = self._ties()
        between = np.diag(ties[1:-1], 1)
        own = np.diag(ties[1:] + ties[:-1] - cross[1:-1].sum(axis=1)) - between - between.T
        return own, cross[1:-1]


class Logit(Cumulative):
    """Uses F(a) - F(b) = F(a) (1 - F(b)) (1 - exp(b - a)), which loses no digits in the tails."""

    def _evaluate(self) -> Floats:
        odds = np.exp(self.bounds * SIGNS)
        total: Floats = 1 + odds
        self.tails: Floats = odds / total
        self.score = self.tails[1] - self.tails[0]
        widths = self.response.counts @ np.log(-np.expm1(-self.gaps))
        self.loglik = float(widths - np.log(total[0] * total[1]).sum())
        return self.tails / total

    def _bend(self) -> Floats:
        return self.pull * (1 - 2 * self.tails) * SIGNS

    def _threshold_score(self) -> Floats:
        widening = self.response.counts * self._narrowness()
        return widening[:-1] - widening[1:] - self.response.by_threshold(self.tails * SIGNS)

    def _ties(self) -> Floats:
        return self.response.counts * self._narrowness() * (1 + self._narrowness())

    def _narrowness(self) -> Floats:
        return -np.exp(-self.gaps) / np.expm1(-self.gaps)


class Probit(Cumulative):
    def _evaluate(self) -> Floats:
        # An interval above zero is mirrored into the lower tail, where the CDF keeps its digits.
        upper, lower = special.log_ndtr(np.minimum(self.bounds, -self.bounds[::-1]))
        log_probability = upper + np.log(-np.expm1(lower - upper))
        self.loglik = float(log_probability.sum())
        self.densities: Floats = np.exp(-(self.bounds**2) / 2 - log_probability) / np.sqrt(2 * np.pi)
        self.score = self.densities[1] - self.densities[0]
        return np.asarray(self.densities * (self.score - self.bounds) * SIGNS)

    def _bend(self) -> Floats:
        tie: Floats = self.densities[0] * self.densities[1]
        own: Floats = self.densities * (self.bounds**2 - 1) * SIGNS
        return own - self.bounds * self.densities**2 + self.bounds[::-1] * tie + 2 * self.score * self.pull

    def _threshold_score(self) -> Floats:
        return -self.response.by_threshold(self.densities * SIGNS)

    def _ties(self) -> Floats:
        return np.bincount(self.response.codes, self.densities[0] * self.densities[1]).astype(float)


def cdf(link: Link, bounds: Floats) -> Floats:
    return np.asarray(special.expit(bounds) if link == "logit" else special.ndtr(bounds))


def quantile(link: Link, probabilities: Floats) -> Floats:
    return np.asarray(special.logit(probabilities) if link == "logit" else special.ndtri(probabilities))
