"""Simulated answers to the standard listening tests, with planted effects."""

import numpy as np
import pandas as pd

from soundalike.analysis.inference.inputs import Inputs
from soundalike.analysis.pipeline import analyse
from soundalike.analysis.results import Options


def everything_heard(systems, listeners=16, speakers=6, items=4):
    levels = {
        "listener": range(listeners),
        "speaker": range(speakers),
        "item": range(items),
        "system": systems,
    }
    rows = pd.MultiIndex.from_product([list(each) for each in levels.values()], names=list(levels))
    rows = rows.to_frame(index=False).astype(str)
    return rows.assign(stimulus=rows["speaker"] + "/" + rows["system"] + "/" + rows["item"], kind="test")


def rated(rng, qualities, **size):
    """On five points. Listeners differ in how kind they are."""
    rows = everything_heard(qualities, **size)
    kindness = rng.normal(0, 0.5, rows["listener"].nunique())[rows["listener"].astype(int)]
    latent = rows["system"].map(qualities) + kindness + rng.normal(0, 0.7, len(rows))
    return rows.assign(rating=latent.round().clip(1, 5))


def paired(rng, pairings, first_share=0.5, **size):
    """`side` is 1 where the tested system came first."""
    rows = everything_heard(map(str, range(len(pairings))), **size)
    tested, baseline = np.array(pairings)[rows["system"].astype(int)].T
    side = np.where(rng.random(len(rows)) < first_share, 1, -1)
    first = np.where(side == 1, tested, baseline)
    return rows.assign(tested_system=tested, baseline_system=baseline, first_system=first, side=side)


def advantage(rows, qualities):
    return rows["tested_system"].map(qualities) - rows["baseline_system"].map(qualities)


def abx_trials(rng, chance_of_right, listeners=16):
    rows = paired(rng, [("alder", "original"), ("birch", "original")], listeners=listeners)
    expected = rows["tested_system"].where(rng.random(len(rows)) < 0.5, "original")
    rows = rows.assign(expected=expected).drop(columns="side")
    right = rng.random(len(rows)) < chance_of_right(rows)
    other = rows["tested_system"].where(expected == "original", "original")
    return rows.assign(response=expected.where(right, other), correct=right * 1.0)


def section_for(trials, question, **options):
    """The question's section of a whole report, and its tables by their short names."""
    trials = trials.drop(columns="side", errors="ignore").assign(question=question.name)
    section = analyse(Inputs(trials=trials, questions=(question,)), Options(**options)).sections[0]
    return section, {table.name.removeprefix(f"{question.name}_"): table.rows for table in section.tables}


def told(section):
    return " ".join(section.findings)
