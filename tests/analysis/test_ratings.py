import json
import subprocess
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from soundalike.analysis.inference import bootstrap_check
from soundalike.analysis.inference.answers import trimmed
from soundalike.analysis.layout import Layout
from soundalike.analysis.models import bootstrap
from soundalike.analysis.ratings import analyse_ratings, concluded_effects
from soundalike.analysis.results import Options, Question
from support.ratings import rated, unpaired

SIMILARITY, INTELLIGIBILITY = Question("similarity"), Question("intelligibility")
QUICK = Options(bootstrap=0)


def trials(listeners=30, **layout):
    return Layout(**layout).answers(listeners, np.random.default_rng(1))


def table(section, name):
    return next(table.rows for table in section.tables if table.name == name)


def effect(section, term, within=""):
    return next(effect for effect in section.effects if (effect.term, effect.within) == (term, within))


def second_set(rows):
    return rows["speaker_set"] == "set 2"


def clone(rows):
    return rows["source"] == "clone"


@pytest.fixture(scope="module")
def answers():
    rows = trials()
    return rated(rows, 1 - 2.0 * (second_set(rows) & (rows["system"] != "system 1")))


@pytest.fixture(scope="module")
def similarity(answers):
    return analyse_ratings(answers, SIMILARITY, QUICK)


def test_the_published_analysis_is_the_one_that_r_gives(answers, rscript, tmp_path):
    answers = trimmed(answers[answers["listener"].cat.codes < 10])
    similarity = analyse_ratings(answers, SIMILARITY, QUICK)
    answers.to_csv(tmp_path / "d.csv", index=False)
    script = """
        suppressMessages({library(ordinal); library(emmeans)})
        d <- read.csv("d.csv"); d[] <- lapply(d, factor)
        m <- clmm(rating ~ speaker_set*system + (1|listener) + (1|stimulus), d)
        reduced <- clmm(rating ~ system + (1|listener) + (1|stimulus), d)
        test <- function(...) summary(pairs(emmeans(m, ...), reverse = TRUE), by = NULL, adjust = "holm")
        cat(jsonlite::toJSON(digits = NA, list(
          aic = AIC(m), lrt = anova(reduced, m)[2, "LR.stat"], speaker_set = test(~speaker_set),
          speaker_set_proportional = test(~speaker_set, weights = "proportional"),
          speaker_set_within_system = test(~speaker_set | system), system = test(~system))))
    """
    done = subprocess.run([rscript, "-e", script], cwd=tmp_path, capture_output=True, text=True, check=True)
    expected = json.loads(done.stdout)
    assert table(similarity, "slope_check_published")["aic"][0] == pytest.approx(
        expected.pop("aic")[0], abs=0.002
    )
    assert table(similarity, "omnibus_published")["statistic"][0] == pytest.approx(
        expected.pop("lrt")[0], abs=0.002
    )
    for name, rows in expected.items():
        ours, theirs = table(similarity, f"{name}_published"), pd.DataFrame(rows)
        assert list(ours["estimate"]) == pytest.approx(list(theirs["estimate"]), abs=0.002)
        assert list(ours["se"]) == pytest.approx(list(theirs["SE"]), rel=0.01)
        assert list(ours["p_holm"]) == pytest.approx(list(theirs["p.value"]), rel=0.05, abs=1e-6)


def test_the_concluding_test_counts_speakers_and_not_ratings(similarity):
    sound, published = (
        table(similarity, f"speaker_set_{basis}").iloc[0] for basis in ("concluding", "published")
    )
    assert sound["df"] == pytest.approx(20 - 6, abs=2)
    assert sound["se"] > published["se"]
    assert effect(similarity, "speaker_set").p == sound["p"]


def test_findings_say_which_set_is_lower_and_for_which_systems(similarity):
    found = effect(similarity, "speaker_set")
    assert found.lower < -4 / 3 < found.upper
    assert similarity.findings[0].startswith(
        "Similarity was lower for set 2 speakers than for set 1 speakers"
    )
    assert "reliable for 2 of the 3 (system 2 and system 3)" in similarity.findings[0]


