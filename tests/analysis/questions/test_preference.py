from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from soundalike.analysis.results import Question
from support.standard_tests import advantage, paired, section_for, told

AB = Question("preference", "categorical", type="preference")


def chosen(rng, rows, chance, ties=0.0):
    tie = rng.random(len(rows)) < ties
    response = rows["tested_system"].where(rng.random(len(rows)) < chance, rows["baseline_system"])
    return rows.assign(response=response.mask(tie, ""), tie=tie * 1.0)


def test_all_three_shares_are_plain_and_the_sentence_is_the_winners():
    rng = np.random.default_rng(1)
    trials = chosen(rng, paired(rng, [("alder", "birch")]), 0.25, ties=0.2)
    section, tables = section_for(trials, AB)
    alder, neither, birch = (trials["response"].eq(name).mean() for name in ("alder", "", "birch"))
    assert list(tables["shares"].filter(like="share_").iloc[0]) == pytest.approx([alder, neither, birch])
    assert section.findings[0].startswith(
        f"Listeners chose birch over alder in {birch:.0%} of 384 trials, alder in {alder:.0%} and neither in "
        f"{neither:.0%}; with ties split, that is reliably above an even split"
    )


def test_one_ranking_gives_back_the_planted_log_odds_despite_a_side_bias():
    rng = np.random.default_rng(1)
    qualities = {"alder": -1.0, "birch": 1.0, "cedar": 0.0, "fir": 0.0}
    rows = paired(rng, list(combinations(qualities, 2))[1:], first_share=0.7)
    section, tables = section_for(
        chosen(rng, rows, expit(advantage(rows, qualities) + 0.5 * rows["side"])), AB
    )
    systems = tables["systems"].set_index("system")
    assert systems["estimate"].to_dict() == pytest.approx(qualities, abs=0.15)
    assert systems["group"].to_dict() == {"birch": "a", "cedar": "b", "fir": "b", "alder": "c"}
    assert "birch ranked first of the 4 systems" in section.headlines[0]
    assert "favoured the sound that came first" in told(section)


def test_a_system_that_always_wins_has_a_finite_first_place():
    rng = np.random.default_rng(1)
    rows = paired(rng, [("alder", "birch"), ("alder", "cedar"), ("birch", "cedar")], items=1)
    first = section_for(chosen(rng, rows, np.where(rows["tested_system"] == "alder", 1, 0.5)), AB)[1][
        "systems"
    ]
    assert (first["system"][0], first["group"][0], np.isfinite(first["estimate"][0])) == ("alder", "a", True)


@pytest.mark.parametrize("names", [("xtts;a=1", "xtts;a=0"), ("a;b", "a"), ("alder", "birch")])
def test_a_released_export_is_read_whatever_the_systems_are_called(names):
    one, other = names
    trials = pd.DataFrame(
        {"listener": [f"L{n % 10}" for n in range(73)], "response": [one] * 37 + [other] * 36}
    )
    trials = trials.assign(options=";".join(sorted(names)), stimulus="pair", kind="test")
    section, tables = section_for(trials, AB)
    assert f"{one} over {other} in 51% of 73 trials, not reliably different" in told(section)
    assert len(tables["shares"]) == 1
    assert any("side bias is unknown" in note for note in section.notes)


def test_a_response_that_names_neither_system_is_refused_by_name():
    rng = np.random.default_rng(1)
    trials = chosen(rng, paired(rng, [("alder", "birch")], items=1), 0.5).replace(
        {"response": {"birch": "B"}}
    )
    assert "The response 'B' is neither alder nor birch" in told(section_for(trials, AB)[0])
