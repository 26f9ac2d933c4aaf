"""The approximation for very large crossed designs, forced on a design small enough for the exact fit."""

import numpy as np
import pandas as pd
import pytest

from soundalike.analysis.models import clmm, lmm
from soundalike.analysis.models.factorisation import elimination, lookups, ordering, pairs

GROUPS = "(1|listener) + (1|listener:system) + (0+speaker_set||speaker) + (1|stimulus) + (1|item)"


@pytest.fixture
def crossed(monkeypatch):
    """150 listeners each rate 12 of 320 stimuli: 40 speakers, 2 systems and 4 sentences."""
    monkeypatch.setattr(ordering, "APPROXIMATE_FROM", 0)
    monkeypatch.setattr(ordering, "APPROXIMATE_OVERHEAD", 0)
    random = np.random.default_rng(4)
    listener, stimulus = np.arange(1800) // 12, random.integers(320, size=1800)
    speaker, system, item = np.unravel_index(stimulus, (40, 2, 4))
    score = (
        random.logistic(size=1800) + random.normal(size=150)[listener] + random.normal(0, 0.7, 40)[speaker]
    )
    score += random.normal(0, 0.5, 320)[stimulus] + random.normal(0, 0.6, (150, 2))[listener, system]
    columns = {"listener": listener, "stimulus": stimulus, "speaker": speaker, "system": system, "item": item}
    data = pd.DataFrame({**columns, "speaker_set": speaker % 2}).astype(str)
    return data.assign(score=score, rating=np.digitize(score, [-2, -0.5, 0.5, 2]))


@pytest.mark.parametrize(("model", "response"), [(clmm, "rating"), (lmm, "score")])
def test_the_approximation_is_named_and_close_to_the_exact_fit(crossed, model, response):
    formula = f"{response} ~ speaker_set*system + {GROUPS}"
    exact, near = (model(crossed, formula, reml=True, exact=exact) for exact in (True, False))
    assert (exact.approximate, near.approximate) == (False, True)
    ours, right = near.coefficients, exact.coefficients
    assert ((ours.estimate - right.estimate).abs() < 0.1 * right.se).all()
    assert list(ours.se) == pytest.approx(list(right.se), rel=0.05)


def test_maximum_likelihood_is_never_approximated(crossed):
    assert not lmm(crossed, f"score ~ system + {GROUPS}", reml=False, exact=False).approximate


def test_finding_the_mode_by_conjugate_gradients_changes_no_exact_fit(crossed, monkeypatch):
    formula = "rating ~ system + (1|listener) + (1|speaker)"
    direct = clmm(crossed, formula)
    monkeypatch.setattr(elimination, "LARGE_COST", 0)
    iterated = clmm(crossed, formula)
    assert (direct.large, iterated.large) == (False, True)
    pd.testing.assert_frame_equal(iterated.coefficients, direct.coefficients, rtol=1e-3)


def test_addresses_for_the_kept_pairs_alone_change_no_result(crossed, monkeypatch):
    formula = f"rating ~ speaker_set*system + {GROUPS}"
    kept = clmm(crossed, formula, reml=True, exact=False)
    monkeypatch.setattr(lookups, "KeptPairs", pairs.AllPairs)
    every = clmm(crossed, formula, reml=True, exact=False)
    assert kept.approximate
    pd.testing.assert_frame_equal(kept.coefficients, every.coefficients, rtol=1e-7)
