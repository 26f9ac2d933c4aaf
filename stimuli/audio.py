"""Reading, levelling and writing audio. Samples are mono floats between -1 and 1."""

import io
import math
import wave
from pathlib import Path

import numpy as np
import soxr
from numpy.typing import NDArray

from .decoding import AudioError, decode_audio

Samples = NDArray[np.float32]

SUFFIXES = (".wav", ".flac", ".mp3", ".ogg", ".opus", ".m4a")
MIN_SECONDS = 0.05
"""About the length of one speech sound."""
PEAK = 10 ** (-1 / 20)
"""1 dB below full scale, which leaves room for the peaks between samples."""
SILENCE_LUFS = -60.0

_LOUDNESS_BLOCK_SECONDS = 0.4


def read_audio(path: Path, sample_rate: int | None = None) -> tuple[Samples, int]:
    """A file's sound as one channel, and its rate, after resampling to `sample_rate` if that is given."""
    channels, rate = decode_audio(path)
    return resample(_mono(channels), rate, sample_rate or rate), sample_rate or rate


def _mono(channels: Samples) -> Samples:
    """The mean of the channels; the loudest alone where they are out of phase and would cancel."""
    if channels.shape[1] == 1 or not len(channels):
        return channels[:, 0]
    mean: Samples = channels.mean(axis=1)
    powers = channels.var(axis=0, dtype=float)
    power_if_unrelated = powers.mean() / len(powers)
    return channels[:, powers.argmax()] if mean.var() < power_if_unrelated / 2 else mean


def resample(samples: Samples, rate: int, to: int) -> Samples:
    return samples if rate == to else np.asarray(soxr.resample(samples, rate, to), dtype=np.float32)


def loudness_of(samples: Samples, rate: int) -> float:
    """Integrated loudness in LUFS (ITU-R BS.1770); minus infinity for silence.

    A clip shorter than the standard's block is repeated to fill one.
    """
    import pyloudnorm

    length = max(len(samples), math.ceil(_LOUDNESS_BLOCK_SECONDS * rate) + 1)
    return float(pyloudnorm.Meter(rate).integrated_loudness(np.resize(samples, length).astype(np.float64)))


def is_silent(samples: Samples, rate: int) -> bool:
    return not len(samples) or loudness_of(samples - samples.mean(), rate) < SILENCE_LUFS


def standardise(path: Path, *, sample_rate: int, loudness: float) -> Samples:
    """A recording as listeners hear it: mono, at one rate and one loudness, with no constant offset.

    One whose peak would pass `PEAK` stays that much quieter.
    """
    samples, rate = read_audio(path)
    if 0 < len(samples) < MIN_SECONDS * rate:
        milliseconds = 1000 * len(samples) / rate
        raise AudioError(path, f"lasts only {milliseconds:.0f} ms. Replace it, or remove its row.")
    # The offset goes first, since resampling would turn its two edges into clicks.
    samples = resample(samples - samples.mean(), rate, sample_rate) if len(samples) else samples
    measured = loudness_of(samples, sample_rate)
    if measured < SILENCE_LUFS:
        raise AudioError(path, "is silent. Replace it, or remove its row.")
    samples = _amplified(samples, loudness - measured)
    # The meter's gate depends on the level, so the first gain can be slightly off.
    samples = _amplified(samples, loudness - loudness_of(samples, sample_rate))
    peak = float(np.abs(samples).max())
    return samples * np.float32(PEAK / peak) if peak > PEAK else samples


def _amplified(samples: Samples, decibels: float) -> Samples:
    return samples * np.float32(10 ** (decibels / 20))


def wav_bytes(samples: NDArray[np.floating], rate: int) -> bytes:
    """16-bit WAV with nothing but the format and the samples. Two dimensions are frames by channels."""
    buffer = io.BytesIO()
    with wave.open(buffer, "wb") as file:
        file.setnchannels(1 if samples.ndim == 1 else samples.shape[1])
        file.setsampwidth(2)
        file.setframerate(rate)
        file.writeframes(np.rint(samples * 32768).clip(-32768, 32767).astype(np.int16).tobytes())
    return buffer.getvalue()


def write_wav(path: Path, samples: NDArray[np.floating], rate: int) -> None:
    path.write_bytes(wav_bytes(samples, rate))
