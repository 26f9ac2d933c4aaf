"""Listeners who answer by the audio that they fetch, knowing nothing of the server's plan.

Each recording is a tone of its own, so its pitch tells which it is. Two high tones show what was filtered.
"""

import io
import re
from functools import cache
from itertools import product
from random import Random
from typing import NamedTuple

import numpy as np
import pandas as pd
import soundfile

from soundalike.stimuli.audio import write_wav

QUALITY = {"original": 0, "cedar": -1, "alder": -2, "birch": -3}
"""The planted order, which is not the alphabet's."""
D_PRIME = {"cedar": 0.4, "alder": 1.2, "birch": 2.0}
"""Of telling each system from real speech."""
SAME_SPEAKER_D_PRIME = {"original": 2.0, "cedar": 1.5, "alder": 1.0, "birch": 0.2}
SIDE_BIAS = 0.5
"""Towards B."""
RATE = 32000
_RECORDINGS = list(product(range(6), QUALITY, range(2)))
_LOWEST_HZ, _STEP_HZ = 300, 20


def write_recordings(folder, seconds=0.3):
    """Returns the path of their stimulus table."""
    time, rows = np.arange(RATE * seconds) / RATE, []
    for number, (speaker, system, item) in enumerate(_RECORDINGS):
        partials = {_LOWEST_HZ + _STEP_HZ * number: 0.1, 5000: 0.02, 10000: 0.02}
        sound = sum(level * np.sin(2 * np.pi * hertz * time) for hertz, level in partials.items())
        write_wav(folder / f"{number}.wav", sound, RATE)
        rows.append(
            {"file": f"{number}.wav", "speaker": f"spk{speaker}", "system": system, "item": f"i{item}"}
        )
    pd.DataFrame(rows).to_csv(folder / "stimuli.csv", index=False)
    return folder / "stimuli.csv"


class Heard(NamedTuple):
    speaker: int
    system: str
    item: int


@cache
def hear(file):
    samples, rate = soundfile.read(io.BytesIO(file))
    by_hertz = np.abs(np.fft.rfft(samples, rate))
    heard = Heard(*_RECORDINGS[round((by_hertz.argmax() - _LOWEST_HZ) / _STEP_HZ)])
    for hertz, anchor in ((5000, "low_anchor"), (10000, "mid_anchor")):
        if by_hertz[hertz] < 0.01 * by_hertz.max():
            return heard._replace(system=anchor)
    return heard


def _within(value, lowest, highest):
    return min(highest, max(lowest, round(value)))


class Ear:
    """Each method answers the question of its name with the number of an option, or with a score."""

    def __init__(self, seed):
        self.random = Random(seed)
        self.detections = []
        """The question, the system, whether the signal was there, and whether they said so."""

    def answers(self, html, files):
        """The form values for a page, given its sounds from top to bottom."""
        values = {}
        for name in dict.fromkeys(re.findall(r'name="([\w.]+)"', html)):
            question, _, slot = name.partition(".")
            sounds = [hear(files[int(slot)])] if slot else map(hear, files)
            values[name] = str(getattr(self, question)(*sounds))
        return values

    def _b_over_a(self, a, b):
        return self.random.gauss(QUALITY[b.system] - QUALITY[a.system] + SIDE_BIAS, 0.6)

    def _detects(self, question, system, d_prime):
        """`d_prime` is 0 where there is no signal."""
        said = self.random.gauss(d_prime, 1) > 1
        self.detections.append((question, system, d_prime > 0, said))
        return said

    def quality(self, sound):
        return _within(self.random.gauss(4.5 + QUALITY[sound.system], 0.6), 1, 5)

    def similarity(self, reference, sound):
        assert (reference.system, reference.speaker) == ("original", sound.speaker)
        return self.quality(sound)

    def comparison(self, a, b):
        return _within(4 + self._b_over_a(a, b), 1, 7)

    def preference(self, a, b):
        difference = self._b_over_a(a, b)
        if abs(difference) < 0.3:
            return 3
        return 2 if difference > 0 else 1

    def abx(self, a, b, x):
        """Only birch can be told from the others."""
        if "birch" in (a.system, b.system) and self.random.random() < 0.9:
            return [a, b].index(x) + 1
        return self.random.randint(1, 2)

    def same_different(self, a, b):
        tested = min(a.system, b.system, key=QUALITY.get)
        d_prime = SAME_SPEAKER_D_PRIME[tested] if a.speaker == b.speaker else 0
        return 1 if self._detects("same_different", tested, d_prime) else 2

    def real_fake(self, sound):
        return 2 if self._detects("real_fake", sound.system, D_PRIME.get(sound.system, 0)) else 1

    def mushra(self, sound):
        if sound.system == "original":
            return self.random.randint(95, 100)
        quality = {**QUALITY, "mid_anchor": -3.7, "low_anchor": -4.4}[sound.system]
        return _within(self.random.gauss(100 + 20 * quality, 5), 0, 100)
