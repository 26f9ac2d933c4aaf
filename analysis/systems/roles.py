"""What each system stands for in a test: real speech, an anchor, or one of those that compete."""

import pandas as pd

from ..inference.answers import filled

ORIGINAL = "original"
REAL, ANCHOR, SYNTHETIC = "real speech", "anchor", "synthetic"


def system_heard(answers: pd.DataFrame) -> "pd.Series[str]":
    """The system of the sound that was rated. In a pair, the original's row names the clone's system."""
    system = answers["system"].astype("str").where(filled(answers, "system"))
    if "source" not in answers:
        return system
    original = answers["source"] == "original"
    cloning = set(system[answers["source"] == "clone"].dropna().unique())
    return system.mask(original & (system.isna() | system.isin(cloning)), ORIGINAL)


def roles_of(answers: pd.DataFrame) -> "pd.Series[str]":
    """By system. Real speech is named `original`, is a hidden reference, or has only originals as source."""
    marks = answers.reindex(columns=["source", "slot_role"])
    system = system_heard(answers)
    real = (system == ORIGINAL) | marks["source"].eq("original") | marks["slot_role"].eq("hidden_reference")
    anchor = marks["slot_role"].isin(["low_anchor", "mid_anchor"])
    real, anchor = real.groupby(system).all(), anchor.groupby(system).all()
    return pd.Series(SYNTHETIC, real.index).mask(real, REAL).mask(anchor, ANCHOR)


def named(system: str) -> str:
    """For a sentence."""
    return REAL if system == ORIGINAL else system
