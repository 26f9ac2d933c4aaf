import numpy as np
import pandas as pd
import pytest
from scipy import stats

from soundalike.analysis.clones.distances import divergence_tests
from soundalike.app.exchange.acoustic_tables import read_distances
from support.simulated_results import analysed, distances, rows_of, section_of, speakers


def test_the_papers_section_3_1_comes_out(shared, tmp_path):
    table = read_distances(shared / "paper_distances.csv")
    report = analysed(tmp_path, distances=table, reference_set="standard")
    divergence = rows_of(report, "distances_divergence_published").set_index(["system", "speaker_set"])
    assert list(divergence.loc["ElevenLabs", "estimate"]) == pytest.approx([0.21118, 0.21193], abs=1e-5)
    assert list(divergence.loc["ElevenLabs", "p_holm"]) == pytest.approx([8.82e-5] * 2, rel=0.005)
    assert list(divergence.drop("ElevenLabs", level="system")["p_holm"]) == [1] * 4
    assert sorted(set(divergence["se"].round(5))) == [0.03275, 0.03782]
    sets = rows_of(report, "distances_speaker_set_published")
    assert list(sets["system"]) == ["AnyVoice", "ElevenLabs", "MiniMax"]
    assert set(sets["contrast"]) == {"accented − standard"}
    assert list(sets["estimate"]) == pytest.approx([0.06242, 0.09018, 0.07170], abs=1e-5)
    assert list(sets["p_holm"]) == pytest.approx([0.4080, 0.2113, 0.4080], abs=1e-4)


def test_with_one_system_the_set_contrast_is_welchs_t():
    table = distances(speakers(systems=["alder"]))
    by_set = (table["d_oc"] - table["d_oo_disjoint"]).groupby(table["speaker_set"])
    expected = stats.ttest_ind(by_set.get_group("standard"), by_set.get_group("accented"), equal_var=False)
    (effect,) = divergence_tests(table).effects("divergence")
    assert effect.p == pytest.approx(expected.pvalue, rel=1e-3)
    assert (effect.lower, effect.upper) == pytest.approx(expected.confidence_interval(), abs=1e-5)


def test_in_a_crossed_design_the_speaker_is_the_unit():
    table = distances(speakers(crossed=True))
    means = (
        table.assign(y=table["d_oc"] - table["d_oo_disjoint"]).groupby(["speaker_set", "speaker"])["y"].mean()
    )
    expected = stats.ttest_ind(means["standard"], means["accented"], equal_var=False)
    assert divergence_tests(table).effects("divergence")[0].p == pytest.approx(expected.pvalue, rel=1e-3)


def test_the_average_divergence_is_a_t_test_on_the_speakers_means():
    table = distances(speakers(sets=["standard"], per_set=30, crossed=True), divergence=0.03)
    means = (table["d_oc"] - table["d_oo_disjoint"]).groupby(table["speaker"]).mean()
    found = divergence_tests(table).overall_mean().iloc[0]
    assert found["estimate"] == pytest.approx(means.mean())
    assert found["p"] == pytest.approx(stats.ttest_1samp(means, 0).pvalue, rel=1e-3)


def test_overlapping_tokens_mislead_the_published_model_but_not_the_conclusion(tmp_path):
    report = analysed(tmp_path, distances=distances(speakers(crossed=True), divergence=0))
    assert (rows_of(report, "distances_divergence_published")["p_holm"] < 0.05).all()
    assert section_of(report, "distances").findings[0].startswith("On average, clones did not lie reliably")


def test_the_finding_names_the_system_that_diverges(tmp_path):
    finding = section_of(analysed(tmp_path, distances=distances(speakers())), "distances").findings[0]
    assert "2 of the 6 conditions (alder on accented speakers and alder on standard speakers)" in finding


def test_a_missing_baseline_is_named_and_never_replaced(tmp_path):
    table = distances(speakers())
    table.loc[table["speaker"] == "s003", "d_oo_disjoint"] = np.nan
    section = section_of(analysed(tmp_path, distances=table), "distances")
    rows = {model.name: model.fit.rows for model in section.models}
    assert rows == {"distances_divergence": 19, "distances_d_oc": 20, "distances_published": 40}
    assert any("s003" in note for note in section.notes)


def test_a_table_without_the_disjoint_baseline_uses_d_oo_and_says_so(tmp_path):
    report = analysed(tmp_path, distances=distances(speakers()).drop(columns="d_oo_disjoint"))
    sound, published = (rows_of(report, f"distances_divergence{end}") for end in ("", "_published"))
    assert list(sound["estimate"]) == pytest.approx(list(published["estimate"]))
    assert any("no d_oo_disjoint" in note for note in section_of(report, "distances").notes)


def test_figure_1_has_t_intervals_across_speakers(tmp_path):
    table = distances(speakers())
    (figure,) = section_of(analysed(tmp_path, distances=table), "distances").figures
    point = figure.data.iloc[0]
    values = table.query("speaker_set == 'accented' and system == 'alder'")["d_oc"]
    assert (point["lower"], point["upper"]) == pytest.approx(
        stats.ttest_1samp(values, 0).confidence_interval()
    )


def test_encoders_stand_side_by_side(tmp_path):
    both = [distances(speakers(), encoder="ecapa"), distances(speakers(), 2, "resemblyzer", divergence=0.1)]
    effects = rows_of(analysed(tmp_path, distances=pd.concat(both)), "comparison_effects")
    rows = effects.query("effect == 'birch − alder' and measure == 'divergence'")
    planted = {"ecapa": -0.2, "resemblyzer": -0.1}
    assert dict(zip(rows["source"], rows["estimate"], strict=True)) == pytest.approx(planted, abs=0.04)


def test_speakers_numbered_afresh_in_each_set_are_different_people(tmp_path):
    table = distances(speakers(crossed=True))
    distinct = rows_of(analysed(tmp_path, distances=table), "distances_divergence")
    renumbered = analysed(tmp_path, distances=table.assign(speaker="p" + table["speaker"].str[2:]))
    pd.testing.assert_frame_equal(rows_of(renumbered, "distances_divergence"), distinct, rtol=1e-4)
