"""Seeded random designs, against R as installed."""

import json
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from soundalike.analysis.models import clmm, lmm

DESIGNS = 30
FIXED = ("a + x", "a*b", "b/a", "a + b:x")
RANDOM = (
    "(1|listener)",
    "(1|listener) + (1|speaker)",
    "(1+b|listener) + (1|speaker)",
    "(1|listener) + (1|speaker) + (1|speaker:b)",
    "(1+x|listener)",
)


def random_job(seed):
    random = np.random.default_rng(seed)
    rows, listeners, speakers = random.integers(180, 260), random.integers(10, 16), random.integers(6, 10)
    listener, speaker, a, b = (random.integers(size, size=rows) for size in (listeners, speakers, 3, 2))
    x = random.normal(size=rows)
    link = ("logit", "identity", "probit", "identity")[seed % 4]
    y = random.normal(size=3)[a] / 2 + 0.3 * x + random.logistic(size=rows) / (1 if link == "logit" else 1.7)
    y += random.normal(size=listeners)[listener] + random.normal(0, 0.9, speakers)[speaker]
    if seed % 5 in (2, 4):
        y += random.normal(size=listeners)[listener] * (1.5 * b - 0.75 if seed % 5 == 2 else 0.7 * x)
    if seed % 5 == 3:
        y += random.normal(size=(speakers, 2))[speaker, b]
    if link != "identity":
        y = pd.qcut(y, random.choice([2, 3, 4]), labels=False)
    names = {"listener": listener, "speaker": speaker, "a": a, "b": b}
    data = pd.DataFrame({name: [f"{name[0]}{code:02}" for code in codes] for name, codes in names.items()})
    job = {"formula": f"y ~ {FIXED[seed // 5 % 4]} + {RANDOM[seed % 5]}", "link": link, "reml": seed % 3 > 0}
    return data.assign(x=x, y=y), job


def test_random_designs_agree_with_r(rscript, tmp_path):
    jobs = [random_job(seed) for seed in range(DESIGNS)]
    for seed, (data, job) in enumerate(jobs):
        job["table"] = str(tmp_path / f"{seed}.csv")
        data.to_csv(job["table"], index=False)
    (tmp_path / "jobs.json").write_text(json.dumps([job for _, job in jobs]))
    script = Path(__file__).with_name("reference.R")
    output = subprocess.check_output([rscript, script, tmp_path / "jobs.json"])

    for (data, job), r in zip(jobs, json.loads(output), strict=True):
        if job["link"] == "identity":
            fit = lmm(data, job["formula"], reml=job["reml"])
        else:
            fit = clmm(data, job["formula"], link=job["link"])
        table = pd.concat([fit.thresholds, fit.coefficients])
        contrasts = fit.means("a", weights="proportional").contrast("a").table()
        modes = fit.modes().query("group == 'listener' and term == '(Intercept)'")
        expected = pd.DataFrame(r["contrasts"])
        assert fit.loglik == pytest.approx(r["loglik"], abs=0.001), job
        assert list(table.term) == r["terms"], job
        for ours, theirs in [
            (table.estimate, r["estimate"]),
            (sorted(sd for term in fit.random for sd in term.sd), sorted(r["sd"].values())),
            (modes["mode"], r["modes"]),
            (contrasts.estimate, expected.estimate),
        ]:
            assert list(ours) == pytest.approx(list(theirs), abs=0.002, rel=0.001), job
        for ours, theirs in [
            (table.se, r["se"]),
            (contrasts.se, expected.SE),
            (contrasts.df, expected.get("df", [np.inf] * len(expected))),
        ]:
            assert list(ours) == pytest.approx(list(map(float, theirs)), rel=0.01), job


CODINGS = """a*b*x; 0 + a*b; a:b; 0 + a:b; a/b/x; (a + b):x; b:a + a; a*b - a; x + x:a - 1; (a + b)*(x + c);
a:b:c + a:b; a*b*c - a:b:c; c + a/b; 0 + x + a + b; (a + b)/c"""


def test_columns_have_the_names_and_order_of_r(rscript, study):
    formulas = [f"score ~ {text.strip()}" for text in CODINGS.split(";")]
    program = """d <- expand.grid(a = c("A", "B", "C"), b = c("accented", "standard"), c = c("p", "q"))
    d$score <- d$x <- 0
    for (f in commandArgs(TRUE)) cat(colnames(model.matrix(as.formula(f), d)), fill = 1000)"""
    lines = subprocess.check_output([rscript, "-e", program, *formulas], text=True).splitlines()
    data = study.assign(
        a=study.system, b=study.speaker_set, c=np.where(study.listener % 2, "p", "q"), x=study.loudness
    )
    assert [lmm(data, text).design.coding.names for text in formulas] == [line.split() for line in lines]
