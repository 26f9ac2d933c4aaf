import numpy as np
import pandas as pd
import pytest
from scipy import stats

from soundalike.analysis.inference.model_plan import plan_model
from soundalike.analysis.questions.chance import between_conditions
from soundalike.analysis.questions.numeric import analyse_numbers
from soundalike.analysis.ratings import analyse_ratings
from soundalike.analysis.results import Options, Question
from support.ratings import rated
from support.simulated_results import heard_by


def study(listeners=30, **sets):
    """`sets` gives each speaker's own effect."""
    speakers = pd.DataFrame(
        [
            (f"{name}{place}", name, own)
            for name, effects in sets.items()
            for place, own in enumerate(effects)
        ],
        columns=["speaker", "speaker_set", "own"],
    )
    rows = heard_by(speakers.assign(stimulus=speakers["speaker"]), listeners)
    rows = rated(rows, rows["own"])
    return rows.assign(score=rows["rating"], success=(rows["rating"] > 3) * 1.0, question="similarity")


ANALYSES = {
    "ratings": lambda rows: analyse_ratings(rows, Question("similarity"), Options()),
    "numbers": lambda rows: analyse_numbers(rows, Question("similarity", "numeric"), Options()),
    "choices": lambda rows: between_conditions(rows, "accuracy", Question("similarity"), Options()),
}


@pytest.mark.parametrize("analysis", ANALYSES.values(), ids=ANALYSES)
def test_a_small_set_that_varies_widely_gets_welchs_verdict_and_not_students(analysis):
    rows = study(80, few=[-1, 0.2, 1.2, 2, 3], many=np.linspace(-0.3, 0.3, 18))
    few, many = (own.groupby("speaker")["rating"].mean() for _, own in rows.groupby("speaker_set"))
    assert stats.ttest_ind(few, many).pvalue < 0.02
    welch = stats.ttest_ind(few, many, equal_var=False)
    (effect,) = analysis(rows).effects
    assert effect.p == pytest.approx(welch.pvalue, abs=0.07)
    assert effect.df == pytest.approx(welch.df, abs=0.7)


@pytest.mark.parametrize("analysis", ANALYSES.values(), ids=ANALYSES)
def test_a_set_of_two_speakers_is_described_and_not_tested(analysis):
    section = analysis(study(few=[1, 2], many=np.linspace(-1, 1, 10)))
    assert section.effects == ()
    assert any(
        "is not tested between speaker sets" in each and "2 in few" in each for each in section.findings
    )
    assert not any(finding.evidence for finding in section.findings)


def test_the_opening_sentence_then_gives_the_plain_means_and_the_published_test_still_stands():
    rows = study(few=[1, 2], many=np.linspace(-1, 1, 10))
    section = ANALYSES["ratings"](rows)
    means = [observed.value for observed in section.headlines[0].observed]
    assert means == pytest.approx(list(rows.groupby("speaker_set")["rating"].mean()))
    assert next(t.rows for t in section.tables if t.name == "speaker_set_published")["p"].notna().all()


def test_a_small_third_set_leaves_the_other_two_their_own_variances_and_their_test():
    rows = study(a=[0], b=np.linspace(-2, 2, 4), c=np.linspace(-0.3, 0.3, 9))
    section = ANALYSES["ratings"](rows)
    assert [effect.contrast for effect in section.effects] == ["c − b"]
    assert section.effects[0].df < 4
    assert "For 2 further pairs there is no test" in section.findings[0]


@pytest.mark.parametrize(("speakers", "tested"), [(4, False), (5, True)])
def test_speakers_split_among_three_systems_need_to_be_five(speakers, tested):
    rows = study(2, few=np.zeros(speakers), many=np.zeros(12))
    rows["system"] = pd.Categorical(rows["speaker"].str.extract(r"(\d+)")[0].astype(int) % 3)
    assert plan_model(rows).spread.small == ({} if tested else {"few": speakers})


def test_scores_of_a_small_third_set_still_get_a_mean_with_an_interval():
    section = ANALYSES["numbers"](study(a=[0], b=np.linspace(-2, 2, 4), c=np.linspace(-0.3, 0.3, 9)))
    widths = next(t.rows for t in section.tables if t.name == "means").eval("upper - lower")
    assert widths[0] > widths[1] > widths[2] > 0


def test_sets_are_compared_within_a_system_only_where_each_has_three_speakers_in_it():
    rows = study(10, few=np.linspace(-1, 1, 5), many=np.linspace(-1, 1, 8))
    rows["system"] = np.where(rows["speaker"].str[-1].astype(int) % 2, "two of few", "three of few")
    effects = ANALYSES["numbers"](rows).effects
    assert [effect.within for effect in effects if effect.term == "speaker_set"] == ["", "three of few"]


def test_scores_that_vary_more_under_one_system_get_welchs_test_over_the_conditions():
    rows = study(60, few=[-3, -0.4, 3, 0.4], many=np.linspace(-0.6, 0.6, 10))
    rows["system"] = rows["speaker"].str[-1].astype(int).mod(2).map({0: "poor", 1: "good"})
    means = (
        rows.groupby(["speaker_set", "system", "speaker"])["score"].mean().groupby(["speaker_set", "system"])
    )
    parts = means.var() / means.size()
    effect = ANALYSES["numbers"](rows).effects[0]
    assert effect.se == pytest.approx(parts.sum() ** 0.5 / 2, rel=0.02)
    assert effect.df == pytest.approx(parts.sum() ** 2 / (parts**2 / (means.size() - 1)).sum(), abs=0.1)
