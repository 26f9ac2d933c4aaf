import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy import stats

from soundalike.analysis.inference.intervals import rank_correlation


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5)), min_size=3, max_size=30))
def test_rho_is_spearmans_even_with_ties(points):
    x, y = (pd.Series(column) for column in zip(*points, strict=True))
    assume(x.nunique() > 1 and y.nunique() > 1)
    found = rank_correlation(x, y, pd.Series(range(len(x))))
    assert found.rho == pytest.approx(stats.spearmanr(x, y).statistic, abs=1e-12)
    assert math.isnan(found.lower) or -1 <= found.lower <= found.rho <= found.upper <= 1


def test_the_interval_keeps_its_level_when_a_speakers_points_go_together():
    rng = np.random.default_rng(1)
    speaker = pd.Series(np.repeat(range(12), 3))
    ours = naive = 0
    for _ in range(600):
        x, y = (pd.Series(rng.normal(size=12)[speaker] + rng.normal(0, 0.4, 36)) for _ in "xy")
        ours += rank_correlation(x, y, speaker).reliable
        naive += stats.spearmanr(x, y).pvalue < 0.05
    assert 0.015 < ours / 600 < 0.08
    assert naive / 600 > 0.15


def test_four_speakers_give_no_interval():
    x = pd.Series(range(12))
    found = rank_correlation(x, x % 7, x // 3)
    assert not found.reliable
    assert "too few for an interval" in str(found.evidence())
