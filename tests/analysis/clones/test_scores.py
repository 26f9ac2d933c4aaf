import numpy as np
import pandas as pd
import pytest
from scipy import stats

from soundalike.app.exchange.dataset import Dataset
from support.simulated_results import accent_study, analysed, only, paper_study, rows_of, section_of, speakers

STUDY, SCORES = accent_study()


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    return analysed(tmp_path_factory.mktemp("sweep"), STUDY, scores=SCORES, terms=["alpha"])


def test_scores_are_averaged_by_system(report):
    means = rows_of(report, "scores_means").set_index("system")
    assert means["UTMOS"].to_dict() == pytest.approx(SCORES.groupby("system")["utmos"].mean().to_dict())


def test_each_score_meets_only_the_answers_that_it_stands_in_for(report):
    rows = rows_of(report, "scores_correlations").set_index(["answers", "score"])
    assert set(rows.index) == {
        ("accent identification accuracy", "accent probability"),
        ("rated accent strength", "accent probability"),
        ("rated naturalness", "UTMOS"),
        ("transcription error rate", "word error rate"),
    }
    rated = only(STUDY, "naturalness").trials.groupby("recording")["rating"].mean()[SCORES["recording"]]
    expected = stats.spearmanr(rated, SCORES["utmos"]).statistic
    assert rows.loc[("rated naturalness", "UTMOS"), "rho"] == pytest.approx(expected)


def test_ratings_and_scores_are_followed_along_alpha(report):
    (finding,) = section_of(report, "alpha").findings
    for trend in (
        "rated accent strength rose",
        "rated naturalness fell",
        "UTMOS fell",
        "word error rate rose",
    ):
        assert trend in finding
    sweep = rows_of(report, "alpha_sweep").set_index(["measure", "accent", "alpha"])["estimate"]
    rated = only(STUDY, "accent_strength").trials.query("system == 'Hindi_0.6'")["rating"]
    assert sweep["Rated accent strength", "Hindi", 0.6] == pytest.approx(rated.mean())


def test_the_error_rate_of_transcriptions_has_its_planted_slope(report):
    (effect,) = section_of(report, "transcription").effects
    assert effect.reliable
    assert effect.estimate == pytest.approx(0.2, abs=0.07)


def test_comments_are_listed_as_typed(report):
    assert list(rows_of(report, "comment_comments")["response"]) == ["听起来像机器 <b>", "=1+1"]


def test_ratings_of_originals_never_count_for_their_pairs_clone(tmp_path):
    trials = only(paper_study(speakers(), listeners=6), "intelligibility").trials.drop(columns="recording")
    clones = trials[trials["source"] == "clone"].groupby("stimulus")["rating"].mean()
    scores = pd.DataFrame({"recording": clones.index, "wer": np.exp(-clones.to_numpy())})
    assert rows_of(analysed(tmp_path, Dataset(trials), scores=scores), "scores_correlations")[
        "rho"
    ].item() == pytest.approx(-1)


def test_a_score_is_said_to_be_of_the_recordings_that_have_it(tmp_path):
    scores = SCORES[["recording", "wer", "utmos"]].assign(wer=SCORES["wer"].mask(SCORES.index < 7))
    (finding,) = section_of(analysed(tmp_path, scores=scores), "scores").findings
    assert "word error rate for 21 recordings and UTMOS for 28 recordings" in finding


def test_a_metric_of_the_users_own_meets_every_rated_question(tmp_path):
    scores = SCORES[["recording"]].assign(nisqa=SCORES["utmos"])
    rows = rows_of(analysed(tmp_path, only(STUDY, "naturalness"), scores=scores), "scores_correlations")
    assert list(rows["score"]) == ["nisqa"]
    assert rows["lower"].item() > 0
