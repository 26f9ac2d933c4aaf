import json

import numpy as np
import pandas as pd
import pytest

from soundalike.analysis.models import bootstrap, clmm, lmm
from soundalike.stimuli.errors import InputError

FORMULA = "rating ~ speaker_set*system + (1|listener) + (1|speaker)"


@pytest.mark.parametrize("options", [{}, {"reml": True}, {"link": "probit"}])
@pytest.mark.parametrize(("system", "rating", "end"), [("C", 5, "ceiling"), ("A", 1, "floor")])
def test_a_cell_at_one_end_is_named_and_the_rest_is_as_if_it_were_absent(study, options, system, rating, end):
    cell = (study.speaker_set == "accented") & (study.system == system)
    fit = clmm(study.assign(rating=study.rating.mask(cell, rating)), FORMULA, **options)
    without = clmm(study[~cell], FORMULA, **options)
    assert f"(speaker_set = accented, system = {system}) is at {end}" in fit.warnings[0]
    assert f"Empty cell: no row has (speaker_set = accented, system = {system})" in without.warnings[0]
    tables = [each.means("system", "speaker_set").contrast("speaker_set").table() for each in (fit, without)]
    assert list(tables[0].estimable) == [name != system for name in "ABC"]
    pd.testing.assert_frame_equal(*tables, rtol=2e-3)
    assert "nan" not in fit.summary().lower()


def test_one_answer_short_of_the_ceiling_is_not_separation(study):
    data = study.assign(rating=study.rating.mask(study.system == "C", 5))
    data.loc[2, "rating"] = 4
    fit = clmm(data, "rating ~ system + (1|listener)")
    assert (fit.warnings, len(fit.coefficients)) == ((), 2)


def test_separation_by_a_covariate_gives_no_estimate_of_it(study):
    fit = clmm(study.assign(rating=study.loudness > 0)[:100], "rating ~ loudness")
    assert "Separation" in fit.warnings[0]
    assert fit.coefficients.empty


def test_unused_levels_are_stated(study):
    data = study[study.rating != 3]
    fit = clmm(data, "rating ~ system", levels={"system": ["D", "B"], "rating": range(1, 7)})
    assert fit.warnings[0] == "system has no rows at D; its reference is B."
    assert fit.warnings[1].startswith("rating 3 and 6 are unused")
    assert list(fit.thresholds.term) == ["1|2", "2|4", "4|5"]


@pytest.mark.parametrize(("model", "response"), [(clmm, "rating"), (lmm, "score")])
def test_a_zero_variance_is_stated_and_leaves_the_model_without_that_term(study, model, response):
    twins = pd.concat([study.assign(twin="a"), study.assign(twin="b")])
    fit = model(twins, f"{response} ~ system + (1|listener) + (1|twin)")
    assert (fit.singular, fit.random[1].sd) == (True, [0])
    assert "SD of (Intercept) by twin is 0" in fit.warnings[0]
    pd.testing.assert_frame_equal(
        fit.coefficients, model(twins, f"{response} ~ system + (1|listener)").coefficients, rtol=1e-3
    )


def test_two_names_for_one_grouping_are_stated_and_share_its_variance(study):
    single = clmm(study, "rating ~ speaker_set + (1|speaker)")
    fit = clmm(study.assign(stimulus=-study.speaker), "rating ~ speaker_set + (1|speaker) + (1|stimulus)")
    assert "speaker and stimulus group the rows alike" in fit.warnings[0]
    assert np.hypot(*(term.sd[0] for term in fit.random)) == pytest.approx(single.random[0].sd[0], rel=1e-3)
    assert fit.coefficients.se[0] == pytest.approx(single.coefficients.se[0], rel=1e-3)


def test_a_fit_that_does_not_converge_shows_no_result(study):
    fit = lmm(study.assign(score=np.sqrt(study.listener)), "score ~ system + (1|listener)")
    assert not fit.converged
    assert "NOT CONVERGED" in fit.summary()
    data = json.loads(json.dumps(fit.to_dict(), allow_nan=False))
    assert data["coefficients"] == data["random"] == []
    assert not fit.means("system").table().estimable.any()
    with pytest.raises(InputError, match="did not converge"):
        bootstrap(fit)


@pytest.mark.parametrize(("model", "response"), [(clmm, "rating"), (lmm, "score")])
def test_one_speaker_per_set_gives_no_test_of_the_sets(study, model, response):
    data = study[study.speaker.isin([0, 6])]
    fit = model(data, f"{response} ~ speaker_set + system + (1|listener) + (1|speaker)", reml=True)
    assert "tell all levels of speaker apart" in fit.warnings[0]
    assert list(fit.coefficients.term) == ["systemB", "systemC"]


def test_a_coefficient_that_an_empty_cell_takes_away_is_not_shown(study):
    data = study[(study.speaker_set != "accented") | (study.system != "B")]
    fit, cells = lmm(data, "score ~ speaker_set*system"), data.groupby(["speaker_set", "system"]).score.mean()
    shown = fit.coefficients.set_index("term").estimate
    assert "systemB" not in shown
    assert shown["systemC"] == pytest.approx(cells["accented", "C"] - cells["accented", "A"])
    assert [warning.code for warning in fit.warnings] == ["empty_cell", "not_estimable"]


def test_thresholds_need_the_reference_cell(study):
    data = study[(study.speaker_set != "accented") | (study.system != "A")]
    fit = clmm(data, "rating ~ speaker_set*system")
    assert fit.thresholds.empty
    assert fit.means("system", "speaker_set").table().estimable.sum() == 5


@pytest.mark.parametrize(
    ("random", "identified"),
    [
        ("(1|listener) + (0+speaker_set|listener)", False),
        ("(speaker_set|speaker)", False),
        ("(0+speaker_set|speaker)", False),
        ("(1|speaker) + (0+speaker_set||speaker)", False),
        ("(speaker_set|listener) + (1|listener:speaker_set)", False),
        ("(system||listener)", True),
        ("(system + loudness|speaker_set)", True),
        ("(1|listener) + (0+speaker_set||listener) + (0+speaker_set||speaker)", True),
    ],
)
def test_variances_that_others_can_make_up_for_are_stated(study, random, identified):
    codes = [warning.code for warning in lmm(study, f"score ~ system + {random}").warnings]
    assert ("not_identified" not in codes) == identified
