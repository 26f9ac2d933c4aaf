"""Signal detection theory's sensitivity d′ and bias c, after Macmillan and Creelman's Detection Theory."""

import math
from typing import NamedTuple

from scipy.optimize import brentq
from scipy.special import ndtr, ndtri


class Detection(NamedTuple):
    d_prime: float
    bias: float
    """The criterion c. Above zero, listeners lean towards answering that there is no signal."""


def yes_no(hit_rate: float, false_alarm_rate: float) -> Detection:
    """The equal-variance yes/no model. A rate of 0 or 1 gives an infinite value."""
    hits, false_alarms = float(ndtri(hit_rate)), float(ndtri(false_alarm_rate))
    return Detection(hits - false_alarms, -(hits + false_alarms) / 2)


def corrected_rate(count: float, trials: float) -> float:
    """Hautus's (1995) log-linear correction, which keeps a rate away from 0 and 1."""
    return (count + 0.5) / (trials + 1)


def abx_share(d_prime: float) -> float:
    """The share correct of an unbiased ABX listener in the independent-observations model."""
    pair, x = ndtr(d_prime / math.sqrt(2)), ndtr(d_prime / 2)
    return float(pair * x + (1 - pair) * (1 - x))


def abx_d_prime(share: float) -> float:
    """The inverse of `abx_share`. The model predicts no share below a half, so those give zero."""
    if math.isnan(share):
        return math.nan
    if share <= 0.5:
        return 0.0
    if share >= 1:
        return math.inf
    return float(brentq(lambda d_prime: abx_share(d_prime) - share, 0, 40))
