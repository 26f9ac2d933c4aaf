"""Simulated standard listening tests with known truths. Nothing here comes from Soundalike's own code.

Answers follow Thurstone's model: normal effects of listener, speaker, sentence and recording, each also
within a system, and normal noise, cut into the scale's steps.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.stats import norm

OWN_TO_A_SYSTEM = {("listener",): 0.25, ("speaker",): 0.2, ("item",): 0.1, ("speaker", "item"): 0.25}
"""SDs of how much better one system sounds to a listener, for a speaker, on a sentence, in a recording."""
COMMON = {("listener",): 0.55, ("speaker",): 0.25, ("item",): 0.15}
"""SDs of what moves all systems alike, and so cancels in a comparison."""
SIDE_SD = 0.25
"""Between listeners, in their leaning towards the first sound."""
MOS_CUTS = np.array([-1.8, -0.7, 0.4, 1.6])
CMOS_CUTS = np.array([-2.5, -1.5, -0.5, 0.5, 1.5, 2.5])
AB_CUTS = np.array([-0.4, 0.4])


@dataclass(frozen=True)
class Panel:
    listeners: int
    speakers: int
    sentences: int
    pages: int
    """For each listener and condition."""
    uneven: bool = False
    """Listeners give from a fifth to several times the usual number of answers."""

    @property
    def own(self):
        return self._sampled(OWN_TO_A_SYSTEM)

    @property
    def common(self):
        return self._sampled(COMMON)

    def _sampled(self, sds):
        """A study of one voice is about that voice, so nothing about the speaker is left to chance."""
        return {columns: sd for columns, sd in sds.items() if columns != ("speaker",) or self.speakers > 1}

    def deal(self, conditions: list[str], rng: np.random.Generator, *, together=False) -> pd.DataFrame:
        """A row for each answer. With `together`, a listener hears every condition on the same sentences."""
        pool = self.speakers * self.sentences
        pages = np.full(self.listeners, self.pages)
        if self.uneven:
            pages = np.clip(np.round(self.pages * rng.lognormal(-0.3, 0.8, self.listeners)), 1, pool)
        orders = rng.random((self.listeners, 1 if together else len(conditions), pool)).argsort(axis=2)
        heard = np.broadcast_to(orders < pages[:, None, None], (self.listeners, len(conditions), pool))
        listener, condition, sound = np.nonzero(heard)
        rows = pd.DataFrame({"listener": listener, "speaker": sound // self.sentences})
        rows = rows.assign(item=sound % self.sentences).astype(str)
        rows["system"] = np.array(conditions)[condition]
        stimulus = rows["speaker"] + "/" + rows["system"] + "/" + rows["item"]
        return rows.assign(stimulus=stimulus, question="q", kind="test")


def effects(rng, rows, sds, *within):
    total = np.zeros(len(rows))
    for columns, sd in sds.items():
        codes = rows.groupby([*columns, *within]).ngroup().to_numpy()
        total += rng.normal(0, sd, codes.max() + 1)[codes]
    return total


def variance(sds):
    return sum(sd**2 for sd in sds.values())


def rated(panel, qualities, rng):
    """MOS ratings, and each system's true mean."""
    rows = panel.deal(list(qualities), rng)
    latent = rows["system"].map(qualities) + effects(rng, rows, panel.common)
    latent += effects(rng, rows, panel.own, "system") + rng.normal(0, 0.8, len(rows))
    rating = 1.0 + np.digitize(latent, MOS_CUTS)
    return rows.assign(rating=rating, value=rating), {
        name: true_mos(panel, q) for name, q in qualities.items()
    }


def true_mos(panel, quality):
    return (
        1
        + norm.cdf((quality - MOS_CUTS) / np.sqrt(variance(panel.common) + variance(panel.own) + 0.64)).sum()
    )


def mushra(panel, qualities, rng):
    """Scores that pile up at the ends, as a hidden reference's do at 100, and each system's true mean."""
    rows = panel.deal(list(qualities), rng, together=True)
    rows["trial"] = rows["listener"] + "-" + rows["speaker"] + "-" + rows["item"]
    page = {("trial",): 0.3}
    latent = effects(rng, rows, panel.common | page) + effects(rng, rows, panel.own, "system")
    latent += rng.normal(0, 0.7, len(rows))
    score = np.clip(np.round(rows["system"].map(qualities) + 20 * latent), 0, 100)
    spread = 20 * np.sqrt(variance(panel.common | page) + variance(panel.own) + 0.49)
    truth = {name: norm.cdf((q - np.arange(0.5, 100)) / spread).sum() for name, q in qualities.items()}
    role = np.where(rows["system"] == "original", "hidden_reference", "test")
    return rows.assign(score=score, value=score, slot_role=role), truth


