from dataclasses import replace

import pandas as pd
import pytest

from soundalike.analysis.listeners.funnel import analyse_listeners
from soundalike.analysis.listeners.sensitivity import retained_by
from soundalike.analysis.results import Question
from soundalike.app.exchange.dataset import Dataset
from support.simulated_results import analysed, only, paper_study, rows_of, section_of, speakers

LISTENERS = pd.DataFrame(
    [
        ("a", True, "", "", "true", "phone", "2"),
        ("b", True, "", "one_answer;no_headphones", "true", "computer", "1"),
        ("c", False, "timing;no_headphones", "", "", "phone", "1"),
        ("d", False, "timing", "", "false", "phone", "1"),
        ("e", False, "withdrawn", "", "", "phone", ""),
        ("f", False, "", "", "", "phone", ""),
    ],
    columns=["listener", "included", "reasons", "flags", "headphone_test_passed", "device", "familiar"],
)


def test_a_listener_leaves_the_funnel_once_at_their_first_reason():
    section = analyse_listeners(LISTENERS, (Question("familiar", "ordinal", ("no", "yes")),))
    funnel, headphones, questionnaire = (table.rows.to_numpy().tolist() for table in section.tables)
    assert funnel == [
        ["withdrew", 1, 5, 1, 0],
        ["reported no headphones", 1, 4, 1, 1],
        ["answered impossibly fast", 1, 3, 2, 0],
        ["gave one answer throughout", 0, 3, 0, 1],
        ["no reason recorded", 1, 2, 0, 0],
    ]
    assert headphones[1:] == [["device", "computer", 1, 100], ["device", "phone", 2, 50]]
    assert questionnaire == [["familiar", "no", 1, 50], ["familiar", "yes", 1, 50]]


def test_the_papers_rules_are_its_own_four_and_withdrawal_always_holds():
    assert retained_by(LISTENERS) == {"study": set("ab"), "paper": set("adf"), "none": set("abcdf")}


def test_a_conclusion_that_rests_on_the_exclusions_is_named(tmp_path):
    study = only(paper_study(speakers(systems=["alder"]), listeners=15, excluded=15), "similarity")
    listeners = study.listeners.assign(reasons=[""] * 15 + ["no_headphones"] * 15)
    excluded = study.trials["listener"].isin(listeners["listener"][15:])
    trials = study.trials.assign(rating=study.trials["rating"].mask(excluded, 6 - study.trials["rating"]))
    report = analysed(tmp_path, replace(study, trials=trials, listeners=listeners))
    paper, none = section_of(report, "sensitivity").findings
    assert paper.endswith("(15 listeners), the verdict stands.")
    assert "(30 listeners), the verdict changes for 1 of 1 test: “similarity: standard − accented”" in none

    row = rows_of(report, "sensitivity_tests").iloc[0]
    for column, rows in (("estimate", trials[~excluded]), ("estimate_none", trials)):
        alone = section_of(analysed(tmp_path, Dataset(rows)), "similarity").effects[0]
        assert row[column] == pytest.approx(alone.estimate, abs=1e-4)


def test_a_listener_who_is_still_underway_is_not_called_excluded():
    listeners = LISTENERS.head(4).assign(reasons=["", "", "incomplete", "incomplete"], flags="")
    section = analyse_listeners(listeners.assign(underway=[False, False, True, False]), ())
    assert "Of the rest, 1 is still underway" in section.findings[0]
    assert section.tables[0].rows.to_numpy().tolist() == [["did not finish", 1, 2, 1, 0]]
