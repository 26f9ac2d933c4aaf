"""Likelihoods with two maxima, against a search of the closed form."""

import numpy as np
import pandas as pd
import pytest

from soundalike.analysis.models import lmm
from soundalike.analysis.models.optimiser import restarts


def one_way(sizes, means):
    """Groups with exactly these means, and a variance of 1 within each."""
    group = np.repeat(np.arange(len(sizes)), sizes)
    return pd.DataFrame({"group": group, "y": np.array(means)[group] + np.resize([-1.0, 1.0], len(group))})


def profile(sizes, means, ratio):
    """The maximum log-likelihood at a ratio of the group variance to the residual one."""
    sizes, means = np.array(sizes), np.array(means)
    weights = sizes / (1 + sizes * ratio)
    squares = sizes.sum() + weights @ (means - np.average(means, weights=weights)) ** 2
    return (
        -(sizes.sum() * (1 + np.log(2 * np.pi * squares / sizes.sum())) + np.log(1 + sizes * ratio).sum()) / 2
    )


@pytest.mark.parametrize(
    ("sizes", "means"), [((400, 400, 2), (0, 0, 2.6)), ((200, 200, 200, 2, 2), (0, 0, 0, 2.2, -2.2))]
)
def test_the_higher_of_two_maxima_is_reported(sizes, means):
    heights = np.array([profile(sizes, means, sd**2) for sd in np.linspace(0, 3, 601)])
    assert np.count_nonzero(np.diff(np.sign(np.diff(heights)))) == 2  # Down from zero, up, and down again.
    fit = lmm(one_way(sizes, means), "y ~ (1|group)", reml=False)
    assert fit.converged
    assert fit.loglik == pytest.approx(heights.max(), abs=1e-3)


def test_a_warm_start_at_the_lower_maximum_does_not_stay_there():
    sizes, means = (400, 400, 2), (0, 0, 4)
    at_zero = lmm(one_way(sizes, (0, 0, 0)), "y ~ (1|group)", reml=False)
    fit = lmm(one_way(sizes, means), "y ~ (1|group)", reml=False, start=at_zero)
    assert fit.loglik == pytest.approx(
        max(profile(sizes, means, sd**2) for sd in np.linspace(0, 3, 601)), abs=1e-3
    )


def test_an_ordinary_design_is_fitted_once(study, monkeypatch):
    optima, optimum = [], restarts.Optimum
    monkeypatch.setattr(restarts, "Optimum", lambda *given: optima.append(optimum(*given)) or optima[-1])
    lmm(study, "score ~ system + (1+speaker_set|listener) + (0+speaker_set||speaker)")
    assert len(optima) == 1
