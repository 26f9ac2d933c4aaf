"""A variance for each level of a factor, against Welch's test and against R."""

import json
import pickle
import subprocess

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from soundalike.analysis.models import bootstrap, clmm, draw_ratings, lmm, r_model

BY_SET = "(0+speaker_set||speaker)"


@pytest.fixture
def unequal():
    """12 listeners hear 4 accented speakers who differ much, and 8 standard ones who differ little."""
    random = np.random.default_rng(3)
    listener, speaker = np.indices((12, 12)).reshape(2, -1)
    voices = random.normal(0, np.where(np.arange(12) < 4, 2, 0.8))
    score = voices[speaker] + random.normal(size=12)[listener] + random.logistic(size=len(speaker)) / 2
    sets = np.where(speaker < 4, "accented", "standard")
    data = pd.DataFrame({"listener": listener, "speaker": speaker, "speaker_set": sets, "score": score})
    return data.assign(rating=np.digitize(score + random.logistic(size=len(score)), [-2, 0, 2]) + 1)


def welch(data):
    means = data.groupby(["speaker_set", "speaker"]).score.mean()
    return stats.ttest_ind(means["standard"], means["accented"], equal_var=False)


def test_a_speaker_variance_for_each_set_is_welchs_test_of_the_speakers_means(unequal):
    effect = lmm(unequal, f"score ~ speaker_set + (1|listener) + {BY_SET}").coefficients.iloc[1]
    expected = welch(unequal)
    assert (effect.statistic, effect.df) == pytest.approx((expected.statistic, expected.df), rel=1e-3)


def test_a_residual_variance_for_each_set_is_welchs_test(unequal):
    speakers = unequal.groupby(["speaker_set", "speaker"], as_index=False).score.mean()
    fit = lmm(speakers, "score ~ speaker_set", residual_by="speaker_set")
    effect, expected = fit.coefficients.iloc[1], welch(unequal)
    assert (effect.statistic, effect.df) == pytest.approx((expected.statistic, expected.df), rel=1e-3)
    assert fit.residual_sds == pytest.approx(speakers.groupby("speaker_set").score.std().to_dict(), rel=1e-3)
    assert bootstrap(fit, 5).failed == 0


@pytest.mark.parametrize("left", [0.05, 0])
def test_speakers_who_happen_to_agree_still_count_as_few(unequal, left):
    data = unequal.copy()
    accented = data[data.speaker_set == "accented"]
    data.loc[accented.index, "score"] -= (1 - left) * accented.groupby("speaker").score.transform("mean")
    fit = lmm(data, f"score ~ speaker_set + {BY_SET}")
    assert fit.random[0].sd == [0]
    # The mean of 4 speakers has about 3 degrees of freedom, and not the 130 of the residual.
    assert 2 < fit.means("speaker_set").table().df[0] < 3.5


def test_each_speaker_has_one_mode_and_is_drawn_with_the_sd_of_the_set(unequal):
    fit = lmm(unequal, f"score ~ speaker_set + {BY_SET}")
    assert list(fit.modes().level) == [str(speaker) for speaker in range(12)]
    design = pd.DataFrame({"speaker": range(4000), "speaker_set": ["accented", "standard"] * 2000})
    drawn = pd.Series(draw_ratings(design, fit.formula, fit.parameters, 1)).groupby(design.speaker_set).std()
    assert list(drawn) == pytest.approx([np.hypot(term.sd[0], fit.sigma) for term in fit.random], rel=0.05)


REFIT = """suppressMessages({library(lmerTest); library(ordinal)})
control <- lmerControl(check.nobs.vs.nlev = "ignore", check.nobs.vs.nRE = "ignore")
exact <- clmm.control(gradTol = 1e-8)
for (job in jsonlite::fromJSON(commandArgs(TRUE), simplifyVector = FALSE)) {
  rows <- read.csv(job$table, stringsAsFactors = TRUE)
  rows[c("listener", "speaker")] <- lapply(rows[c("listener", "speaker")], factor)
  if (job$fitter == "clmm") rows$rating <- ordered(rows$rating)
  formula <- as.formula(job$formula)
  fit <- if (job$fitter == "clmm") clmm(formula, rows, control = exact)
    else lmer(formula, rows, control = control)
  cat(logLik(fit), coef(summary(fit))["speaker_setstandard", 1:3], "\\n")
}"""


def test_r_fits_the_same_models(rscript, unequal, tmp_path):
    fits = [
        clmm(unequal, f"rating ~ speaker_set + (1|listener) + {BY_SET}"),
        lmm(unequal[5:], f"score ~ speaker_set + (1|listener) + {BY_SET}"),
        lmm(unequal[5:], "score ~ speaker_set + (1|listener) + (1|speaker)", residual_by="speaker_set"),
    ]
    jobs = []
    for number, model in enumerate(map(r_model, fits)):
        model.rows.to_csv(table := tmp_path / f"{number}.csv", index=False)
        jobs.append({"table": str(table), "formula": model.formula, "fitter": model.function})
    (script := tmp_path / "refit.R").write_text(REFIT)
    lines = subprocess.check_output([rscript, script, json.dumps(jobs)], text=True).splitlines()
    for fit, line in zip(fits, lines, strict=True):
        loglik, *expected = map(float, line.split())
        effect = fit.coefficients.iloc[-1]
        third = effect.df if fit.model == "lmm" else effect.statistic
        assert fit.loglik == pytest.approx(loglik, abs=0.001)
        assert [effect.estimate, effect.se, third] == pytest.approx(expected, rel=0.01)


def test_warnings_are_sentences_with_a_code_and_survive_pickling(unequal):
    fit = clmm(unequal[unequal.speaker > 2], f"rating ~ speaker_set + {BY_SET}", reml=True)
    warning = pickle.loads(pickle.dumps(fit.warnings[0]))
    assert warning.code == "absorbed_group"
    assert warning == f"{warning.fact} {warning.advice}"
    assert "speaker in speaker_setaccented" in warning
