"""Functions in formulas, marginal means and tests of terms, against emmeans as installed."""

import json
import subprocess

import numpy as np
import pandas as pd
import pytest

from soundalike.analysis.models import lmm
from soundalike.stimuli.errors import InputError

# The right-hand side, the factors of the means, their weights, and where `age` is held.
CASES = [
    ("native*system", ["system"], "equal", None),
    ("native*system", ["system"], "proportional", None),
    ("native*system", ["native"], "equal", None),
    ("system*log(age) + I(age^2/100) + scale(loudness)", ["system"], "equal", None),
    ("system*sqrt(age) + I(-age * (loudness + 1))", ["age", "system"], "equal", [30, 60]),
    ("(system + factor(native) + age)^2", ["native"], "equal", None),
    ("speaker_set/speaker + system", ["speaker_set"], "equal", None),
    ("speaker_set/speaker + system", ["system"], "equal", None),
    ("speaker_set/speaker", ["speaker_set"], "proportional", None),
    ("speaker_set/speaker + system", ["system"], "proportional", None),
    ("speaker_set + speaker + system", ["speaker_set"], "equal", None),
]
TESTED = "system*native*speaker_set + system*age"
EMMEANS = """suppressMessages({library(emmeans); library(jsonlite)})
given <- commandArgs(TRUE)
rows <- read.csv(given[1], stringsAsFactors = TRUE)
results <- lapply(fromJSON(given[2], simplifyVector = FALSE), function(case) {
  fit <- lm(as.formula(paste("score ~", case[[1]])), rows)
  at <- if (length(case[[4]])) list(age = unlist(case[[4]])) else list()
  means <- suppressMessages(summary(emmeans(fit, rev(unlist(case[[2]])), weights = case[[3]], at = at)))
  list(terms = names(coef(fit)), estimate = means$emmean, se = means$SE)
})
rows$native <- factor(rows$native)
rows$age <- rows$age - mean(rows$age)
options(contrasts = c("contr.sum", "contr.poly"))
tests <- drop1(lm(as.formula(paste("score ~", given[3])), rows), . ~ ., test = "F")[-1, ]
cat(toJSON(list(results, list(term = rownames(tests), df = tests$Df, f = tests$`F value`)), digits = 10))"""


@pytest.fixture
def table(study):
    """Unbalanced, with 3 speakers in one set and 6 in the other."""
    rows = study[study.speaker > 2].sample(300, random_state=0)
    rows = rows.assign(native=(rows.listener % 4 == 0).astype(int), age=20.0 + rows.listener * 7 % 45)
    return rows.assign(speaker=[f"s{number:02}" for number in rows.speaker], score=rows.score + rows.native)


def test_means_and_tests_of_terms_match_r(rscript, table, tmp_path):
    table.to_csv(tmp_path / "table.csv", index=False)
    (tmp_path / "means.R").write_text(EMMEANS)
    arguments = [tmp_path / "means.R", tmp_path / "table.csv", json.dumps(CASES), TESTED]
    results, tests = json.loads(subprocess.check_output([rscript, *arguments]))
    for (right, factors, weights, age), r in zip(CASES, results, strict=True):
        fit = lmm(table, f"score ~ {right}")
        means = fit.means(*factors, weights=weights, at={"age": age} if age else None).table()
        assert fit.design.coding.names == r["terms"]
        assert list(means.estimate) == pytest.approx(r["estimate"], abs=1e-6), (right, weights)
        assert list(means.se) == pytest.approx(r["se"], rel=1e-3), (right, weights)
    ours = lmm(table, f"score ~ {TESTED}").term_tests()
    assert (list(ours.term), list(ours.df)) == (tests["term"], tests["df"])
    assert list(ours.statistic) == pytest.approx(tests["f"], rel=1e-3)


def test_means_say_where_covariates_are_held_and_contrasts_their_direction(table):
    means = lmm(table, "score ~ system + native + log(age)").means("system", at={"age": 40})
    assert means.held == {"native": [0, 1], "age": [40]}
    assert "native is averaged over 0 and 1. age is held at 40." in repr(means)
    assert "before the minus sign less the one after" in repr(means.contrast("system"))


def test_nested_levels_are_compared_within_their_parent(table):
    contrasts = lmm(table, "score ~ speaker_set/speaker").means("speaker").contrast("speaker").table()
    means = table.groupby("speaker").score.mean()
    assert list(contrasts.speaker_set.value_counts()[["accented", "standard"]]) == [15, 3]
    expected = [means[first] - means[second] for first, second in contrasts.speaker.str.split(" - ")]
    assert list(contrasts.estimate) == pytest.approx(expected)


def test_new_rows_are_scaled_as_the_fitted_ones_were(table):
    rows = pd.DataFrame({"age": [25, 70]})
    line = np.polyfit(table.age, np.log(table.rating), 1)
    predicted = lmm(table, "log(rating) ~ scale(age)").predict(rows)["mean"]
    assert list(predicted) == pytest.approx(list(np.polyval(line, rows.age)))


def test_a_function_without_a_value_is_refused_with_an_example(table):
    with pytest.raises(InputError, match=r"log\(native\) is undefined .* native = 0"):
        lmm(table, "score ~ log(native)")
    with pytest.raises(InputError, match="undefined where the covariates are held"):
        lmm(table, "score ~ log(age)").means(at={"age": -1})
