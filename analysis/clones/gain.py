"""The gain from original to clone: per listener as in the paper, and on first hearings of a sentence."""

import pandas as pd

from ..inference.answers import filled, present, trimmed


def gain_per_listener(answers: pd.DataFrame) -> pd.DataFrame:
    """Each listener's mean rating of clones minus that of originals, per speaker set and system.

    Originals that were rated apart from any clone are the baseline of every system.
    """
    keys = ["listener", *present(answers, "speaker_set", "system")]
    clones, originals = (answers[answers["source"] == source] for source in ("clone", "original"))
    paired = "system" in answers and originals["system"].isin(clones["system"].unique()).any()
    shared = keys if paired else [key for key in keys if key != "system"]
    gains = clones.groupby(keys, observed=True).agg(clone=("rating", "mean")).reset_index()
    baselines = originals.groupby(shared, observed=True).agg(original=("rating", "mean")).reset_index()
    gains = gains.merge(baselines, on=shared)
    return trimmed(gains.assign(gain=gains["clone"] - gains["original"]))


def first_exposures(answers: pd.DataFrame) -> pd.DataFrame | None:
    """The answers about a sentence that the listener had not heard before; None if the order is unknown."""
    if filled(answers, "sentence_exposure").any():
        return trimmed(answers[answers["sentence_exposure"] == 1])
    if filled(answers, "heard_first").any():
        return trimmed(answers[answers["heard_first"].astype(str) == answers["source"].astype(str)])
    return None
