import numpy as np
import pandas as pd
import pytest
from scipy import stats

from soundalike.analysis.models import clmm, likelihood_ratio_test, lmm
from soundalike.stimuli.errors import InputError

GROUPS = "(1|listener) + (1|speaker)"


def test_two_categories_make_it_logistic_regression():
    data = pd.DataFrame(
        {"group": ["a"] * 40 + ["b"] * 50, "right": [1] * 10 + [0] * 30 + [1] * 35 + [0] * 15}
    )
    effect = clmm(data, "right ~ group").coefficients.iloc[0]
    assert effect.estimate == pytest.approx(np.log(35 / 15 / (10 / 30)), abs=1e-4)
    assert effect.se == pytest.approx(np.sqrt(1 / 10 + 1 / 30 + 1 / 35 + 1 / 15), rel=1e-4)


def test_a_linear_model_without_random_terms_is_least_squares(study):
    expected = stats.linregress(study.loudness, study.score)
    slope = lmm(study, "score ~ loudness").coefficients.iloc[1]
    assert (slope.estimate, slope.se, slope.p) == pytest.approx(
        (expected.slope, expected.stderr, expected.pvalue), rel=1e-4
    )
    assert slope.df == pytest.approx(len(study) - 2, rel=1e-4)


def test_a_balanced_effect_between_speakers_is_the_t_test_of_their_means(study):
    means = study.groupby("speaker").score.mean()
    expected = stats.ttest_ind(means[:6], means[6:])
    effect = lmm(study, f"score ~ speaker_set + {GROUPS}").coefficients.iloc[1]
    assert (effect.statistic, effect.df, effect.p) == pytest.approx(
        (expected.statistic, 10, expected.pvalue), rel=1e-3
    )


def test_the_small_sample_test_counts_speakers_and_undoes_the_bias_of_their_variance(study):
    ml, reml = (clmm(study, "rating ~ speaker_set + (1|speaker)", reml=reml) for reml in (False, True))
    assert reml.coefficients.df[0] == pytest.approx(10, abs=0.5)
    assert (reml.coefficients.se[0] / ml.coefficients.se[0]) ** 2 == pytest.approx(12 / 10, abs=0.02)


def test_reordering_terms_and_rows_changes_no_labelled_result(study):
    first = clmm(study, "rating ~ system + speaker_set + (1+speaker_set|listener) + (1|speaker)")
    second = clmm(study[::-1], "rating ~ (1|speaker) + speaker_set + (speaker_set|listener) + system")
    assert {term.group: pytest.approx(term.sd, abs=1e-3) for term in first.random} == {
        t.group: t.sd for t in second.random
    }
    tables = [fit.coefficients.set_index("term").sort_index()[["estimate", "se"]] for fit in (first, second)]
    pd.testing.assert_frame_equal(*tables, atol=1e-4)


@pytest.mark.parametrize(("model", "response"), [(clmm, "rating"), (lmm, "score")])
def test_the_units_of_a_covariate_do_not_matter(study, model, response):
    formula = f"{response} ~ loudness + (1+loudness|listener)"
    study = study.assign(**{response: study[response] + np.round(study.loudness * (study.listener % 3))})
    plain = model(study, formula)
    shifted = model(study.assign(loudness=1.7e9 + 1e4 * study.loudness), formula)
    assert shifted.coefficients.p.iloc[-1] == pytest.approx(plain.coefficients.p.iloc[-1], rel=1e-3)
    assert shifted.random[0].sd[1] * 1e4 == pytest.approx(plain.random[0].sd[1], rel=1e-3)


def test_the_reference_level_can_be_chosen(study):
    default = clmm(study, "rating ~ system").coefficients.estimate
    chosen = clmm(study, "rating ~ system", levels={"system": ["C"]}).coefficients
    assert list(chosen.term) == ["systemA", "systemB"]
    assert list(chosen.estimate) == pytest.approx([-default[1], default[0] - default[1]], abs=1e-4)


def test_labelled_ratings_need_their_order_and_then_fit_like_numbers(study):
    scale = ["bad", "poor", "fair", "good", "excellent"]
    labelled = study.assign(rating=[scale[rating - 1] for rating in study.rating])
    for unordered in (labelled, labelled.astype({"rating": "category"})):
        with pytest.raises(InputError, match="place on the scale"):
            clmm(unordered, "rating ~ system")
    assert (
        clmm(labelled, "rating ~ system", levels={"rating": scale}).loglik
        == clmm(study, "rating ~ system").loglik
    )


def test_incomplete_rows_are_left_out_and_repeated_ones_kept_and_both_are_counted(study):
    data = pd.concat([study, study[:7], study[:3].assign(system=None), study[:2].assign(rating=np.nan)])
    fit = clmm(data, f"rating ~ system + {GROUPS}")
    assert (fit.rows, fit.repeated_rows) == (len(study) + 7, 7)
    assert fit.warnings == ("Rows left out for a missing value in rating and system: 5 of 1,092.",)


def test_predicted_probabilities_of_a_null_model_are_the_observed_shares(study):
    predicted = clmm(study, "rating ~ 1", link="probit").predict(study[:1])
    assert list(predicted.iloc[0]) == pytest.approx(
        list(study.rating.value_counts(normalize=True).sort_index()), abs=1e-5
    )


