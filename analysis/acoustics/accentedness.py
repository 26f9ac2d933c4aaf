"""How close each recording is to the accent that it is meant to have."""

from collections.abc import Mapping
from functools import cache as once

import numpy as np
import pandas as pd

from ...stimuli.manifest import ORIGINAL
from ..report.wording import listed
from .cache import Cache
from .classifier import find_classifier, label_index, load_classifier
from .distances import Embeddings, unit_length
from .measures import Measured, measure_each


def accentedness(recordings: pd.DataFrame, source: str, labels: Mapping[str, str], cache: Cache) -> Measured:
    """Against each recording's `accent`. A mix, `A+B`, gets the summed probability and the mean similarity.

    Similarity is to other speakers' real recordings of the accent, so that the voice itself does not count.
    """
    model = find_classifier(source)
    load = once(lambda: load_classifier(model))
    used = recordings[
        (recordings["accent"] != "") & ((recordings["role"] == "test") | (recordings["system"] == ORIGINAL))
    ]
    results = measure_each(used, f"accent {model}", lambda samples: load()(samples), cache)
    known = results[0]["labels"].tolist()
    vectors, real = np.array([result["vector"] for result in results]), used["system"] == ORIGINAL
    unknown, unheard = set(), set()

    @once
    def label(name: str) -> int | None:
        if (index := label_index(known, labels.get(name.casefold(), name))) is None:
            unknown.add(name)
        return index

    @once
    def typical(name: str, speaker: str) -> Embeddings:
        others = (real & (used["accent"] == name) & (used["speaker"] != speaker)).to_numpy()
        if others.any():
            return unit_length(vectors[others].mean(axis=0))
        unheard.add(name)
        return np.full(vectors.shape[1], np.nan)

    rows = {}
    for row, result in zip(used.to_dict("records"), results, strict=True):
        if row["role"] == "test":
            names = [name.strip() for name in row["accent"].split("+")]
            indices = {label(name) for name in names}
            rows[row["recording"]] = (
                sum(np.nan if index is None else float(result["probabilities"][index]) for index in indices),
                np.mean([result["vector"] @ typical(name, row["speaker"]) for name in names]),
            )
    notes = []
    if unknown:
        notes.append(
            f"No accent_probability for {listed(sorted(unknown))}: say which label is meant with "
            f"--accent-label {min(unknown)}=LABEL. The labels of {model.name} are {', '.join(known)}."
        )
    if unheard:
        notes.append(
            f"No accent_similarity for {listed(sorted(unheard))} where no other speaker has an original "
            "with that `accent`. Add some; with the role enrolment they are not rated."
        )
    columns = pd.DataFrame.from_dict(
        rows, orient="index", columns=["accent_probability", "accent_similarity"]
    )
    return Measured(columns.assign(accent_model=str(model)), notes)
