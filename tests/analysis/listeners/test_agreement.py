import numpy as np
import pandas as pd
import pytest

from soundalike.analysis.listeners.agreement import krippendorff_alpha, reliability_of_means
from soundalike.app.exchange.dataset import Dataset
from support.simulated_results import analysed, only, paper_study, rows_of, speakers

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
