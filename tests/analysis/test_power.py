from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from joblib import parallel_config
from scipy import stats

from soundalike.analysis.layout import Layout
from soundalike.analysis.power import binomial_interval, simulate_power
from soundalike.analysis.report.power_summary import advice
from soundalike.analysis.scenario import Scenario, from_pilot
from soundalike.analysis.simulation import INTELLIGIBILITY, SIMILARITY, Truth
from soundalike.stimuli.errors import InputError
from support.ratings import layouts, rated

ONE_SYSTEM = Scenario(
    Layout(systems=1), Truth(np.zeros((1, 1, 1)), {("listener",): 1, ("speaker",): 1}, (-1, 0, 1))
)


@pytest.fixture(autouse=True)
def _in_this_process():
    with parallel_config(backend="sequential"):
        yield


def two_sample_power(effect, sd, per_set):
    df = 2 * per_set - 2
    critical, shifted = stats.t.ppf(0.975, df), stats.nct(df, effect / sd * (per_set / 2) ** 0.5)
    return shifted.sf(critical) + shifted.cdf(-critical)


@given(layouts(speakers=st.integers(4, 7), systems=st.integers(2, 3), trials=st.just(4)))
def test_a_layout_deals_its_pairs_evenly_and_can_be_read_back_from_its_answers(layout):
    rows = layout.answers(layout.size, np.random.default_rng(1))
    assert set(rows["stimulus"].value_counts()) == {4 * (1 + layout.originals)}
    assert Layout.of(rows) == layout


def test_an_original_is_one_recording_in_all_of_its_pairs():
    rows = Layout(crossed=True, items=2, originals=True, trials=120).answers(1, np.random.default_rng(1))
    assert rows.groupby("source")["recording"].nunique().to_dict() == {"original": 40, "clone": 120}


def test_the_default_effects_are_the_papers():
    assert Scenario(Layout(), SIMILARITY).effect == pytest.approx(-(0.23 + 1.32 + 1.22) / 3)
    assert Scenario(Layout(originals=True), INTELLIGIBILITY).effect == pytest.approx(1.53)


def test_an_effect_by_hand_moves_the_tested_contrast_alone():
    means = Scenario(Layout(originals=True), INTELLIGIBILITY).with_effect(0).truth.means
    assert means[:, :, 0] == pytest.approx(np.array([[0, -2.12], [2.02, -0.10]]))


@pytest.mark.parametrize("effect", [0, 1, -1.5])
def test_with_unlimited_listeners_power_is_that_of_a_t_test_between_speakers(effect):
    assert ONE_SYSTEM.with_effect(effect).ceiling() == pytest.approx(two_sample_power(effect, 1, 10))


def test_more_sentences_shrink_the_stimulus_variance_and_not_the_speakers():
    scenario = replace(ONE_SYSTEM, layout=Layout(systems=1, items=4)).with_sds({("stimulus",): 2})
    assert scenario.with_effect(1).ceiling() == pytest.approx(two_sample_power(1, 2**0.5, 10))


def test_each_speaker_set_may_have_its_own_sd():
    scenario = replace(ONE_SYSTEM, layout=Layout(systems=1, speakers=200, trials=400))
    truth = scenario.with_sds({("speaker",): (3, 0), ("listener",): 0}).truth
    rows = scenario.layout.answers(20, np.random.default_rng(1))
    rows["rating"] = truth.draw(rows, np.random.default_rng(1))
    spread = (
        rows.groupby(["speaker_set", "speaker"], observed=True)["rating"].mean().groupby("speaker_set").std()
    )
    assert spread["set 1"] > 3 * spread["set 2"]
    # Only the first set's ten speakers then vary, as in a one-sample t test.
    ceiling = ONE_SYSTEM.with_sds({("speaker",): (1, 0)}).with_effect(1).ceiling()
    assert ceiling == pytest.approx(stats.nct(9, 10**0.5).sf(stats.t.ppf(0.975, 9)), abs=1e-4)


def test_simulated_power_rises_with_listeners_to_that_of_the_t_test():
    table = simulate_power(
        ONE_SYSTEM.with_effect(1.6), listeners=[4, 80], speakers=[6], excluded=0.5, studies=60
    )
    few, many = table.itertuples()
    assert (few.retained, many.retained) == (2, 40)
    assert few.upper < many.power
    assert many.lower < two_sample_power(1.6, 1, 6) < many.upper


def test_a_run_cut_short_by_the_clock_is_repeated_by_its_number_of_studies():
    sizes = {"listeners": [5], "speakers": [4, 6]}
    short = simulate_power(ONE_SYSTEM.with_effect(2), **sizes, studies=1000, seconds=0.3)
    assert short["studies"][0] < 1000
    assert short.equals(simulate_power(ONE_SYSTEM.with_effect(2), **sizes, studies=short["studies"][0]))


def test_a_pilot_gives_back_its_effect_its_sds_and_its_spread_of_ratings():
    rows = Layout(speakers=20, trials=40).answers(60, np.random.default_rng(1))
    pilot = rated(rows, 1.5 - 0.8 * rows["speaker_set"].cat.codes + (-1.0) ** rows["speaker"].cat.codes)
    scenario = from_pilot(pilot)
    assert scenario.effect == pytest.approx(-0.8, abs=0.25)
    assert scenario.truth.sds["listener",] == pytest.approx(1, abs=0.25)
    assert scenario.truth.sds["speaker",] == pytest.approx(1.1, abs=0.2)
    drawn = [scenario.truth.draw(rows, np.random.default_rng(seed)).mean() for seed in range(20)]
    assert np.mean(drawn) == pytest.approx(pilot["rating"].mean(), abs=0.1)


def test_a_pilot_with_one_speaker_to_a_set_is_not_taken_to_show_that_speakers_are_alike():
    rows = Layout(speakers=1, systems=1, items=4).answers(10, np.random.default_rng(1))
    assert from_pilot(rated(rows)).truth.sds["speaker",] == 0.4


def test_monte_carlo_intervals_are_exact():
    for found, lower, upper in zip([0, 7, 20], *binomial_interval(np.array([0, 7, 20]), 20), strict=True):
        assert (lower, upper) == pytest.approx(tuple(stats.binomtest(found, 20).proportion_ci()))


@pytest.mark.parametrize(
    ("ceiling", "power", "words"),
    [
        (0.6, [0.5, 0.82], "more listeners cannot help"),
        (0.9, [0.5, 0.7], "80 recruited listeners do not reach 80%. More would help, up to about 90%"),
        (0.99, [0.7, 0.9], "80 recruited listeners (40 retained) give 90% power (95% CI 85% to 95%)."),
        (
            0.99,
            [0.82, 0.9],
            "40 recruited listeners (20 retained) give 82% power (95% CI 77% to 87%), which may",
        ),
    ],
)
def test_advice_tells_too_few_listeners_from_too_few_speakers(ceiling, power, words):
    table = pd.DataFrame({"speakers": 8, "recruited": [40, 80], "retained": [20, 40], "power": power})
    table = table.assign(ceiling=ceiling, lower=table["power"] - 0.05, upper=table["power"] + 0.05)
    assert words in advice(table, 0.8)[0]


@pytest.mark.parametrize(
    ("listeners", "speakers", "words"),
    [(20, 3, "at least 5 speakers"), (1, 10, "fewer than 2 listeners"), (10**6, 10, "200,000")],
)
def test_sizes_that_cannot_be_simulated_are_refused(listeners, speakers, words):
    with pytest.raises(InputError, match=words):
        simulate_power(Scenario(Layout(), SIMILARITY), listeners=[listeners], speakers=[speakers])
