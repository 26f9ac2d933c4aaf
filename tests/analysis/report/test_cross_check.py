import copy
from dataclasses import replace
from importlib.util import find_spec

import pytest

from soundalike.analysis.models import clmm
from soundalike.analysis.results import Section
from soundalike.stimuli.progress import silent
from support.simulated_results import analysed, distances, only, paper_study, rows_of, speakers

pytestmark = [pytest.mark.pymer, pytest.mark.skipif(not find_spec("pymer4"), reason="needs the r extra")]


def test_r_agrees_with_each_kind_of_model_and_exposes_a_wrong_one(tmp_path):
    from soundalike.analysis.report.cross_check import cross_checked

    cells = speakers(("标准", "a b"), ["x"], per_set=4)
    study = only(paper_study(cells, listeners=8), "similarity")
    report = analysed(tmp_path, study, distances=distances(cells))
    models = {model.name: model for model in report.models}
    right = [
        models[name] for name in ("similarity_concluding", "distances_divergence", "distances_published")
    ]
    ratings = right[0].data
    probit = clmm(ratings, "rating ~ speaker_set + (1|listener) + (1|speaker)", link="probit", reml=True)
    right.append(replace(right[0], name="probit", fit=probit))
    wrong = replace(right[1], name="wrong", fit=copy.copy(right[1].fit))
    other = models["distances_d_oc"].fit
    wrong.fit.loglik, wrong.fit.coefficients = other.loglik, other.coefficients
    checked = cross_checked(replace(report, sections=(Section(models=(*right, wrong)),)), silent)

    rows = rows_of(checked, "cross_check_differences").set_index("in_R")
    assert list(rows.index) == ["ordinal clmm", "pymer4 lmer", "pymer4 lmer", "ordinal clmm", "pymer4 lmer"]
    differences = rows.drop(columns="model").abs().to_numpy()
    assert (differences[:4] < [0.001, 0.002, 0.01]).all()
    assert (differences[4] > 0.1).all()
