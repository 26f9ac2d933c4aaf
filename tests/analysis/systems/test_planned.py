from dataclasses import replace

import numpy as np
import pytest
from joblib import parallel_config
from scipy import stats

from soundalike.analysis.power import simulate_power
from soundalike.analysis.results import Question
from soundalike.analysis.systems.pilot import planned_from_pilot
from soundalike.analysis.systems.planned import USUAL_LAYOUT, PlannedTest
from soundalike.analysis.systems.tasks import ABX, RATING, TASKS
from support.standard_tests import abx_trials

SMALL = replace(USUAL_LAYOUT, speakers=5, systems=2, items=2, trials=20)


@pytest.mark.parametrize("task", [RATING, *TASKS.values()], ids=["rating", *TASKS])
def test_every_test_finds_a_large_effect_and_not_an_absent_one(task):
    planned = PlannedTest.assumed(task, SMALL).with_sds({("speaker", "system"): [0], ("stimulus",): [0.1]})
    generator = np.random.default_rng(1)
    assert max(planned.with_effect(2.5).p_values(12, 2, generator)) < 0.01
    assert np.median(planned.p_values(12, 3, generator)) > 0.05


def test_a_difference_in_points_is_what_simulated_listeners_then_show():
    seen = []
    task = replace(RATING, p_value=lambda _, answers: seen.append(answers.groupby("system")["value"].mean()))
    layout = replace(SMALL, speakers=200, items=5, trials=100)
    PlannedTest.assumed(task, layout).with_difference(0.4).p_values(300, 1, np.random.default_rng(1))
    assert list(seen[0]) == pytest.approx([3.9, 3.5], abs=0.07)


def test_where_listeners_are_alike_power_is_that_of_the_binomial_test():
    planned = PlannedTest(ABX, replace(SMALL, speakers=1, systems=1, items=200, trials=5), {})
    with parallel_config(backend="sequential"):
        table = simulate_power(planned.with_difference(10), listeners=[40], speakers=[1], studies=40)
    critical = stats.binom.isf(0.025, 200, 0.5)
    assert table["lower"][0] < stats.binom.sf(critical, 200, 0.6) < table["upper"][0]


def test_with_unlimited_listeners_a_pairing_has_the_power_of_a_t_test_over_speakers():
    planned = PlannedTest(ABX, replace(SMALL, speakers=8, systems=1), {("speaker", "system"): 1}, effect=1)
    critical = stats.t.ppf(0.975, 7)
    assert planned.ceiling() == pytest.approx(stats.nct(7, 8**0.5).sf(critical), abs=1e-4)


def test_a_pilot_gives_its_design_and_how_its_listeners_differ():
    rng = np.random.default_rng(1)
    skill = rng.normal(0, 1, 30)
    trials = abx_trials(rng, lambda rows: stats.logistic.cdf(1 + skill[rows["listener"].astype(int)]), 30)
    planned = planned_from_pilot(trials, Question("abx", "categorical", type="abx"))
    assert (planned.layout.speakers, planned.layout.systems, planned.layout.trials) == (6, 2, 48)
    assert planned.sds["listener",] == pytest.approx(skill.std(), abs=0.25)
