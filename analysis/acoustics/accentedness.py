"""How close each recording is to each of a study's accents."""

from collections.abc import Mapping
from functools import cache as once

import numpy as np
import pandas as pd

from ...stimuli.accent.conditions import accents_in
from ...stimuli.listing import listed
from ...stimuli.manifest import ORIGINAL
from .cache import Cache
from .classifier import find_classifier, label_index, load_classifier
from .distances import Embeddings, unit_length
from .measures import Measured, measure_each


def accentedness(recordings: pd.DataFrame, source: str, labels: Mapping[str, str], cache: Cache) -> Measured:
    """A row for each test recording and each accent of the study: `probability` and `similarity`.

    Every accent is scored, since the base model's speech is the baseline of all, and a mix has several.
    Similarity is to other speakers' real recordings of the accent, so that the voice itself does not count.
    """
    model = find_classifier(source)
    load = once(lambda: load_classifier(model))
    is_example = (recordings["system"] == ORIGINAL) & (recordings["accent"] != "")
    used = recordings[(recordings["role"] == "test") | is_example]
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

    tested = used.loc[used["role"] == "test", "accent"]
    accents = list(dict.fromkeys(name for cell in tested for name in accents_in(cell)))
    rows = [
        {
            "recording": row["recording"],
            "classifier": model.name,
            "accent": name,
            "probability": np.nan if label(name) is None else float(result["probabilities"][label(name)]),
            "similarity": float(result["vector"] @ typical(name, row["speaker"])),
            "model": str(model),
        }
        for row, result in zip(used.to_dict("records"), results, strict=True)
        if row["role"] == "test"
        for name in accents
    ]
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
    return Measured(pd.DataFrame(rows).set_index("recording"), notes)
