import numpy as np
import pytest

from soundalike.stimuli.headphones import RATE, antiphase, huggins


def intervals(sound, gap):
    """Three of one second, with `gap` seconds of silence between them."""
    ends = np.cumsum([1, gap, 1, gap]) * RATE
    first, pause, second, other_pause, third = np.split(sound, ends.astype(int))
    assert third.shape == (RATE, 2)
    assert not pause.any()
    assert not other_pause.any()
    return [first, second, third]


def decibels(samples):
    return 10 * np.log10(np.mean(samples**2) + 1e-20)


@pytest.mark.parametrize("target", [1, 2, 3])
def test_only_the_huggins_target_differs_between_the_ears_and_only_near_600_hz(target):
    for number, interval in enumerate(intervals(huggins(target, seed=target), gap=1), start=1):
        left, right = np.fft.rfft(interval.T)
        agreement = np.cos(np.angle(left * right.conj()))  # One bin to the hertz.
        assert agreement[570:631].mean() == pytest.approx(-1 if number == target else 1, abs=0.1)
        assert np.delete(agreement, range(540, 661)).mean() > 0.99
        assert [decibels(ear) for ear in interval.T] == pytest.approx([-26.1, -26.1], abs=0.3)


@pytest.mark.parametrize("target", [1, 2, 3])
def test_the_antiphase_target_is_quietest_on_headphones_but_not_in_the_air(target):
    tones = intervals(antiphase(target, seed=target), gap=0.5)
    levels = np.array([decibels(tone) for tone in tones])
    assert levels - levels.max() == pytest.approx([-6 * (n == target) for n in (1, 2, 3)], abs=0.01)
    assert np.argmin([decibels(tone.sum(axis=1)) for tone in tones]) != target - 1
