import numpy as np
import pandas as pd
import pytest

from soundalike.analysis.listeners.agreement import (
    agreement_with_the_rest,
    krippendorff_alpha,
    reliability_of_means,
)
from soundalike.app.exchange.dataset import Dataset
from support.simulated_results import analysed, only, paper_study, rows_of, section_of, speakers

_ = np.nan
# The worked example of Krippendorff's "Computing Krippendorff's alpha-reliability": observers by units.
OBSERVERS = [
    [1, 2, 3, 3, 2, 1, 4, 1, 2, _, _, _],
    [1, 2, 3, 3, 2, 2, 4, 1, 2, 5, _, 3],
    [_, 3, 3, 3, 2, 3, 4, 2, 2, 5, 1, _],
    [1, 2, 3, 3, 2, 4, 4, 1, 2, 5, 1, _],
]
# Shrout and Fleiss (1979), table 2: targets by judges.
TARGETS = [[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7]]


@pytest.mark.parametrize(("ordinal", "published"), [(False, 0.743), (True, 0.815)])
def test_alpha_is_krippendorffs(ordinal, published):
    long = pd.DataFrame(OBSERVERS).melt().dropna()
    assert krippendorff_alpha(long["variable"], long["value"], ordinal=ordinal) == pytest.approx(
        published, abs=5e-4
    )


def test_the_reliability_of_means_is_icc_1_k():
    long = pd.DataFrame(TARGETS).T.melt()
    assert reliability_of_means(long["variable"], long["value"]) == pytest.approx(0.44, abs=0.005)


def test_repeats_are_counted_and_modelled_but_do_not_pass_for_agreement(tmp_path):
    trials = only(paper_study(speakers(per_set=6), listeners=8), "similarity").trials
    once = rows_of(analysed(tmp_path, Dataset(trials)), "agreement_listeners").iloc[0]
    report = analysed(tmp_path, Dataset(pd.concat([trials, trials])))
    twice = rows_of(report, "agreement_listeners").iloc[0]
    assert (once["repeats"], twice["repeats"], report.models[0].fit.rows) == (0, 96, 192)
    assert twice["Krippendorff α"] == once["Krippendorff α"]


def test_means_that_vary_less_than_chance_have_no_reliability_and_not_a_negative_one():
    assert reliability_of_means(pd.Series([0, 0, 1, 1]), pd.Series([1.0, 5, 2, 5])) == 0


def test_a_listeners_agreement_is_their_correlation_with_the_others_mean():
    wide = pd.DataFrame(OBSERVERS)
    long = wide.rename_axis("listener").reset_index().melt("listener", var_name="unit", value_name="answer")
    found = agreement_with_the_rest(long.dropna(), choices=False).set_index("listener")
    for listener, own in wide.iterrows():
        others = wide.drop(listener).mean()
        assert found.loc[listener, "agreement"] == pytest.approx(own.corr(others))
        assert found.loc[listener, "answers_compared"] == (own.notna() & others.notna()).sum()


def test_for_two_listeners_choices_it_is_cohens_kappa():
    # Both say yes 20 times and no 15 times: 70% agreement where chance gives 50%.
    pairs = [("yes", "yes")] * 20 + [("yes", "no")] * 5 + [("no", "yes")] * 10 + [("no", "no")] * 15
    wide = pd.DataFrame(pairs, columns=["a", "b"]).rename_axis("unit").reset_index()
    long = wide.melt("unit", var_name="listener", value_name="answer")
    assert agreement_with_the_rest(long, choices=True)["agreement"].tolist() == pytest.approx([0.4, 0.4])


def test_careless_listeners_head_the_table_and_are_named(tmp_path):
    trials = only(paper_study(speakers(), listeners=15), "similarity").trials.copy()
    trials.loc[trials["listener"] == "L0003", "rating"] = 4.0
    trials.loc[trials["listener"] == "L0007", "rating"] = 6 - trials["rating"]
    report = analysed(tmp_path, Dataset(trials))
    lowest = rows_of(report, "agreement_lowest")
    assert lowest["listener"].tolist()[:2] == ["L0007", "L0003"]
    assert lowest.iloc[1][["agreement", "commonest_answer_percent"]].tolist() == [0, 100]
    (note,) = section_of(report, "agreement").notes
    assert "2 listeners of 15 agreed with the rest no more than chance would: L0007 and L0003." in note