def test_predictions_for_new_rows_use_the_fitted_levels(study):
    fit = lmm(study, "score ~ system")
    means = study.groupby("system").score.mean()
    assert list(fit.predict(pd.DataFrame({"system": ["C", "B"]}))["mean"]) == pytest.approx(
        list(means[["C", "B"]])
    )
    assert list(fit.predict()["mean"]) == pytest.approx(list(means))
    with pytest.raises(InputError, match="no system level 'D'"):
        fit.predict(pd.DataFrame({"system": ["D"]}))


@pytest.mark.parametrize(
    ("model", "formula", "words"),
    [
        (clmm, "rating ~ sistem", "Did you mean 'system'"),
        (clmm, "rating ~ same", "same has only one level"),
        (clmm, "rating ~ (1|same)", "same has only one level"),
        (clmm, "same ~ system", "nothing to explain"),
        (clmm, "score ~ system", "linear mixed model"),
        (clmm, "rating ~ row", "more than 500 coefficients"),
        (clmm, "rating ~ endless", "infinite"),
        (clmm, "rating ~ absent", "No row has a value"),
        (lmm, "system ~ loudness", "must hold numbers"),
        (lmm, "score ~ (1|row)", "cannot be told from the residual"),
        (lmm, "score ~ system + systemB", "named systemB"),
        (lmm, "score ~ 0", "no fixed effect"),
    ],
)
def test_a_model_that_cannot_be_fitted_is_refused_in_words(study, model, formula, words):
    data = study.assign(same="x", row=study.index.astype(str), endless=np.inf, absent=np.nan, systemB=1)
    with pytest.raises(InputError, match=words):
        model(data, formula)


def test_too_many_crossed_effects_are_refused_before_any_memory_is_taken():
    random = np.random.default_rng(0)
    data = pd.DataFrame(random.integers(10_000, size=(60_000, 2)), columns=["g", "h"])
    with pytest.raises(InputError, match="too many crossed"):
        clmm(data.assign(y=data.index % 3), "y ~ (1|g) + (1|h)")


def test_a_likelihood_ratio_of_linear_models_is_the_ratio_of_their_residuals(study):
    test = likelihood_ratio_test(lmm(study, "score ~ system"), lmm(study, "score ~ 1"))
    within = study.score - study.groupby("system").score.transform("mean")
    assert (test.chisq, test.df) == pytest.approx((len(study) * np.log(study.score.var() / within.var()), 2))


def test_a_likelihood_ratio_needs_nested_models_of_the_same_rows(study):
    full = clmm(study, "rating ~ system + (1|listener)")
    for other in ("rating ~ loudness + (1|listener)", "rating ~ (1|speaker)", full.formula):
        with pytest.raises(InputError, match="not a special case"):
            likelihood_ratio_test(full, clmm(study, other))
    with pytest.raises(InputError, match="same rows"):
        likelihood_ratio_test(full, clmm(study[1:], "rating ~ (1|listener)"))


def test_names_from_the_data_stay_text_in_a_notebook(study):
    fit = clmm(study.assign(system=study.system + "<b>"), "rating ~ system")
    for page in (fit._repr_html_(), fit.means("system")._repr_html_()):
        assert "B&lt;b&gt;" in page
        assert "<b>" not in page


@pytest.mark.parametrize(("model", "response"), [(clmm, "rating"), (lmm, "score")])
@pytest.mark.parametrize(
    "earlier", ["system + (1+speaker_set|listener) + (1|speaker)", "loudness + (1|speaker)"]
)
def test_a_warm_start_changes_no_result(study, model, response, earlier):
    start = model(study, f"{response} ~ {earlier}", reml=True)
    data, formula = study[study.listener > 3], f"{response} ~ system + (1+speaker_set|listener) + (1|speaker)"
    warm, cold = model(data, formula, reml=True, start=start), model(data, formula, reml=True)
    pd.testing.assert_frame_equal(
        warm.coefficients.drop(columns="p"), cold.coefficients.drop(columns="p"), rtol=1e-3
    )


@pytest.mark.parametrize(
    ("larger", "smaller", "outcome"),
    [
        ("(loudness|listener)", "(loudness||listener)", 1),
        ("(0+speaker_set||speaker)", "(1|speaker)", 1),
        ("(system|listener)", "(1|listener/system)", 4),
        ("system + (loudness|listener)", "(0+speaker_set||listener)", "lacks its variances for listener"),
        ("system", "system + loudness", "lacks its coefficient loudness. Swap them"),
        ("system + (1|listener)", "(1|listener) + system", "the same model"),
        ("system + gappy", "system", "has 1,077 .* has 1,080. Rows left out for a missing value in gappy"),
    ],
)
def test_a_likelihood_ratio_knows_nested_models_or_says_what_is_wrong(study, larger, smaller, outcome):
    data = study.assign(gappy=study.loudness[3:])
    fits = [lmm(data, f"score ~ {right}") for right in (larger, smaller)]
    if isinstance(outcome, int):
        assert likelihood_ratio_test(*fits).df == outcome
    else:
        with pytest.raises(InputError, match=outcome):
            likelihood_ratio_test(*fits)
