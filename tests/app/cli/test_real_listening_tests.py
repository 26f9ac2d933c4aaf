"""Real results of the standard tests, through `import`, `analyze` and `fit`. Expected values are R's."""

import json

import pandas as pd
import pytest
from scipy import stats

from support.inline import command

SAME_OR_DIFFERENT = """
listener: listener
eligibility: [{column: valid, accept: [1]}]
questions:
  speaker: {type: same_different, options: {1: different, 2: different, 3: same, 4: same}}
answers:
  - {column: score, where: {question: similarity, system: target}, question: speaker, expected: same,
     system: "{system}", speaker: "{target_speaker}", item: "{sentence}"}
  - {column: score, where: {question: similarity, system: source}, question: speaker, expected: different,
     system: "{system}", speaker: "{target_speaker}", item: "{sentence}"}
"""
TIMBRE = """
listener: session_uuid
questions: {single: {scale: [1, 2, 3, 4, 5]}, multi: {scale: [1, 2, 3, 4, 5]}}
answers:
  - {column: rating_score, where: {trial_id: "*_single"}, question: single, system: "{rating_stimulus}"}
  - {column: rating_score, where: {trial_id: "*_multi"}, question: multi, system: "{rating_stimulus}"}
"""


@pytest.fixture
def analysed(shared, tmp_path):
    """Import a file, by default with the drafted mapping, and return a reader of the report's tables."""

    def analyse(name, mapping=None):
        importing = ["import", "table", shared / "tests" / f"{name}.csv", "--out", tmp_path]
        if mapping:
            (tmp_path / "mapping.yaml").write_text(mapping)
        else:
            command(*importing)
        command(*importing)
        command("analyze", tmp_path, "--out", tmp_path / "report")
        return lambda table: pd.read_csv(tmp_path / "report" / "tables" / f"{table}.csv", index_col=0)

    return analyse


def fitted(table, formula, *options):
    return json.loads(command("fit", table, formula, *options, "--json"))


def sds_of(fit, decimals):
    return [round(sd, decimals) for sd in (*(term["sd"][0] for term in fit["random"]), fit["sigma"])]


def test_vcc2020(analysed, tmp_path):
    table = analysed("vcc2020_intra_english")
    mos = {"source": 4.7116, "target": 4.6118, "T10": 4.3209, "T13": 4.2419, "T25": 4.1605, "T29": 4.1605}
    systems = table("naturalness_systems")
    assert systems["mean"].head(7).round(4).to_dict() == mos | {"T27": 4.0791}
    assert (systems.index[-1], systems["mean"].iloc[-1], systems["ratings"]["T10"]) == ("T14", 1.4, 430)
    assert set(systems["group"]["T10"]) & set(systems["group"]["T13"])
    plain_reach = table("naturalness_systems_spread")["sd"]["T10"] / 430**0.5 * stats.t.ppf(0.975, 429)
    assert round(plain_reach, 4) == 0.0735
    best = ["T10", "T22", "T27", "T13", "T33"]
    assert list(table("similarity_systems")["mean"][best].round(4)) == [
        3.8558,
        3.7581,
        3.7419,
        3.7093,
        3.6814,
    ]
    same = table("similarity_systems_spread")["share_above_middle"]
    assert list(same[best].round(4)) == [0.9791, 0.9628, 0.9535, 0.9349, 0.9326]
    formula = "rating ~ 0 + system + (1|listener) + (1|speaker:item)"
    fit = fitted(tmp_path / "trials.csv", formula, "--model", "lmm", "--where", "question=naturalness")
    t10 = next(row for row in fit["coefficients"] if row["term"] == "systemT10")
    assert (round(t10["estimate"], 4), round(t10["se"], 4)) == (4.3963, 0.0612)
    assert sds_of(fit, 3) == [0.417, 0.136, 0.748]


def test_vcc2020_read_as_same_or_different(analysed):
    counts = analysed("vcc2020_intra_english", SAME_OR_DIFFERENT)("speaker_counts").loc["target"]
    assert list(counts.round(4))[:7] == [172, 174, 30, 430, 3.7512, -0.3981, 3.6595]


def test_mushra(analysed, tmp_path):
    systems = analysed("mushra_speech_codecs")("mushra_systems")
    assert list(systems["mean"].round(2)) == [99.07, 66.71, 60.44, 54.28, 48.64, 47.30, 45.55, 29.64, 19.42]
    assert (set(systems["ratings"]), systems["median"]["AudioDec"]) == ({152}, 77)
    assert list(pd.read_csv(tmp_path / "listeners.csv").query("not included")["listener"]) == ["L014", "L021"]
    assert sds_of(
        fitted(tmp_path / "trials.csv", "score ~ system + (1|listener) + (1|item)", "--model", "lmm"), 2
    ) == [10.75, 4.07, 19.55]


def test_abx(analysed):
    table = analysed("abx_phase")
    conditions, listeners = table("abx_systems"), table("abx_by_listener")
    order = ["square_a", "square_b", "pnoise", "castanets", "hotelcalifornia"]
    assert list(conditions["correct"][order]) == [261, 249, 151, 155, 155]
    assert round(conditions["p_binomial"]["hotelcalifornia"], 3) == 0.603
    assert list(conditions.index[conditions["p_holm"] < 0.05]) == ["square_a", "square_b"]
    assert list((listeners["correct"] >= 19).groupby("condition").sum()[order]) == [9, 9, 1, 1, 0]
    assert list(listeners["share"]["hotelcalifornia"].agg(["min", "max"])) == [0.36, 0.64]


def test_ab(analysed, tmp_path):
    counts = analysed("ab_melody_similarity")("preference_counts").iloc[0]
    assert list(counts.round(4))[:6] == [577, 1405, 823, 0.4121, 0.3862, 0.4384]
    assert counts["p_binomial"] == pytest.approx(5.2e-11, rel=0.01)
    fit = fitted(tmp_path / "trials.csv", "response ~ 1 + (1|listener)", "--where", "response=A,B")
    assert fit["thresholds"][0]["estimate"] == pytest.approx(-0.3889, abs=1e-4)


def test_ratings_from_webmushra(analysed):
    overview = analysed("timbre_webmushra_native", TIMBRE)("systems_overview").sort_index().round(4)
    assert list(overview["single"].dropna()) == [3.6324, 1.8088]
    assert list(overview["multi"]) == [3.8088, 1.6618, 3.7941, 2.8971]
