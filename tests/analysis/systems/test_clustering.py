import numpy as np
import pandas as pd
import pytest
from scipy import stats

from soundalike.analysis.systems.clustering import clustered_errors, sampled_units, too_few


def error_of_the_mean(values, units):
    """Of a listeners × speakers matrix."""
    listener, speaker = np.indices(values.shape).reshape(2, -1)
    rows = pd.DataFrame({"listener": listener, "speaker": speaker})
    influence = np.full((values.size, 1), 1 / values.size)
    return clustered_errors(influence, values.ravel() - values.mean(), np.eye(1), rows, units).iloc[0]


@pytest.fixture
def values():
    rng = np.random.default_rng(1)
    return rng.normal(size=(20, 1)) + rng.normal(size=(1, 8)) + rng.normal(size=(20, 8))


def test_clustering_by_listener_is_the_t_test_of_listeners_means(values):
    error = error_of_the_mean(values, ["listener"])
    assert (error["se"], error["df"]) == pytest.approx((stats.sem(values.mean(axis=1)), 19))


def test_crossed_listeners_and_speakers_get_the_variance_of_the_two_way_anova(values):
    listeners, speakers = values.mean(axis=1), values.mean(axis=0)
    residual = ((values - listeners[:, None] - speakers + values.mean()) ** 2).sum() / (19 * 7)
    variance = (8 * listeners.var(ddof=1) + 20 * speakers.var(ddof=1) - residual) / 160
    error = error_of_the_mean(values, ["listener", "speaker"])
    assert error["se"] == pytest.approx(np.sqrt(variance))
    assert 7 <= error["df"] <= 19


def test_answers_that_all_agree_have_no_standard_error():
    assert np.isnan(error_of_the_mean(np.ones((6, 5)), ["listener", "speaker"])["se"])


def test_few_speakers_are_not_generalised_over_and_the_words_say_so():
    rows = pd.MultiIndex.from_product(
        [range(9), list("abc"), range(6)], names=["listener", "speaker", "item"]
    )
    rows = rows.to_frame(index=False).astype(str)
    rows["stimulus"] = rows["speaker"] + rows["item"]
    assert sampled_units(rows) == ["listener", "item"]
    assert too_few(rows) == "for these 3 speakers"
