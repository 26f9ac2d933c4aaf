import copy
import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from soundalike.analysis.layout import Layout
from soundalike.analysis.models import holm
from soundalike.analysis.ratings import analyse_ratings
from soundalike.analysis.report.findings import Evidence, Finding, Tally, percent
from soundalike.analysis.results import Effect, Options, Question, Report, Section
from support.ratings import rated

ROWS = pd.DataFrame({"system": ["{a}", "{a}", "b"], "value": [2.0, 5.0, 1.0]})
SCALE = Question("quality", scale=tuple("12345"), type="scale")


def test_a_finding_is_a_sentence_that_keeps_its_numbers():
    own = Tally(ROWS).where(system="{a}")
    finding = Finding("{a} averaged ", own.mean("value"), Finding(" over ", own.count("rating")), ".")
    assert json.dumps(finding) == '"{a} averaged 3.50 over 2 ratings."'
    kept = [(each.value, each.where) for each in copy.deepcopy(finding).observed]
    assert kept == [(3.5, {"system": ("{a}",)}), (2, {"system": ("{a}",)})]


@pytest.mark.parametrize(("share", "text"), [(0, "0%"), (0.004, "0.4%"), (0.9996, "99.9%"), (1, "100%")])
def test_only_all_is_a_hundred_percent(share, text):
    assert percent(share) == text


@given(st.lists(st.floats(-5, 5), min_size=1, max_size=6), st.integers(2, 60))
def test_the_interval_in_a_sentence_excludes_zero_just_when_the_sentence_says_reliable(statistics, df):
    adjusted, reach = holm(2 * stats.t.sf(np.abs(statistics), df)), stats.t.ppf(0.975, df)
    for t, p in zip(statistics, adjusted, strict=True):
        effect = Effect("m", "system", "b − a", t, t - reach, t + reach, p, "", 1, df, len(statistics))
        evidence = effect.evidence()
        assert (evidence.lower > 0 or evidence.upper < 0) == effect.reliable
        assert ("Holm p" in str(evidence)) == (len(statistics) > 1)


def test_evidence_leaves_out_what_is_not_known():
    assert str(Evidence(0.7, unit="%", remark="too few for an interval")) == "(70%; too few for an interval)"


def test_five_sentences_open_the_report_and_every_section_gets_its_first():
    sections = tuple(Section(name, headlines=tuple(Finding(name + n) for n in "123")) for name in "abc")
    report = Report("", False, sections, (), (), Options(), {})
    assert [finding for _, finding in report.headlines] == ["a1", "a2", "b1", "b2", "c1"]


@pytest.fixture(scope="module")
def trials():
    return Layout(systems=1, speakers=15, trials=30).answers(30, np.random.default_rng(1))


def test_the_opening_sentence_gives_the_difference_in_scale_points(trials):
    rows = rated(trials, 1.5 * trials["speaker_set"].cat.codes)
    lower, higher = rows.groupby("speaker_set")["rating"].mean()
    (headline,) = analyse_ratings(rows, SCALE, Options()).headlines
    assert headline.startswith(f"Quality was higher for set 2 speakers (mean {higher:.2f}) than for set 1")
    (evidence,) = headline.evidence
    assert (evidence.lower + evidence.upper) / 2 == pytest.approx(higher - lower, abs=0.03)


def test_no_reliable_difference_says_how_large_one_could_be(trials):
    rows = rated(trials, np.tile(np.linspace(-1, 1, 15), 2)[trials["speaker"].cat.codes])
    means = rows.groupby(["speaker_set", "speaker"], observed=True)["rating"].mean()
    bound = np.abs(stats.ttest_ind(means["set 1"], means["set 2"]).confidence_interval()).max()
    (headline,) = analyse_ratings(rows, SCALE, Options()).headlines
    assert "did not differ reliably" in headline
    assert float(headline.split("up to ")[1].split()[0]) == pytest.approx(bound, abs=0.03)


def test_a_comparison_of_the_second_sound_with_the_first_is_described_and_not_tested(trials):
    rows = rated(trials, 3.0 * trials["speaker_set"].cat.codes)
    section = analyse_ratings(rows, replace(SCALE, follows_side=True), Options())
    assert (section.effects, section.models) == ((), ())
    assert "not tested" in section.findings[0]