def test_other_names_and_another_reference_change_only_labels_and_signs(answers, similarity):
    sets = (
        answers["speaker_set"]
        .cat.rename_categories(["普通话", "a − b"])
        .cat.reorder_categories(["a − b", "普通话"])
    )
    other = effect(analyse_ratings(answers.assign(speaker_set=sets), SIMILARITY, QUICK), "speaker_set")
    first = effect(similarity, "speaker_set")
    assert other.contrast == "普通话 − a − b"
    assert (-other.estimate, other.p) == pytest.approx((first.estimate, first.p), rel=1e-2)


def test_the_quick_refit_concludes_as_the_report_does(answers, similarity):
    assert concluded_effects(answers, SIMILARITY, QUICK) == similarity.effects


def test_the_bootstrap_stands_beside_the_test_and_changes_no_conclusion(answers, similarity):
    section = analyse_ratings(answers, SIMILARITY, Options(bootstrap=19))
    p = table(section, "speaker_set_within_system_concluding")["p_bootstrap"]
    assert p[0] > 0.1
    assert list(p[1:]) == [1 / 20, 1 / 20]
    assert section.effects == similarity.effects
    assert "19 refits" in " ".join(section.methods)


def test_a_verdict_that_only_the_published_test_reaches_is_pointed_out():
    rows = trials(originals=True)
    # Clones differ widely from one another, which the published model takes for a difference between sets.
    own = np.array([-2, 2, 2, -2, -2, 2, 2, -2, -2, 2] * 2)[rows["speaker"].cat.codes]
    section = analyse_ratings(
        rated(rows, clone(rows) * (own + 1.0 * second_set(rows))), INTELLIGIBILITY, QUICK
    )
    assert "did not differ reliably" in section.findings[1]
    assert any("gain between speaker sets, the published test" in note for note in section.notes)


def test_a_cell_at_ceiling_is_left_out_of_the_average_by_name(answers):
    ceiling = ~second_set(answers) & (answers["system"] == "system 1")
    section = analyse_ratings(answers.assign(rating=answers["rating"].mask(ceiling, 5)), SIMILARITY, QUICK)
    found = effect(section, "speaker_set")
    assert found.lower < -2 < found.upper
    assert "without system 1" in section.findings[0]
    assert list(table(section, "speaker_set_within_system_concluding")["p"].isna()) == [True, False, False]


@pytest.mark.parametrize("arrange", [lambda rows: rows, unpaired], ids=["in pairs", "one at a time"])
def test_the_gain_and_its_difference_between_sets_are_recovered(arrange):
    rows = arrange(trials(20, originals=True, crossed=True, speakers=5, systems=2))
    latent = -1.5 * second_set(rows) + clone(rows) * (0.5 + 2.0 * second_set(rows))
    section = analyse_ratings(rated(rows, latent), INTELLIGIBILITY, QUICK)
    gain, difference = effect(section, "source"), effect(section, "source:speaker_set")
    assert 0 < gain.lower < 1.5 < gain.upper
    assert 0 < difference.lower < 2 < difference.upper
    assert len(table(section, "gain_per_listener")) == 20 * 2 * 2


@pytest.mark.parametrize("column", ["sentence_exposure", "heard_first"])
def test_a_gain_that_comes_from_hearing_a_sentence_again_vanishes_on_first_hearings(column):
    rows = trials(24, originals=True, systems=1, sets=1, speakers=12)
    heard_first = np.where((rows["listener"].cat.codes + rows["speaker"].cat.codes) % 4, "original", "clone")
    again = rows["source"].astype(str) != heard_first
    rows[column] = heard_first if column == "heard_first" else 1 + again
    section = analyse_ratings(rated(rows, 2.5 * again - 1), INTELLIGIBILITY, QUICK)
    assert section.findings[0].startswith("Intelligibility was higher for clones than for originals")
    assert "288 ratings of a sentence heard for the first time" in section.findings[1]
    assert "did not differ reliably" in section.findings[1]


