import numpy as np
import pytest
from scipy.stats import norm

from soundalike.analysis.results import Question
from support.standard_tests import abx_trials, everything_heard, section_for, told

ABX = Question("abx", "categorical", type="abx")
SHARE_AT_TWO = 0.7877
"""Of an unbiased listener whose d′ is 2, by the Palamedes toolbox."""


def test_d_prime_is_not_lowered_by_a_habit_of_answering_a():
    def right(rows):
        towards_x = np.where(rows["expected"] == rows["first_system"], 0.8, -0.8)
        return norm.cdf(np.where(rows["tested_system"] == "birch", norm.ppf(SHARE_AT_TWO), 0) + towards_x)

    trials = abx_trials(np.random.default_rng(1), right, listeners=60)
    section, tables = section_for(trials, ABX)
    table = tables["systems"].set_index("system")
    assert table["share"].to_dict() == pytest.approx(
        trials.groupby("tested_system")["correct"].mean().to_dict()
    )
    assert table.loc["birch", "share"] < SHARE_AT_TWO - 0.04
    assert table.loc["birch", "d_prime"] == pytest.approx(2, abs=0.15)
    assert (table["p_holm"] < 0.05).to_dict() == {"birch": True, "alder": False}
    assert "favoured the sound that came first" in told(section)
    assert "independent-observations model" in " ".join(section.methods)


def test_a_perfect_score_has_a_finite_d_prime_and_no_upper_limit():
    table = section_for(abx_trials(np.random.default_rng(1), lambda rows: 1, listeners=8), ABX)[1]["systems"]
    assert np.isfinite(table["d_prime"]).all()
    assert np.isinf(table["d_prime_upper"]).all()


def test_many_conditions_at_chance_are_summed_up():
    rows = everything_heard("abcde", items=1)
    trials = rows.assign(
        correct=(rows["speaker"].astype(int) + rows["listener"].astype(int)) % 2, response=""
    )
    assert "better than guessing in 0 of 5 conditions" in told(section_for(trials, ABX)[0])
