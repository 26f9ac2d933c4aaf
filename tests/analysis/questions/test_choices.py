from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from soundalike.analysis.questions.chance import rates_against
from support.simulated_results import (
    ACCENTS,
    accent_study,
    analysed,
    heard_by,
    noise,
    only,
    rows_of,
    section_of,
)

IDENTIFICATION = only(accent_study()[0], "accent_identification")
TRIALS = IDENTIFICATION.trials
SCORED = TRIALS[TRIALS["expected"] != ""]


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    return analysed(tmp_path_factory.mktemp("accents"), IDENTIFICATION, terms=["alpha"])


def test_the_confusion_matrix_counts_every_scored_answer(report):
    matrix = rows_of(report, "accent_identification_confusion").set_index("intended")
    assert list(matrix) == ACCENTS
    assert matrix.loc["Hindi", "German"] == len(SCORED.query("expected == 'Hindi' and response == 'German'"))
    assert matrix.to_numpy().sum() == len(SCORED)


def test_mixed_accents_are_tabulated_and_not_scored(report):
    mixed = rows_of(report, "accent_identification_unscored").set_index("condition")
    assert mixed.sum(axis=1).to_dict() == {"Spanish+British": 64}
    accuracy = rows_of(report, "accent_identification_accuracy").iloc[0]
    assert accuracy["answers"] == len(SCORED)
    assert accuracy["estimate"] == pytest.approx((SCORED["response"] == SCORED["expected"]).mean())


def test_recognition_is_found_above_chance_and_rising_with_alpha(report):
    findings = " ".join(section_of(report, "accent_identification").findings)
    assert "reliably above the chance level of 14%" in findings
    assert "Accuracy rose with alpha" in findings


def test_the_test_against_chance_allows_for_listeners_and_stimuli():
    rng = np.random.default_rng(2)
    rows = heard_by(pd.DataFrame({"stimulus": list("abcdefghijklmn")}), 16)
    ours = binomial = 0
    for _ in range(200):
        latent = (
            noise(rng, rows, 1, "listener") + noise(rng, rows, 1, "stimulus") + rng.logistic(size=len(rows))
        )
        ours += rates_against(0.5, {"all": rows.assign(success=(latent > 0) * 1.0)}).rows["p"].iloc[0] < 0.05
        binomial += stats.binomtest(int((latent > 0).sum()), len(rows)).pvalue < 0.05
    assert 0.015 < ours / 200 < 0.09
    assert binomial / 200 > 0.25


def test_perfect_accuracy_still_has_a_test(tmp_path):
    perfect = replace(IDENTIFICATION, trials=SCORED.assign(response=SCORED["expected"]))
    accuracy = rows_of(analysed(tmp_path, perfect), "accent_identification_accuracy").iloc[0]
    assert accuracy["lower"] == pytest.approx(stats.binomtest(16, 16).proportion_ci().low)
    assert accuracy["p"] == pytest.approx(2 * stats.binom.pmf(16, 16, 1 / 7))


def two_voices(right, answers=(168, 168)):
    """Each voice is recognised at its own rate, and heard for its own number of answers."""
    rng = np.random.default_rng(1)
    stimuli = pd.DataFrame({"speaker": np.repeat(["low", "high"], 14), "expected": ACCENTS * 4})
    rows = heard_by(stimuli.assign(stimulus=[f"r{n}" for n in range(28)]), 24)
    rows = pd.concat(
        [rows[rows["speaker"] == name].head(n) for name, n in zip(("low", "high"), answers, strict=True)]
    )
    recognised = rng.random(len(rows)) < rows["speaker"].map(dict(zip(("low", "high"), right, strict=True)))
    trials = rows.assign(
        question="accent_identification", response=rows["expected"].where(recognised, "none")
    )
    return replace(
        IDENTIFICATION, trials=trials.replace({"response": {"none": "German"}}).assign(rating=np.nan)
    )


def test_with_two_voices_the_result_is_for_those_voices(tmp_path):
    finding = section_of(analysed(tmp_path, two_voices((0.35, 0.75))), "accent_identification").findings[0]
    assert "reliably above the chance level of 14% for these 2 speakers" in finding


def test_the_share_in_the_sentence_is_the_one_that_was_counted(tmp_path):
    study = two_voices((0.1, 0.9), answers=(42, 336))
    finding = section_of(analysed(tmp_path, study), "accent_identification").findings[0]
    counted = (study.trials["response"] == study.trials["expected"]).mean()
    assert f"in {counted:.0%} of 378 trials" in finding
    assert finding.evidence[0].estimate < counted - 0.1


def test_three_listeners_who_happen_to_agree_still_count_as_three():
    rows = heard_by(pd.DataFrame({"stimulus": list("abcdefghij")}), 3)
    rows["success"] = np.concatenate([np.roll([1.0] * 7 + [0.0] * 3, shift) for shift in (0, 3, 6)])
    assert rates_against(0.25, {"all": rows}).rows["df"].item() == 2
