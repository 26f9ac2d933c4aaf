"""Simulated listeners: for rehearsals, for power, and for checking error rates."""

import zlib
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from .inference.model_plan import FACTORS
from .inference.random_effects import Group
from .models import Parameters, draw_ratings


def cells_of(rows: pd.DataFrame) -> tuple[np.ndarray, ...]:
    """The place of each row's source, speaker set and system in the order of their levels."""
    absent = np.zeros(len(rows), dtype=int)
    return tuple(rows[factor].cat.codes.to_numpy() if factor in rows else absent for factor in FACTORS)


@dataclass(frozen=True)
class Truth:
    """What ratings are drawn from, on the latent logit scale."""

    means: np.ndarray
    """Source × speaker set × system, each by its order. A design with more levels starts over."""
    sds: Mapping[Group, float]
    thresholds: tuple[float, ...]
    speaker_sds: tuple[float, ...] = ()
    """An SD of speakers for each speaker set, by its order, in place of the one in `sds`."""

    def on_scale(self, points: int) -> "Truth":
        """The same truth, with the latent range cut into another number of equal steps."""
        first, last = self.thresholds[0], self.thresholds[-1]
        step = (last - first) / (len(self.thresholds) - 1)
        cuts = np.linspace(first - step, last + step, points + 1)[1:-1]
        return replace(self, thresholds=tuple(cuts))

    def draw(self, trials: pd.DataFrame, seed: np.random.Generator, shift: ArrayLike = 0) -> np.ndarray:
        """One rating for each row, with `shift` added to its mean. Effects on absent columns are left out."""
        random = {":".join(group): sd for group, sd in self.sds.items() if set(group) <= set(trials)}
        cells = np.ravel_multi_index(cells_of(trials), self.means.shape, mode="wrap")
        rows = trials.assign(mean=self.means.ravel()[cells] + np.asarray(shift))
        if self.speaker_sds:
            random.pop("speaker", None)
            speaker, speakers = pd.factorize(trials["speaker"])
            rows["mean"] += seed.normal(size=len(speakers))[speaker] * self.speaker_sd_of(trials)
        formula = " + ".join(["rating ~ mean", *(f"(1|{group})" for group in random)])
        return draw_ratings(rows, formula, Parameters({"mean": 1}, random, self.thresholds), seed)

    def speaker_sd_of(self, trials: pd.DataFrame) -> np.ndarray:
        """For each row, the SD of the speakers in its set."""
        sds = self.speaker_sds or (self.sds.get(("speaker",), 0),)
        return np.take(sds, trials["speaker_set"].cat.codes.to_numpy(), mode="wrap")


SIMILARITY = Truth(
    means=np.array([[[0.0, 3.34, 3.51], [-0.23, 2.02, 2.29]]]),
    sds={
        ("listener",): 1.1,
        ("listener", "speaker_set"): 0.3,
        ("speaker",): 0.4,
        ("speaker", "system"): 0.2,
        ("stimulus",): 0.4,
    },
    thresholds=(-2.0, -0.3, 1.4, 3.1),
)
INTELLIGIBILITY = Truth(
    means=np.array([[[0.0], [-2.12]], [[2.02], [1.43]]]),
    sds={
        ("listener",): 1.1,
        ("listener", "source"): 0.3,
        ("listener", "source", "speaker_set"): 0.2,
        ("speaker",): 0.6,
        ("speaker", "source"): 0.3,
        ("recording",): 0.3,
    },
    thresholds=(-4.9, -3.1, -1.3, 0.5),
)
"""The means are the paper's estimates. It prints no SDs or thresholds, so those are assumed."""


class SimulatedQuestion:
    """One ordinal question as any number of simulated listeners would answer it.

    `stimuli` has a row for each thing to be rated. If any has the system `original`, the effects are like
    the paper's for intelligibility, and otherwise like those for similarity. `shift` is added to each
    one's latent mean.
    """

    def __init__(
        self, stimuli: pd.DataFrame, *, name: str, points: int, seed: int, shift: ArrayLike = 0
    ) -> None:
        rows = stimuli.reindex(columns=["speaker", "speaker_set", "system"]).astype(object).fillna("")
        rows = rows.assign(stimulus=range(len(rows)), recording=range(len(rows)))
        original = rows["system"] == "original"
        rows["source"] = pd.Categorical.from_codes(~original * 1, pd.Index(["original", "clone"]))
        for factor in ("speaker_set", "system"):
            rows[factor] = pd.Categorical(rows[factor], rows[factor].unique())
        truth = (INTELLIGIBILITY if original.any() else SIMILARITY).on_scale(points)
        self._truth = replace(
            truth, sds={group: sd for group, sd in truth.sds.items() if "listener" in group}
        )
        self._seed = [seed, zlib.crc32(name.encode())]
        self._rows = rows.assign(listener="")
        generator = np.random.default_rng([*self._seed, 0])
        self._stimulus_effects = np.asarray(shift) + sum(
            generator.normal(0, sd, len(rows))[rows.groupby(list(group), observed=True).ngroup()]
            for group, sd in truth.sds.items()
            if "listener" not in group
        )

    def ratings(self, listener: int) -> np.ndarray:
        """This listener's rating of each stimulus, counted from 1. Asking again gives the same ratings."""
        generator = np.random.default_rng([*self._seed, 1, listener])
        return self._truth.draw(self._rows, generator, self._stimulus_effects)
