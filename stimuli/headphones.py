"""Sounds for the headphone tests. They are stereo and lossless: mixing to mono destroys both tests."""

from collections.abc import Sequence

import numpy as np

from .audio import Samples

RATE = 16000
INTERVAL_SECONDS = 1.0
HUGGINS_GAP_SECONDS = 1.0
ANTIPHASE_GAP_SECONDS = 0.5
_LEVEL = 10 ** (-26 / 20)
"""RMS, close to that of the standardised speech, so that one volume setting serves both."""
_LENGTH = round(RATE * INTERVAL_SECONDS)
_HUGGINS_BAND = np.abs(np.fft.rfftfreq(_LENGTH, 1 / RATE) - 600) <= 0.06 * 600


def _in_turn(
    intervals: Sequence[tuple[Samples, Samples]], ramp_seconds: float, gap_seconds: float
) -> Samples:
    """Each interval is its left and its right ear. The result is frames by channels."""
    ramp = np.sin(np.linspace(0, np.pi / 2, round(RATE * ramp_seconds), dtype=np.float32)) ** 2
    gap = np.zeros((round(RATE * gap_seconds), 2), np.float32)
    parts: list[Samples] = []
    for ears in intervals:
        if parts:
            parts.append(gap)
        envelope = np.ones(len(ears[0]), np.float32)
        envelope[: len(ramp)] = ramp
        envelope[-len(ramp) :] = ramp[::-1]
        parts.append(np.column_stack([ear * envelope for ear in ears]))
    return np.concatenate(parts)


def _noises(seed: int) -> Samples:
    return np.random.default_rng(seed).standard_normal((3, _LENGTH), np.float32) * np.float32(_LEVEL)


def huggins(target: int, seed: int) -> Samples:
    """Three noises. In the target (1 to 3), one ear is inverted over 600 Hz ± 6% (Milne et al. 2021)."""
    intervals = [(noise, noise) for noise in _noises(seed)]
    left = intervals[target - 1][0]
    spectrum = np.fft.rfft(left)
    spectrum[_HUGGINS_BAND] *= -1
    intervals[target - 1] = left, np.fft.irfft(spectrum, _LENGTH).astype(np.float32)
    return _in_turn(intervals, ramp_seconds=0.02, gap_seconds=HUGGINS_GAP_SECONDS)


def antiphase(target: int, seed: int) -> Samples:
    """Three 200 Hz tones. The target is 6 dB down; one foil is inverted in one ear (Woods et al. 2017)."""
    inverted = np.random.default_rng(seed).choice([number for number in (1, 2, 3) if number != target])
    tone = (_LEVEL * np.sqrt(2) * np.sin(2 * np.pi * 200 * np.arange(_LENGTH) / RATE)).astype(np.float32)
    quiet = tone * np.float32(10 ** (-6 / 20))
    special = {target: (quiet, quiet), int(inverted): (tone, -tone)}
    intervals = [special.get(number, (tone, tone)) for number in (1, 2, 3)]
    return _in_turn(intervals, ramp_seconds=0.1, gap_seconds=ANTIPHASE_GAP_SECONDS)


def volume_noise(seed: int) -> Samples:
    """Three seconds of the tests' noise, to set the volume by."""
    noise = _noises(seed).ravel()
    return _in_turn([(noise, noise)], ramp_seconds=0.2, gap_seconds=0)


TESTS = {"huggins": huggins, "antiphase": antiphase}
