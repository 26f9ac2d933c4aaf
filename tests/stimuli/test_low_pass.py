import numpy as np
import pytest

from soundalike.stimuli.low_pass import low_pass


@pytest.mark.parametrize("rate", [16000, 22050, 44100, 48000])
@pytest.mark.parametrize("cutoff", [3500, 7000])
def test_an_anchor_meets_the_standard_and_stays_in_step(rate, cutoff):
    """BS.1534-3 gives the limits for 3.5 kHz. Those for 7 kHz are the same, an octave higher."""
    impulse = np.zeros(rate, np.float32)
    impulse[rate // 2] = 1
    response = low_pass(impulse, rate, cutoff)
    decibels_by_hertz = 20 * np.log10(np.abs(np.fft.rfft(response)) + 1e-12)
    assert (len(response), response.argmax()) == (rate, rate // 2)
    assert np.abs(decibels_by_hertz[: cutoff + 1]).max() < 0.1
    assert (decibels_by_hertz[cutoff * 8 // 7 :] < -25).all()
    assert (decibels_by_hertz[cutoff * 9 // 7 :] < -50).all()