def test_originals_that_always_came_first_are_named_as_a_confound():
    rows = trials(8, originals=True, systems=1, sets=1)
    section = analyse_ratings(rated(rows.assign(sentence_exposure=1 + clone(rows))), INTELLIGIBILITY, QUICK)
    assert any("cannot be separated" in note for note in section.notes)


def test_the_gain_per_listener_is_the_difference_of_two_means():
    rows = trials(2, originals=True, systems=1, sets=1, speakers=2)
    rows = rows.sort_values(["listener", "source"]).assign(rating=[1, 2, 4, 5, 3, 3, 2, 3])
    section = analyse_ratings(rows, INTELLIGIBILITY, QUICK)
    assert list(table(section, "gain_per_listener")["gain"]) == [3, -0.5]
    assert table(section, "gain")["estimate"][0] == 1.25


def test_a_scale_without_originals_takes_a_stimulus_column_and_a_listener_column_as_terms():
    rows = trials(sets=1, speakers=1, systems=5, crossed=True, items=4).drop(columns="speaker_set")
    rows["alpha"] = rows["system"].cat.codes / 4
    rows["dialect"] = np.where(rows["listener"].cat.codes % 2, "south", "north")
    rows = rated(rows, 3 * rows["alpha"] - 2 * (rows["dialect"] == "south"))
    question = Question("accent_strength", type="accent_strength")
    section = analyse_ratings(rows, question, replace(QUICK, terms=("alpha", "dialect")))
    assert effect(section, "alpha").lower < 3 < effect(section, "alpha").upper
    assert section.findings[0].startswith("Accent strength rose with alpha")
    assert section.findings[1].startswith(
        "Accent strength was lower for dialect south than for dialect north"
    )
    assert [model.basis for model in section.models] == ["concluding"]


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda rows: rows.assign(rating=4), "averaged 4.00 over 600 ratings by 30 listeners; they were all"),
        (lambda rows: rows[second_set(rows) & (rows["system"] == "system 1")], "nothing to compare"),
        (lambda rows: rows[rows["speaker"].isin([0, 10])], "is not tested between speaker sets"),
        (
            lambda rows: rows[rows["speaker"].isin([0, 1])].assign(stimulus=lambda r: r.index % 7),
            "2 speakers only",
        ),
        (lambda rows: rows[second_set(rows) == (rows["system"] == "system 1")], "may be one between systems"),
        (lambda rows: rows.drop(columns="speaker"), "for these speakers only"),
    ],
)
def test_answers_that_allow_less_say_what_they_do_not_allow(answers, change, words):
    assert words in analyse_ratings(trimmed(change(answers)), SIMILARITY, QUICK).findings[-1]


def test_pairs_without_an_estimate_are_not_said_to_be_alike():
    rows = rated(trials(sets=1, systems=4, crossed=True, speakers=5, originals=True))
    rows.loc[clone(rows) & (rows["system"] == "system 1"), "rating"] = 5
    finding = analyse_ratings(rows, INTELLIGIBILITY, QUICK).findings[1]
    assert "did not differ reliably in any of 3 pairs of systems" in finding
    assert finding.endswith(
        "For 3 further pairs there is no test, because the answers are too few or too alike."
    )


def test_a_bootstrap_whose_refits_mostly_fail_gives_no_p(answers, monkeypatch):
    def mostly_failing(*arguments, **options):
        draws = bootstrap(*arguments, **options)
        return replace(draws, failed=draws.draws - 1, refits=draws.refits[:1])

    monkeypatch.setattr(bootstrap_check, "bootstrap", mostly_failing)
    section = analyse_ratings(answers, SIMILARITY, Options(bootstrap=3))
    assert "p_bootstrap" not in table(section, "speaker_set_concluding")
    assert "2 of the 3 bootstrap refits failed, so the bootstrap gives no p-values." in section.notes
