import numpy as np
import pandas as pd
import pytest
from scipy import stats

from soundalike.analysis.inference.means import plain_means
from soundalike.analysis.inference.model_plan import plan_model
from soundalike.analysis.layout import Layout
from soundalike.analysis.ratings import analyse_ratings
from soundalike.analysis.results import Options, Question
from support.ratings import rated
from support.simulated_results import heard_by, noise

SCALE = Question("quality", scale=tuple("12345"), type="scale")


def table(rows, name, question=SCALE):
    return next(each.rows for each in analyse_ratings(rows, question, Options()).tables if each.name == name)


def trials(listeners=20, **layout):
    return Layout(**layout).answers(listeners, np.random.default_rng(1))


def test_a_balanced_mean_gets_the_interval_of_the_two_way_analysis_of_variance():
    rng = np.random.default_rng(1)
    rows = heard_by(pd.DataFrame({"speaker": list("abcdefgh")}), 12)
    rows["value"] = noise(rng, rows, 1, "listener") + noise(rng, rows, 1, "speaker") + rng.normal(size=96)
    grid = rows.pivot(index="listener", columns="speaker", values="value").to_numpy()
    left = grid - grid.mean(axis=0) - grid.mean(axis=1, keepdims=True) + grid.mean()
    squares = np.array(
        [8 * grid.mean(axis=1).var(ddof=1), 12 * grid.mean(axis=0).var(ddof=1), -(left**2).sum() / 77]
    )
    df = squares.sum() ** 2 / (squares**2 / [11, 7, 77]).sum()
    plan = plan_model(rows)
    (found,) = plain_means(rows, [], plan, plan.linear_fit("value")).itertuples()
    assert (found.ratings, found.listeners, found.mean) == (96, 12, pytest.approx(grid.mean()))
    assert found.upper - found.mean == pytest.approx(
        stats.t.ppf(0.975, df) * (squares.sum() / 96) ** 0.5, rel=0.01
    )


def test_with_many_listeners_a_rating_is_known_as_well_as_its_speakers_allow():
    rows = trials(150, sets=1, systems=1, speakers=8)
    rows = rated(rows, np.linspace(-1.5, 1.5, 8)[rows["speaker"].cat.codes])
    over_speakers = stats.ttest_1samp(rows.groupby("speaker")["rating"].mean(), 0).confidence_interval()
    found = table(rows, "means").iloc[0]
    assert (found["lower"], found["upper"]) == pytest.approx(over_speakers, abs=0.05)


def test_the_mean_is_of_the_ratings_however_unequally_listeners_gave_them():
    rows = rated(trials(sets=1))
    rows = rows[(rows["listener"].cat.codes < 3) | (rows["speaker"].cat.codes < 3)]
    expected = rows.groupby("system")["rating"].agg(["size", "mean"])
    assert table(rows, "means")[["ratings", "mean"]].to_numpy() == pytest.approx(expected.to_numpy())


@pytest.mark.parametrize("listeners", [2, 3, 20])
def test_intervals_end_within_the_scale_and_are_never_a_point(listeners):
    rows = rated(trials(listeners))
    rows.loc[(rows["system"] == "system 1") & (rows["speaker_set"] == "set 1"), "rating"] = 5
    means = table(rows, "means")
    assert (means["lower"] >= 1).all()
    assert (means["upper"] <= 5).all()
    assert (means["lower"] < means["upper"]).all()
    assert means["mean"].between(means["lower"], means["upper"]).all()


def test_a_scale_with_its_own_values_is_reported_in_them():
    rows = rated(trials(systems=1))
    signed = Question("quality", scale=tuple("abcde"), type="scale", values=(-2, -1, 0, 1, 2))
    columns = ["mean", "lower", "upper"]
    plain, own = table(rows, "means")[columns], table(rows, "means", signed)[columns]
    assert own.to_numpy() == pytest.approx(plain.to_numpy() - 3)


def test_predicted_shares_follow_the_observed_ones_unless_a_system_splits_the_listeners():
    rows = rated(trials(60, sets=1, systems=2, crossed=True))
    shares = table(rows, "rating_shares")
    assert shares["predicted"].to_numpy() == pytest.approx(shares["observed"].to_numpy(), abs=0.04)
    assert not any("poorly" in note for note in analyse_ratings(rows, SCALE, Options()).notes)

    either_end = np.random.default_rng(1).choice([1, 5], len(rows))
    split = rows.assign(rating=rows["rating"].mask(rows["system"] == "system 1", either_end))
    assert any("poorly" in note for note in analyse_ratings(split, SCALE, Options()).notes)


def test_answers_that_lack_a_term_stay_in_the_plain_mean():
    rows = rated(trials(systems=1))
    rows["dialect"] = np.array(["", "north", "south"])[rows["listener"].cat.codes % 3]
    section = analyse_ratings(rows, SCALE, Options(terms=("dialect",)))
    means = next(each.rows for each in section.tables if each.name == "means")
    assert list(means["mean"]) == pytest.approx(list(rows.groupby("speaker_set")["rating"].mean()))
    assert (means["lower"] < means["mean"]).all()
