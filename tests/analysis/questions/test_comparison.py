import numpy as np
import pytest

from soundalike.analysis.results import Question
from support.standard_tests import advantage, paired, section_for, told

CMOS = Question("cmos", scale=tuple("abcdefg"), type="comparison", values=tuple(range(-3, 4)))
QUALITIES = {"original": 0, "alder": 0, "birch": -1, "cedar": -1}


def signed(pairings, lean=0.0, **design):
    rng = np.random.default_rng(1)
    rows = paired(rng, pairings, **design)
    value = (advantage(rows, QUALITIES) + lean * rows["side"] + rng.normal(0, 0.7, len(rows))).round()
    return rows.assign(rating=value.clip(-3, 3) + 4)


def test_scores_face_the_system_and_a_baseline_ranks_with_the_rest():
    trials = signed([(name, "original") for name in ("alder", "birch", "cedar")], lean=0.4)
    section, tables = section_for(trials, CMOS, margin=0.3)
    scores = tables["scores"].set_index("system")
    assert scores["mean"].to_dict() == pytest.approx(
        (trials.groupby("tested_system")["rating"].mean() - 4).to_dict()
    )
    assert (scores["p_holm"] < 0.05).to_dict() == {"alder": False, "birch": True, "cedar": True}
    groups = tables["systems"].set_index("system")["group"].to_dict()
    assert groups == {"original": "a", "alder": "a", "birch": "b", "cedar": "b"}
    assert tables["side_bias"]["estimate"][0] == pytest.approx(0.4, abs=0.06)
    for words in (
        "reliably worse",
        "alder was equivalent to real speech",
        "favoured the sound that came first",
    ):
        assert words in told(section)


def test_a_system_that_mostly_came_first_is_not_credited_with_the_side_bias():
    section, tables = section_for(signed([("alder", "original")], lean=0.6, first_share=0.8), CMOS)
    score = tables["scores"].iloc[0]
    assert score["mean"] > 0.25
    assert score["lower"] < 0 < score["upper"]
    assert "not reliably different" in told(section)


def test_a_pairing_named_both_ways_round_is_one_pairing():
    scores = section_for(signed([("alder", "birch"), ("birch", "alder")]), CMOS)[1]["scores"]
    assert (list(scores["system"]), scores["ratings"][0]) == (["alder"], 768)
    assert scores["mean"][0] == pytest.approx(1, abs=0.1)


def test_pairings_that_share_no_system_are_not_put_in_one_ranking():
    section, tables = section_for(signed([("alder", "original"), ("birch", "cedar")], items=1), CMOS)
    assert "systems" not in tables
    assert any("cannot be put in one ranking" in note for note in section.notes)
