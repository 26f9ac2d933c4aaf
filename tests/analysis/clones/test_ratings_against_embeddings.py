import numpy as np
import pytest
from scipy import stats

from soundalike.app.exchange.dataset import Dataset
from support.simulated_results import analysed, distances, only, paper_study, rows_of, section_of, speakers

CELLS = speakers()
STUDY = Dataset(only(paper_study(CELLS, listeners=20), "similarity").trials)
MEANS = STUDY.trials.groupby("stimulus")["rating"].mean()


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    pairs = (1 - MEANS / 5).rename("distance").reset_index()
    pairs.loc[pairs["stimulus"] == MEANS.idxmax(), "distance"] = 1.5
    table = distances(CELLS).assign(reliability=0.8)
    return analysed(tmp_path_factory.mktemp("comparison"), STUDY, distances=table, pair_distances=pairs)


def test_an_accent_effect_that_only_listeners_hear_shows_in_their_interval_alone(report):
    rows = rows_of(report, "comparison_effects").query("effect == 'standard − accented'").set_index("measure")
    assert 0 < rows.loc["similarity, in logits", "lower"] < 1.2 < rows.loc["similarity, in logits", "upper"]
    for measure in ("divergence", "original–clone distance"):
        assert rows.loc[measure, "lower"] < 0 < rows.loc[measure, "upper"]


def test_the_correlation_is_over_speakers_and_is_told_in_words(report):
    rated = STUDY.trials.groupby("speaker")["rating"].mean()[CELLS["speaker"]]
    expected = stats.spearmanr(rated, distances(CELLS)["d_oc"]).statistic
    assert rows_of(report, "comparison_correlations")["rho"].iloc[0] == pytest.approx(expected)
    assert section_of(report, "comparison").findings[1].startswith("Rated similarity fell with the distance")


def test_the_planted_disagreement_comes_first(report):
    first = rows_of(report, "comparison_disagreements").iloc[0]
    assert (first["stimulus"], first["rank_by_encoder"]) == (MEANS.idxmax(), 20)


def test_an_unrelated_distance_leaves_the_accent_effect_and_has_no_test(report):
    adjusted = rows_of(report, "comparison_adjusted")
    assert adjusted["estimate"].iloc[1] == pytest.approx(adjusted["estimate"].iloc[0], abs=0.2)
    assert list(adjusted["reliability_of_distance"]) == pytest.approx([0.8, 0.8])
    assert "p" not in adjusted


def test_a_distance_that_carries_the_accent_effect_removes_it(tmp_path):
    rated = STUDY.trials.groupby("speaker")["rating"].mean()[CELLS["speaker"]].to_numpy()
    report = analysed(tmp_path, STUDY, distances=distances(CELLS).assign(d_oc=1 - rated / 5))
    before, after = rows_of(report, "comparison_adjusted")["estimate"]
    assert abs(after) < before / 4


def test_speakers_that_do_not_match_are_counted(tmp_path):
    table = distances(CELLS)
    table["speaker"] = np.where(table.index < 3, "x" + table["speaker"], table["speaker"])
    report = analysed(tmp_path, STUDY, distances=table)
    assert any(note.startswith("3 of the 20") for note in section_of(report, "comparison").notes)
    assert rows_of(report, "comparison_correlations")["points"].iloc[0] == 17
