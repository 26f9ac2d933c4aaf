"""The models on the help pages of ordinal, lme4 and lmerTest, against R as installed."""

import json
import subprocess
from pathlib import Path

import pandas as pd
import pytest

from soundalike.analysis.models import clmm, lmm, parse_formula
from soundalike.stimuli.errors import InputError

VERBAL_AGGRESSION = "r2 ~ (Anger + Gender + btype + situ)^2 + (1 | id) + (1 | item)"
MODELS = [
    ("wine", "clm", "rating ~ temp * contact"),
    ("wine", "clmm", "rating ~ temp + contact + (1 | judge)"),
    ("soup", "clm", "SURENESS ~ PRODID"),
    ("soup", "clmm", "SURENESS ~ PROD + (1 | RESP)"),
    ("sleepstudy", "lmer", "Reaction ~ Days + (Days | Subject)"),
    ("sleepstudy", "lmer", "Reaction ~ Days + (Days || Subject)"),
    ("sleepstudy", "lmer", "Reaction ~ Days + I(Days^2) + (1 | Subject) + (0 + Days | Subject)"),
    ("cake", "lmer_ml", "angle ~ recipe * temperature + (1 | recipe:replicate)"),
    ("cake", "lmer_ml", "angle ~ recipe + temp + (1 | recipe:replicate)"),
    (
        "ham",
        "lmer",
        "Informed.liking ~ Gender + Information * Product + (1 | Consumer) + (1 | Consumer:Product)",
    ),
    (
        "ham",
        "lmer",
        "Informed.liking ~ Product * Information * Gender * Age + +(1 | Consumer) + (1 | Consumer:Product)"
        " + (1 | Consumer:Information)",
    ),
    ("TVbo", "lmer", "Coloursaturation ~ TVset * Picture + (1 | TVset:Assessor)"),
    ("TVbo", "lmer", "Coloursaturation ~ TVset * Picture + (TVset | Assessor)"),
    (
        "TVbo",
        "lmer",
        "Sharpnessofmovement ~ TVset * Picture + (1 | Assessor:TVset) + (1 | Assessor:Picture)"
        " + (1 | Assessor:Picture:TVset) + (1 | Repeat) + (1 | Repeat:Picture) + (1 | Repeat:TVset)"
        " + (1 | Repeat:TVset:Picture) + (1 | Assessor)",
    ),
]


def in_r(rscript, folder, models):
    """For each model, our fit and R's result."""
    jobs = [
        {"data": data, "fitter": fitter, "formula": formula, "link": "probit" if data == "soup" else "logit"}
        for data, fitter, formula in models
    ]
    (folder / "jobs.json").write_text(json.dumps(jobs))
    output = subprocess.check_output(
        [rscript, Path(__file__).with_name("help_pages.R"), folder / "jobs.json"]
    )
    for job, r in zip(jobs, json.loads(output), strict=True):
        data = pd.read_csv(folder / f"{job['data']}.csv", dtype=dict.fromkeys(r["levels"], str))
        if job["fitter"].startswith("lmer"):
            yield lmm(data, job["formula"], levels=r["levels"], reml=job["fitter"] == "lmer"), r
        else:
            yield clmm(data, job["formula"], levels=r["levels"], link=job["link"]), r


def test_the_models_match_r_as_they_are_written(rscript, tmp_path):
    for fit, r in in_r(rscript, tmp_path, MODELS):
        table = pd.concat([fit.thresholds, fit.coefficients])
        assert fit.loglik == pytest.approx(r["loglik"], abs=0.001), fit.formula
        assert list(table.term) == r["terms"], fit.formula
        assert list(table.estimate) == pytest.approx(r["estimate"], abs=0.002, rel=0.001), fit.formula
        assert list(table.se) == pytest.approx(r["se"], rel=0.01), fit.formula
        if r["df"]:
            assert list(table.df) == pytest.approx(r["df"], rel=0.01), fit.formula


def test_the_binomial_model_is_a_clmm_with_two_categories(rscript, tmp_path):
    """`glmer` takes half a minute, so its results are recorded here, from lme4 1.1.31.

    The standard errors are TMB's, from exact gradients. Those of `glmer`, which warns that it has not quite
    converged, are up to 1.5% smaller.
    """
    program = "data(VerbAgg, package = 'lme4'); write.csv(VerbAgg, commandArgs(TRUE))"
    subprocess.run([rscript, "-e", program, tmp_path / "rows.csv"], check=True)
    fit = clmm(pd.read_csv(tmp_path / "rows.csv"), VERBAL_AGGRESSION)
    table = fit.coefficients.set_index("term").loc[["Anger", "btypeshout", "GenderM:btypeshout"]]
    assert list(table.estimate) == pytest.approx([0.06665, -1.95830, -0.55971], abs=0.002)
    assert list(table.se) == pytest.approx([0.02256, 0.47642, 0.18077], rel=0.001)
    assert [term.sd[0] for term in fit.random] == pytest.approx([1.34414, 0.48359], abs=0.002)
    assert fit.loglik == pytest.approx(-4062.092, abs=0.02)


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        ("Reaction ~ poly(Days, 2) + (Days | Subject)", "poly.. is not supported"),
        ("Reaction ~ 1 | Subject", "without brackets is not supported"),
        ("cbind(incidence, size - incidence) ~ period + (1 | herd)", "cbind.. is not supported"),
    ],
)
def test_what_is_not_supported_is_named(formula, words):
    with pytest.raises(InputError, match=words):
        parse_formula(formula)
