import re
import subprocess

import numpy as np
import pandas as pd
import pytest

from soundalike.analysis.models import clmm, lmm
from soundalike.analysis.report.findings import Evidence, Finding
from soundalike.analysis.report.r_script import NO_MODEL, script_and_data
from soundalike.analysis.results import Contrast, Effect, FittedModel, Options, Report, Section
from soundalike.app.exchange.report_files import write_report
from support.simulated_results import heard_by, noise, speakers


def run(rscript, out, *names):
    command = [rscript, out / "refit.R", *names]
    return subprocess.run(command, capture_output=True, text=True, check=True, env={"PATH": "/usr/bin:/bin"})


def rows_headed(heading, printed):
    """The estimate, SE, df and p on every such line."""
    lines = re.findall(rf"^  {heading}  +(\S+) +(\S+) +(\S+) +(\S+)$", printed, re.MULTILINE)
    return np.array(lines, dtype=float)


def test_r_finds_the_same_likelihoods_and_contrasts_in_any_locale(awkward, rscript):
    report, out, _ = awkward
    names = ["similarity_concluding", "similarity_published", "distances_divergence", "distances_published"]
    printed = run(rscript, out, *names).stdout
    likelihoods = np.array(re.findall(r"in R: (\S+); in Soundalike: (\S+)", printed), dtype=float)
    assert likelihoods[:, 0] == pytest.approx(likelihoods[:, 1], abs=0.002)
    assert len(likelihoods) == len(names)
    assert "speaker_set标准普通话" in printed

    cited = [contrast for model in report.models if model.name in names for contrast in model.contrasts]
    assert [contrast.label for contrast in cited if contrast.label not in printed] == []
    in_r, alike = rows_headed("R", printed), rows_headed("Soundalike, same method", printed)
    assert in_r[:, :2] == pytest.approx(alike[:, :2], rel=0.02, abs=0.002)
    concluded = rows_headed("Soundalike, as concluded", printed)
    assert concluded[:, 0] == pytest.approx([contrast.effect.estimate for contrast in cited], abs=1e-4)
    assert concluded[0, 3] > in_r[0, 3]
    assert printed.count("Why the last row differs") == 1


def test_r_fits_a_probit_link_and_a_variance_for_each_set(tmp_path, rscript):
    rng = np.random.default_rng(3)
    rows = heard_by(speakers(("a", "b"), ["x"], per_set=6), 12)
    spread = np.where(rows["speaker_set"] == "a", 1.2, 0.6)
    latent = 0.4 + spread * noise(rng, rows, 1, "speaker") + rng.normal(size=len(rows))
    rows = rows.assign(said=pd.Series(latent > 0).map({False: "real", True: "fake"}), latent=latent)
    means = rows.groupby(["speaker", "speaker_set"], as_index=False)["latent"].mean()
    order = {"said": ["real", "fake"]}
    fits = {
        "probit": (
            rows,
            clmm(rows, "said ~ speaker_set + (0+speaker_set||speaker)", link="probit", levels=order),
        ),
        "welch": (means, lmm(means, "latent ~ speaker_set", residual_by="speaker_set")),
    }
    weights = {"b − a": {"speaker_setb": 1}, "mean of b": {"(Intercept)": 1, "speaker_setb": 1}}
    contrasts = tuple(Contrast(name, weights[name], Effect("", "", "", 0, 0, 0, 1), 1) for name in weights)
    models = tuple(
        FittedModel(name, "concluding", fit, data, contrasts=contrasts) for name, (data, fit) in fits.items()
    )
    write_report(Report("t", False, (Section("s", models=models),), (), (), Options(), {}), tmp_path)
    printed = run(rscript, tmp_path).stdout
    assert len(rows_headed("R", printed)) == 4
    assert rows_headed("R", printed) == pytest.approx(
        rows_headed("Soundalike, same method", printed), rel=0.02
    )


def test_the_script_ends_by_naming_the_findings_that_no_model_of_it_tests(awkward, tmp_path, rscript):
    assert NO_MODEL not in script_and_data(awkward[0])[0]
    ranked = Section("cmos", findings=(Finding('"b" beat a ', Evidence(0.5, p=0.012), "."),))
    script, _ = script_and_data(Report("", False, (ranked,), (), (), Options(), {}))
    (tmp_path / "refit.R").write_text(script, "utf-8")
    assert run(rscript, tmp_path).stdout.endswith('- "b" beat a (0.50, p = .012).\n')