def compared(panel, qualities, pairings, lean, cuts, rng):
    """Paired comparisons, in which `step` counts from the middle of the scale and faces the tested system."""
    names = {f"{tested} vs {baseline}": (tested, baseline) for tested, baseline in pairings}
    rows = panel.deal(list(names), rng)
    tested, baseline = (rows["system"].map({n: pair[end] for n, pair in names.items()}) for end in (0, 1))
    both = pd.concat([rows.assign(system=tested), rows.assign(system=baseline)])
    heard = both["system"].map(qualities).to_numpy() + effects(rng, both, panel.own, "system")
    side = rng.choice([1, -1], len(rows))
    latent = heard[: len(rows)] - heard[len(rows) :] + rng.normal(0, 1, len(rows))
    latent += side * (lean + effects(rng, rows, {("listener",): SIDE_SD}))
    return rows.assign(
        tested_system=tested,
        baseline_system=baseline,
        first_system=tested.where(side == 1, baseline),
        step=np.digitize(latent, cuts) - len(cuts) / 2,
    )


def signed_ratings(panel, qualities, pairings, lean, rng):
    rows = compared(panel, qualities, pairings, lean, CMOS_CUTS, rng)
    return rows.assign(rating=rows["step"] + 4, value=rows["step"]).drop(columns="step")


def preferences(panel, qualities, pairings, lean, rng):
    rows = compared(panel, qualities, pairings, lean, AB_CUTS, rng)
    step = rows.pop("step")
    chosen = np.select([step > 0, step < 0], [rows["tested_system"], rows["baseline_system"]], "")
    return rows.assign(response=chosen, tie=(step == 0) * 1.0)


def true_shares(panel, advantage, cuts):
    """The share of each step, lowest first, when one sound has this latent advantage."""
    spread = np.sqrt(1 + 2 * variance(panel.own) + SIDE_SD**2)
    return np.diff(norm.cdf((cuts - advantage) / spread), prepend=0, append=1)


def true_step(panel, advantage, cuts):
    return true_shares(panel, advantage, cuts) @ (np.arange(len(cuts) + 1) - len(cuts) / 2)


def abx(panel, separations, lean, rng):
    """ABX trials against real speech. How far a sound stands out varies by a factor, so none stays none."""
    rows = panel.deal(list(separations), rng)
    separation = rows["system"].map(separations) * np.exp(effects(rng, rows, panel.own, "system"))
    tested_first, x_first = rng.random((2, len(rows))) < 0.5
    evidence = np.where(x_first, 1, -1) * separation + lean + effects(rng, rows, {("listener",): SIDE_SD})
    chose_first = evidence + rng.normal(0, 1, len(rows)) > 0
    return rows.assign(
        tested_system=rows["system"],
        baseline_system="original",
        first_system=rows["system"].where(tested_first, "original"),
        expected=rows["system"].where(tested_first == x_first, "original"),
        response=rows["system"].where(tested_first == chose_first, "original"),
        correct=(chose_first == x_first) * 1.0,
    )


def true_abx(panel, separation, lean):
    """The share correct, and the d′ that independent observations need for these hits and false alarms."""
    factors = np.exp(norm.ppf(np.arange(0.5, 4000) / 4000) * np.sqrt(variance(panel.own)))
    hits, false_alarms = (
        norm.cdf((sign * separation * factors + lean) / np.hypot(1, SIDE_SD)).mean() for sign in (1, -1)
    )
    unbiased = norm.cdf((norm.ppf(hits) - norm.ppf(false_alarms)) / 2)

    def excess(d):
        right_twice = norm.cdf(d / np.sqrt(2)) * norm.cdf(d / 2)
        return right_twice + norm.sf(d / np.sqrt(2)) * norm.sf(d / 2) - unbiased

    return (hits + 1 - false_alarms) / 2, brentq(excess, 0, 20) if separation else 0.0


def detected(panel, d_primes, criterion, rng):
    """Real or fake. Real speech sits at zero, and has the false alarms."""
    places = {"original": 0.0, **d_primes}
    rows = panel.deal(list(places), rng)
    evidence = rows["system"].map(places) + effects(rng, rows, panel.common)
    evidence += effects(rng, rows, panel.own, "system") + rng.normal(0, 1, len(rows))
    rows = rows.assign(signal=(rows["system"] != "original") * 1.0, said_signal=(evidence > criterion) * 1.0)
    rows["response"] = np.where(rows["said_signal"] == 1, "fake", "real")
    return rows.assign(correct=(rows["signal"] == rows["said_signal"]) * 1.0)
