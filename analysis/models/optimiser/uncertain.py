"""Estimates with their covariance."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats

DRIFT = 1e-7
"""A combination that moves by more than this share of its size along a direction without bound has none."""


@dataclass(frozen=True)
class Uncertain:
    """Estimates, their covariance, and as columns the directions in which the data set no bound."""

    values: Floats
    covariance: Floats
    unbounded: Floats

    def through(self, matrix: Floats, shift: Floats | float = 0) -> "Uncertain":
        return Uncertain(
            matrix @ self.values + shift, matrix @ self.covariance @ matrix.T, matrix @ self.unbounded
        )

    def without(self, *directions: Floats) -> "Uncertain":
        """With no estimate of whatever changes along the columns of `directions`."""
        return Uncertain(self.values, self.covariance, np.hstack([self.unbounded, *directions]))

    def of(self, combinations: Floats) -> tuple[Floats, Floats]:
        """The estimate and standard error of each line, or NaN for one without bound."""
        drift = np.abs(combinations @ self.unbounded).sum(axis=1)
        bounded = drift <= DRIFT * np.abs(combinations).sum(axis=1)
        se = np.sqrt(np.abs(np.einsum("kp,kp->k", combinations @ self.covariance, combinations)))
        return np.where(bounded, combinations @ self.values, np.nan), np.where(bounded, se, np.nan)
