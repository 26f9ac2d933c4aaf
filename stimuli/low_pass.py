"""MUSHRA's anchors: the reference with its high frequencies removed."""

import numpy as np
from scipy.signal import firwin, kaiserord, oaconvolve

from .audio import Samples

_STOP_BAND = 8 / 7
"""Where the stop band begins, as a multiple of the cut-off: 4 kHz for 3.5 kHz."""
_STOP_DECIBELS = 60


def low_pass(samples: Samples, rate: int, cutoff: float) -> Samples:
    """As long as `samples` and in step with them. `rate` and `cutoff` are in Hz.

    ITU-R BS.1534-3 asks of the 3.5 kHz anchor a ripple within 0.1 dB, 25 dB of attenuation at 4 kHz and 50 dB
    at 4.5 kHz. This filter has a ripple of about 0.01 dB and reaches 60 dB at 4 kHz.
    """
    stop = min(cutoff * _STOP_BAND, rate / 2)
    length, beta = kaiserord(_STOP_DECIBELS, (stop - cutoff) / (rate / 2))
    odd_length = length // 2 * 2 + 1  # So that the delay is a whole number of samples.
    taps = firwin(odd_length, (cutoff + stop) / 2, window=("kaiser", beta), fs=rate)
    return np.asarray(oaconvolve(samples, taps, mode="same"), dtype=np.float32)
