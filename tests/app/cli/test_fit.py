import json

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from soundalike.app.cli.main import cli
from soundalike.stimuli.errors import InputError
from support.command import run


@pytest.fixture
def data():
    random = np.random.default_rng(1)
    listener, system, dose = np.indices((10, 3, 4)).reshape(3, -1)
    score = random.normal(size=10)[listener] + system / 2 + random.normal(size=120)
    columns = {"listener": listener, "system": 5 * system + 1, "dose": 4 * dose, "score": score}
    return pd.DataFrame({**columns, "rating": np.digitize(score, [-1, 0, 1]) + 1})


@pytest.fixture
def fit(tmp_path):
    def call(table, *arguments):
        table.to_csv(tmp_path / "table.csv", index=False)
        done = CliRunner().invoke(
            cli, ["fit", str(tmp_path / "table.csv"), *arguments], catch_exceptions=False
        )
        return json.loads(done.stdout) if "--json" in arguments else done

    return call


def terms(result):
    return [row["term"] for row in result["coefficients"]]


def test_the_json_of_the_wine_model_matches_r(shared):
    r = json.loads((shared / "r-results/wine.json").read_text())
    result = json.loads(run("fit", shared / "ratings/wine.csv", r["model"]["formula"], "--json").stdout)
    assert (result["loglik"], result["aic"]) == pytest.approx((r["logLik"], r["AIC"]), abs=0.001)
    for part, keys in {"thresholds": "term estimate se", "coefficients": "term estimate se p"}.items():
        for ours, theirs in zip(result[part], r[part], strict=True):
            assert [ours[key] for key in keys.split()] == pytest.approx(
                [theirs[key] for key in keys.split()], abs=0.002
            )
    assert result["random"][0]["sd"] == pytest.approx(r["random"][0]["sd"], abs=0.002)
    assert (result["warnings"], result["seconds"] > 0) == ([], True)


def test_numbers_are_covariates_unless_they_are_names(fit, data):
    assert terms(fit(data, "rating ~ system + dose", "--json")) == ["system6", "system11", "dose"]
    assert terms(fit(data, "rating ~ dose", "--factor", "dose", "--json")) == ["dose4", "dose8", "dose12"]
    assert terms(fit(data, "rating ~ system", "--reference", "system=11", "--json")) == ["system1", "system6"]
    coded = data.assign(code=data.system.map({1: "007", 6: "7", 11: "NA"}))
    assert terms(fit(coded, "rating ~ code", "--json")) == ["code7", "codeNA"]


def test_means_contrasts_and_the_other_tables_are_printed(fit, data):
    formula, options = (
        "score ~ system + (1|listener)",
        "--model lmm --means system --modes --probabilities --bootstrap 19",
    )
    arguments = (formula, *options.split(), "--against", "score ~ (1|listener)")
    result, means = fit(data, *arguments, "--json"), data.groupby("system").score.mean()
    assert [row["estimate"] for row in result["means system"]] == pytest.approx(list(means))
    assert [row["mean"] for row in result["probabilities"]] == pytest.approx(list(means))
    first = result["contrasts system"][0]
    assert (first["system"], first["estimate"], first["refits"]) == (
        "1 - 6",
        pytest.approx(means[1] - means[6]),
        19,
    )
    assert (result["coefficients"][1]["df"], result["lrt"][0]["df"]) == pytest.approx((108, 2), rel=1e-3)
    assert len(result["modes"]) == 10
    assert "Holm family: system. Tests in the family: 3." in fit(data, *arguments).stdout


def test_labelled_ratings_in_chinese_fit_like_their_numbers(fit, data):
    scale = ["很差", "差", "好", "很好"]
    table = pd.DataFrame({"评分": [scale[k - 1] for k in data.rating], "剂量": data.dose})
    result = fit(table, "评分 ~ 剂量", "--levels", f"评分={','.join(scale)}", "--json")
    assert result["loglik"] == pytest.approx(fit(data, "rating ~ dose", "--json")["loglik"])
    with pytest.raises(InputError, match="no place on the scale"):
        fit(table, "评分 ~ 剂量")


def test_answers_to_different_questions_are_never_pooled(fit, data):
    table = pd.concat([data.assign(question="similarity"), data[:50].assign(question="intelligibility")])
    with pytest.raises(InputError, match="--where question=similarity"):
        fit(table, "rating ~ system")
    assert fit(table, "rating ~ system", "--where", "question=intelligibility", "--json")["rows"] == 50


