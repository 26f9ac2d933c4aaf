import numpy as np
import pandas as pd
import pytest

from soundalike.analysis.results import Question
from support.standard_tests import everything_heard, section_for, told

REAL_FAKE = Question("detection", "categorical", type="real_fake")


def answered(rows, evidence, criterion):
    rng = np.random.default_rng(1)
    caution = rng.normal(0, 0.6, rows["listener"].nunique())[rows["listener"].astype(int)]
    said = evidence + rng.normal(size=len(rows)) > criterion + caution - caution.mean()
    return rows.assign(said_signal=said * 1.0, response=np.where(said, "yes", "no"))


def real_or_fake(d_primes, criterion=0.8, **size):
    rows = everything_heard(["original", *d_primes], **size)
    rows["signal"] = (rows["system"] != "original") * 1.0
    return answered(rows, rows["system"].map(d_primes).fillna(0), criterion)


def test_each_fake_is_set_against_real_speech():
    planted = {"birch": 2.0, "cedar": 1.0, "alder": 0.0}
    trials = real_or_fake(planted, listeners=30)
    section, tables = section_for(trials, REAL_FAKE)
    table, rates = tables["systems"].set_index("system"), trials.groupby("system")["said_signal"].mean()
    assert table["d_prime"].to_dict() == pytest.approx(planted, abs=0.2)
    assert table["bias"].to_dict() == pytest.approx(
        {name: 0.8 - d / 2 for name, d in planted.items()}, abs=0.15
    )
    assert list(table["hit_rate"]) == pytest.approx(list(rates[table.index]))
    assert set(table["false_alarm_rate"]) == {rates["original"]}
    assert "reliably above zero for 2 of the 3 systems; it was not for alder" in told(section)


def test_a_system_with_both_kinds_of_trial_has_its_own_false_alarms():
    rows = pd.concat(
        everything_heard(["original", "alder"], 40).assign(signal=signal) for signal in (0.0, 1.0)
    )
    rows = rows.assign(stimulus=rows["stimulus"] + rows["signal"].astype(str)).reset_index(drop=True)
    evidence = np.where(rows["system"] == "alder", 0.5 + rows["signal"], 2 * rows["signal"])
    question = Question("speaker", "categorical", type="same_different")
    table = section_for(answered(rows, evidence, 1), question)[1]["systems"].set_index("system")
    assert table["d_prime"].to_dict() == pytest.approx({"original": 2, "alder": 1}, abs=0.25)


def test_no_false_alarms_still_give_a_d_prime_and_a_note():
    trials = real_or_fake({"alder": 6.0}, criterion=6, items=1)
    section, tables = section_for(trials, REAL_FAKE)
    assert tables["systems"]["false_alarm_rate"][0] == 0
    assert 0 < tables["systems"]["d_prime_lower"][0] < np.inf
    assert any("one contrary answer" in note for note in section.notes)


def test_without_real_trials_there_is_no_d_prime():
    trials = real_or_fake({"alder": 1.0}, items=1).query("signal == 1")
    assert "d′ needs trials with 1 and trials with 0" in told(section_for(trials, REAL_FAKE)[0])
