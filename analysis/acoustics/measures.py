"""What the objective measures have in common."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from ...stimuli.audio import Samples
from .cache import Cache, Clip, Result


@dataclass(frozen=True)
class Measured:
    columns: pd.DataFrame
    """Indexed by recording."""
    notes: list[str] = field(default_factory=list)
    """What was assumed, or left empty and why."""


def measure_each(
    recordings: pd.DataFrame, recipe: str, measure: Callable[[Samples], Result], cache: Cache
) -> list[Result]:
    def compute(missing: list[Clip]) -> Iterator[Result]:
        return (measure(audio.read()) for audio in missing)

    audio = Clip.each(recordings)
    results = cache.results(recipe, audio, compute)
    return [results[each] for each in audio]


def opinion_scores(
    test: pd.DataFrame, name: str, model: str, predict: Callable[[Samples], float], cache: Cache
) -> Measured:
    results = measure_each(
        test, f"{name} {model}", lambda samples: {"score": np.array(predict(samples))}, cache
    )
    scores = [float(result["score"]) for result in results]
    return Measured(pd.DataFrame({name: scores, f"{name}_model": model}, index=test["recording"].to_numpy()))
