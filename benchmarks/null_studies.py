"""Simulated studies in which the speaker sets do not differ. Nothing here comes from Soundalike.

The second and third system are alike too. Listeners differ in ways that the report's models do not have: in
how much of the scale they use, and in a bias against the second set alone.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd

SETS, SYSTEMS = ("first", "second"), ("a", "b", "c")
SYSTEM_EFFECTS = np.array([-1.5, 0.75, 0.75])
THRESHOLDS = (-2.5, -0.9, 0.8, 2.4)
GAIN = 1.5
"""In logits, like the two above."""
WORDS = 10
POPULATION = 400_000
"""Answers, each by a new listener to a new speaker, from which a true mean is taken."""


@dataclass(frozen=True)
class Design:
    """The defaults are the paper's: 67 listeners hear 20 speakers, each cloned by one of three systems."""

    speakers: tuple[int, int] = (10, 10)
    speaker_sds: tuple[float, float] = (0.6, 0.6)
    crossed: bool = False
    uneven: bool = False
    """Listeners give from two answers to all twenty."""
    level: float = 0.0
    """Added to every latent mean."""
    listeners: int = 67


DESIGNS = {
    "paper": Design(),
    "crossed": Design(crossed=True),
    "small-set-varies": Design(speakers=(6, 15), speaker_sds=(1.2, 0.4)),
    "large-set-varies": Design(speakers=(6, 15), speaker_sds=(0.4, 1.2)),
    "uneven": Design(uneven=True),
    "ceiling": Design(level=3.0),
}


def pairs(design):
    """A row for each speaker and system."""
    rows = [
        (f"{name} {number}", name, system)
        for name, count in zip(SETS, design.speakers, strict=True)
        for number in range(count)
        for system in (SYSTEMS if design.crossed else [SYSTEMS[number % len(SYSTEMS)]])
    ]
    table = pd.DataFrame(rows, columns=["speaker", "speaker_set", "system"])
    return table.assign(stimulus=table["speaker"] + table["system"])


def trials(design, random):
    """Who hears which pair. In the crossed design each listener hears 20 of the 60."""
    offered = pairs(design)
    most = 20 if design.crossed else len(offered)
    counts = np.full(design.listeners, most)
    if design.uneven:
        counts = np.clip(random.geometric(0.12, design.listeners) + 1, 2, most)
    heard = np.concatenate([random.permutation(len(offered))[:count] for count in counts])
    listeners = np.repeat([f"L{number}" for number in range(design.listeners)], counts)
    return offered.iloc[heard].assign(listener=listeners).reset_index(drop=True)


def with_both_recordings(rows, random):
    """Each pair's original and clone, heard in a random order."""
    first = random.choice(["original", "clone"], len(rows))
    both = rows.assign(first=first).merge(pd.DataFrame({"source": ["original", "clone"]}), how="cross")
    recording = both["stimulus"].where(both["source"] == "clone", both["speaker"])
    return both.assign(recording=recording, sentence_exposure=np.where(both["source"] == both["first"], 1, 2))


def effects(rows, random, *columns):
    """A standard normal for each combination of the columns."""
    codes = rows.groupby(list(columns), sort=False).ngroup().to_numpy()
    return random.normal(size=codes.max() + 1)[codes]


def latent(design, rows, random):
    second = (rows["speaker_set"] == SETS[1]).to_numpy()
    spread = np.where(second, *design.speaker_sds[::-1])
    system = SYSTEM_EFFECTS[pd.Categorical(rows["system"], SYSTEMS).codes]
    values = design.level + spread * effects(rows, random, "speaker")
    if "source" in rows:
        clone = (rows["source"] == "clone").to_numpy()
        values += GAIN * (clone - 0.5) + spread * 0.7 * effects(rows, random, "recording")
        values += 0.4 * clone * effects(rows, random, "listener")
    else:
        values += system + design.crossed * spread * 0.5 * effects(rows, random, "stimulus")
    return values + 1.1 * effects(rows, random, "listener") + 0.4 * second * effects(rows, random, "listener")


def ratings(design, rows, random):
    use_of_scale = np.exp(0.15 * effects(rows, random, "listener"))
    heard = latent(design, rows, random) + random.logistic(size=len(rows))
    return 1.0 + np.digitize(use_of_scale * heard, THRESHOLDS)


def successes(design, rows, random):
    return (latent(design, rows, random) + random.logistic(size=len(rows)) > 0).astype(float)


def error_rates(design, rows, random):
    """Wrong words of ten: skewed, and often none. Speakers' effects add, so the sets have equal means."""
    second = (rows["speaker_set"] == SETS[1]).to_numpy()
    spread = np.where(second, *design.speaker_sds[::-1])
    mean = 0.3 / (1 + design.level)
    speaker = np.tanh(effects(rows, random, "speaker")) * spread * mean * 0.6
    system = 1 - 0.3 * SYSTEM_EFFECTS[pd.Categorical(rows["system"], SYSTEMS).codes]
    listener = 1 + 0.35 * np.tanh(effects(rows, random, "listener"))
    return random.binomial(WORDS, np.clip((mean + speaker) * system * listener, 0, 1)) / WORDS


def distances(design, random):
    """Clones that lie as far from the originals as those do from each other."""
    rows = pairs(design)
    spread = np.where(rows["speaker_set"] == SETS[1], *design.speaker_sds[::-1]) / 20
    voice = 0.3 + 0.05 * effects(rows, random, "speaker")
    baseline = voice + spread * 0.7 * effects(rows, random, "speaker")
    d_oc = voice + spread * random.normal(size=len(rows))
    return rows.assign(d_oo=baseline - 0.04, d_oo_disjoint=baseline, d_oc=d_oc, encoder="")


@cache
def true_means(design, answer, originals=False):
    """By speaker set, system and, with `originals`, source: the mean that `answer` gives in the long run."""
    random = np.random.default_rng(0)
    cells = pd.MultiIndex.from_product([SETS, SYSTEMS], names=["speaker_set", "system"]).to_frame(index=False)
    rows = cells.iloc[np.arange(POPULATION) % len(cells)].reset_index(drop=True)
    if originals:
        rows = rows.merge(pd.DataFrame({"source": ["original", "clone"]}), how="cross")
    factors = list(rows)
    rows = rows.assign(**dict.fromkeys(("listener", "speaker", "stimulus", "recording"), range(len(rows))))
    return rows.assign(answer=answer(design, rows, random)).groupby(factors)["answer"].mean()