def test_a_mistyped_number_is_reported_by_row_and_never_becomes_a_level(tmp_path, data):
    table = data.astype(str)
    table.loc[5, "dose"] = "1o"
    table.to_csv(tmp_path / "t.csv", index=False)
    assert "t.csv, row 7: dose is '1o'" in run("fit", tmp_path / "t.csv", "rating ~ dose", ok=False).stderr


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--reference system=2", "no row has system '2'"),
        ("--levels system", "system=A,B"),
        ("--means dose", "no fixed factor 'dose'"),
        ("--model lmm --link probit", "--link belongs"),
        ("--at dose=3", "Add one of them"),
        ("--anova --at dose=high", "takes numbers"),
        ("--anova --at system=1", "no covariate 'system'"),
        ("--against score~dose", "same response"),
    ],
)
def test_a_wrong_option_is_explained(fit, data, options, words):
    with pytest.raises(InputError, match=words):
        fit(data, "rating ~ system + dose", *options.split())


def test_warnings_go_to_standard_error_and_a_rehearsal_says_so(fit, data):
    done = fit(data.assign(rehearsal="true"), "rating ~ system")
    assert "simulated rehearsal data" in done.stderr
    assert (
        "simulated rehearsal data"
        in fit(data.assign(rehearsal="true"), "rating ~ system", "--json")["warnings"][0]
    )


def test_a_fit_that_does_not_converge_fails_the_command(fit, data):
    done = fit(data.assign(score=data.listener**0.5), "score ~ system + (1|listener)", "--model", "lmm")
    assert (done.exit_code, "Coefficients" in done.stdout, "did not converge" in done.stderr) == (
        1,
        False,
        True,
    )


@pytest.mark.parametrize(
    ("response", "model"), [("rating", "clmm"), ("rating", "lmm"), ("score", "lmm"), ("liking", "clmm")]
)
def test_a_code_for_no_answer_is_refused_by_row(fit, data, response, model):
    table = data.assign(liking=data.rating)
    table.loc[[3, 9], response] = -99
    with pytest.raises(InputError, match=r"row 5.*-99"):
        fit(table, f"{response} ~ system", "--model", model)


def test_a_scale_with_wide_gaps_can_be_declared(fit, data):
    table = data.assign(rating=25 * (data.rating - 1))
    with pytest.raises(InputError, match="--levels rating="):
        fit(table, "rating ~ system")
    assert len(fit(table, "rating ~ system", "--levels", "rating=0,25,50,75", "--json")["thresholds"]) == 3


def test_speaker_names_that_recur_in_each_set_are_crossed_as_in_r_with_advice(fit, data):
    table = data.assign(speaker=data.dose, speaker_set=data.system)
    crossed = fit(table, "rating ~ speaker_set + (1|speaker)", "--json")
    nested = fit(table, "rating ~ speaker_set + (1|speaker_set:speaker)", "--json")
    assert (crossed["groups"], crossed["warning_codes"][0]) == ({"speaker": 4}, "crossed_names")
    assert "speaker_set:speaker" in crossed["warnings"][0]
    assert "crossed_names" not in nested["warning_codes"]


def test_whole_terms_are_tested_and_covariates_held_where_asked(fit, data):
    options = ["--model", "lmm", "--anova", "--means", "system", "--at", "dose=12"]
    result = fit(data, "score ~ system*log(dose + 1)", *options, "--json")
    first = data[data.system == 1]
    line = np.polyfit(np.log(first.dose + 1), first.score, 1)
    assert result["means system"][0]["estimate"] == pytest.approx(np.polyval(line, np.log(13)))
    assert [row["df"] for row in result["anova"]] == [2, 1, 2]
    assert result["held"] == {"dose": [12]}
    assert "dose is held at 12." in fit(data, "score ~ system*dose", *options).stdout


def test_true_is_found_in_any_case(fit, data):
    table = data.assign(included=np.where(data.listener < 5, "TRUE", "FALSE"))
    assert fit(table, "rating ~ system", "--where", "included=true", "--json")["rows"] == 60


def test_equidistant_thresholds_are_refused_by_name(tmp_path):
    (tmp_path / "ratings.csv").write_text("listener,rating\na,1\na,2\nb,2\nb,3\n")
    done = run(
        "fit", tmp_path / "ratings.csv", "rating ~ (1|listener)", "--threshold", "equidistant", ok=False
    )
    assert "Equidistant thresholds are not supported" in done.stderr
