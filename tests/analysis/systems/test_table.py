import numpy as np
import pandas as pd
import pytest

from soundalike.analysis.results import Question
from support.standard_tests import everything_heard, rated, section_for, told

LABELS = ("Bad", "Poor", "Fair", "Good", "Excellent")
MOS = Question("quality", scale=LABELS, type="quality", prompt="How good is it?")
QUALITIES = {"original": 4.3, "alder": 2.0, "birch": 3.5, "cedar": 3.5, "fir": 4.3}


@pytest.fixture(scope="module")
def trials():
    return rated(np.random.default_rng(1), QUALITIES)


@pytest.fixture(scope="module")
def result(trials):
    return section_for(trials, MOS)


def test_the_table_has_plain_means_and_the_models_order_and_letters(trials, result):
    table = result[1]["systems"]
    assert " ".join(table) == "system ratings listeners mean lower upper estimate rank group"
    table = table.set_index("system")
    assert table["mean"].to_dict() == pytest.approx(trials.groupby("system")["rating"].mean().to_dict())
    assert table["group"].to_dict() == {"original": "a", "fir": "a", "birch": "b", "cedar": "b", "alder": "c"}
    assert list(table["rank"]) == [1, 2, 3, 4, 5]
    assert table["estimate"].is_monotonic_decreasing


def test_the_leader_is_synthetic_and_a_large_p_is_not_called_equivalence(result):
    section, _ = result
    assert section.headlines[0].startswith("Of the 4 synthetic systems, fir ranked first")
    assert "reliably ahead of all the others" in section.headlines[0]
    assert "of real speech, not a reliable difference" in told(section)
    assert "equivalent" not in told(section)
    assert any("does not show that a system is as good" in note for note in section.notes)


@pytest.mark.parametrize(
    ("margin", "words"), [(0.3, "fir was equivalent to real speech"), (0.03, "no system was shown to be")]
)
def test_a_margin_makes_as_good_as_real_speech_a_test(trials, margin, words):
    assert words in told(section_for(trials, MOS, margin=margin)[0])


def test_the_methods_give_the_question_its_labels_and_the_numbers(result):
    methods = " ".join(result[0].methods)
    assert "16 listeners gave 1,920 ratings, 120 each and 384 for each of the 5 systems" in methods
    assert "“How good is it?”, with the scale 1 “Bad”, 2 “Poor”" in methods


def test_a_system_that_drew_the_kind_listeners_does_not_lead_and_a_note_says_why():
    rng = np.random.default_rng(1)
    rows = everything_heard(["lucky", "better", "common"], speakers=3)
    kind = rows["listener"].astype(int) < 8
    latent = 2 + 1.5 * kind + 0.7 * (rows["system"] == "better") + rng.normal(0, 0.6, len(rows))
    heard = (rows["system"] == "common") | (kind == (rows["system"] == "lucky"))
    section, tables = section_for(rows.assign(rating=latent.round().clip(1, 5))[heard], MOS)
    table = tables["systems"].set_index("system")
    assert (table["mean"].idxmax(), table["rank"].idxmin()) == ("lucky", "better")
    assert any("order differs" in note and "better above" in note for note in section.notes)


def test_a_system_gains_nothing_by_skipping_the_hard_speakers():
    rng = np.random.default_rng(1)
    rows = everything_heard(["alder", "birch", "skipper"], items=2)
    hard = rows["speaker"].astype(int) < 3
    latent = 4 - 2 * hard - 0.5 * (rows["system"] == "skipper") + rng.normal(0, 0.6, len(rows))
    rows = rows.assign(rating=latent.round().clip(1, 5), speaker_set=np.where(hard, "hard", "easy"))
    table = section_for(rows[~(hard & (rows["system"] == "skipper"))], MOS)[1]["systems"].set_index("system")
    assert (table["mean"].idxmax(), table["rank"].idxmax()) == ("skipper", "skipper")


def test_real_speech_that_always_got_the_top_rating_ranks_first_without_a_letter(trials):
    perfect = trials.assign(rating=trials["rating"].mask(trials["system"] == "original", 5))
    section, tables = section_for(perfect[perfect["item"] == "0"], MOS)
    assert tuple(tables["systems"].iloc[0][["system", "rank", "group"]]) == ("original", 1, "")
    assert "below the 5.00 of real speech" in told(section)


def test_two_voices_give_results_for_these_speakers(trials):
    section, _ = section_for(trials[trials["speaker"].isin(["0", "1"])], MOS)
    assert "for these 2 speakers" in section.headlines[0]


def test_the_lowest_error_rate_ranks_first(trials):
    errors = trials[trials["item"] == "0"].assign(score=lambda rows: (5 - rows["rating"]) / 4, rating=np.nan)
    table = section_for(errors, Question("typed", "numeric", type="transcription"))[1]["systems"]
    assert table["system"].iloc[-1] == "alder"


def test_mushra_has_medians_and_leaves_its_controls_out_of_the_contest():
    rng = np.random.default_rng(1)
    levels = {"original": 120, "mid_anchor": 75, "alder": 60, "birch": 40}
    rows = everything_heard(levels, listeners=8, speakers=3, items=2)
    role = rows["system"].map({"original": "hidden_reference", "mid_anchor": "mid_anchor"}).fillna("test")
    score = (rows["system"].map(levels) + rng.normal(0, 12, len(rows))).round().clip(0, 100)
    rows = rows.assign(score=score, slot_role=role, trial=rows["listener"] + rows["speaker"] + rows["item"])
    section, tables = section_for(rows, Question("quality", "numeric", type="mushra"))
    table = tables["systems"].set_index("system")
    pd.testing.assert_series_equal(
        table["median"].sort_index(), rows.groupby("system")["score"].median(), check_names=False
    )
    assert table["upper"].max() <= 100
    assert section.headlines[0].startswith("Of the 2 synthetic systems, alder ranked first")
