"""The effects that are planted in simulated listeners."""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from random import Random

import numpy as np
import pandas as pd

from ...analysis.simulation import SimulatedQuestion
from ...stimuli.manifest import ORIGINAL
from ..study.design import Design
from ..study.questions.scale import Scale
from ..study.settings import Block
from ..study.slots import Presented

_BEST, _WORST = -0.7, -2.5
"""The impressions that the first and the last system in the alphabet make. Real speech makes 0."""
_ANCHORS = {"mid_anchor": -2.0, "low_anchor": -3.6}
_RECORDING_SD, _LISTENER_SD, _HEARING_SD = 0.3, 0.3, 0.7
_BIAS_TO_A = 0.25
"""Listeners lean towards the sound labelled A, as real ones lean to one side."""
_KEPT_DRAWS = 2000
"""One for each question and each listener who is underway at once."""


class Opinions:
    """The original–clone study's ratings follow the paper's estimates, and all else follows impressions."""

    def __init__(self, design: Design, seed: int) -> None:
        self.design = design
        self._seed = seed
        self._ratings = lru_cache(_KEPT_DRAWS)(self._draw_ratings)

    @cached_property
    def _of_systems(self) -> dict[str, float]:
        tested = {each.system for each in self.design.recordings.values() if each.role == "test"}
        systems = sorted(tested - {ORIGINAL})
        step = (_WORST - _BEST) / max(len(systems) - 1, 1)
        return {
            ORIGINAL: 0.0,
            **{system: _BEST + rank * step for rank, system in enumerate(systems)},
            **_ANCHORS,
        }

    def impressions(self, listener: int, recordings: Sequence[Presented], random: Random) -> list[float]:
        """What this listener makes of each recording, on this hearing."""
        leniency = Random(f"{self._seed} {listener}").gauss(0, _LISTENER_SD)
        return [
            self._of_systems.get(recording.system, _WORST)
            + Random(f"{self._seed} {recording.id}").gauss(0, _RECORDING_SD)
            + (_BIAS_TO_A if recording.slot.label == "A" else 0)
            + random.gauss(leniency, _HEARING_SD)
            for recording in recordings
        ]

    def _like_the_papers(self, block: Block, question: Scale) -> bool:
        if question.type == "similarity":
            return all(stimulus.system != ORIGINAL for stimulus in self.design.stimuli[block.name])
        is_sweep = any(recording.value("alpha") for recording in self.design.recordings.values())
        return question.type in ("intelligibility", "accent_strength") or (
            is_sweep and question.about == "recording"
        )

    @cached_property
    def _models(self) -> dict[str, tuple[dict[str, int], SimulatedQuestion]]:
        """By question: the row of each recording or stimulus, and the model of their ratings."""
        models = {}
        for block in self.design.settings.blocks:
            stimuli = self.design.stimuli[block.name]
            recordings = [
                self.design.recordings[id] for id in dict.fromkeys(id for s in stimuli for id in s.recordings)
            ]
            for question in block.questions:
                if isinstance(question, Scale) and self._like_the_papers(block, question):
                    rated = pd.DataFrame(map(vars, recordings if question.about == "recording" else stimuli))
                    rows = {id: row for row, id in enumerate(rated["id"])}
                    models[question.name] = rows, self._model(question, rated)
        return models

    def _model(self, question: Scale, rated: pd.DataFrame) -> SimulatedQuestion:
        """In a sweep of α, each system is one strength, and ratings follow that."""
        alphas = {id: recording.value("alpha") for id, recording in self.design.recordings.items()}
        alpha = pd.to_numeric(rated["id"].map(alphas), errors="coerce")
        if alpha.notna().any():
            rated = rated.assign(system=rated["system"].where(rated["system"] == ORIGINAL, ""))
        shift = alpha.fillna(0) * (4 if question.type == "accent_strength" else -1)
        return SimulatedQuestion(
            rated, name=question.name, points=len(question.labels), seed=self._seed, shift=shift
        )

    def rating(self, listener: int, question: str, rated: str) -> int | None:
        """Of a recording or stimulus, if the question follows the paper's estimates."""
        rows, _ = self._models.get(question, ({}, None))
        return int(self._ratings(listener, question)[rows[rated]]) if rated in rows else None

    def _draw_ratings(self, listener: int, question: str) -> np.ndarray:
        _, model = self._models[question]
        return model.ratings(listener)
