import hashlib
import json
import re
import shutil
import subprocess
from xml.etree import ElementTree

import pandas as pd
import pytest

from soundalike.analysis.report.figures import draw
from soundalike.analysis.report.plots import series_of
from soundalike.analysis.report.tables import columns_of, latex
from soundalike.analysis.results import Figure, Table
from soundalike.app.exchange.report_files import write_report
from soundalike.app.exchange.tables import read_table
from support.simulated_results import accent_study, analysed, only, rows_of


def texts_of(svg):
    return [text.text for text in ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")]


def test_labels_stay_text_in_svg_and_pdf(awkward):
    _, out, warnings = awkward
    labels = {"标准普通话", '<i>$a_1$ & 5%\\")', "Simulated rehearsal data"}
    assert labels <= set(texts_of((out / "figures/similarity_means.svg").read_bytes()))
    if warnings or not shutil.which("pdftotext"):
        pytest.skip("needs a Chinese font and pdftotext")
    pdf = out / "figures/similarity_means.pdf"
    assert "标准普通话" in subprocess.run(["pdftotext", pdf, "-"], capture_output=True, text=True).stdout
    assert b"LastResort" not in pdf.read_bytes()


def test_a_character_that_no_font_has_is_reported():
    data = pd.DataFrame({"row": ["a\U00018b00"], "value": [1], "text": ["1"]})
    assert draw(Figure("f", "", "bars", data), (), rehearsal=False).missing == "\U00018b00"


def test_a_speaker_set_keeps_its_colour_and_lends_it_to_nothing_else():
    sets = ("accented", "standard")
    both = series_of(pd.DataFrame({"speaker_set": sets}), sets)
    assert series_of(pd.DataFrame({"speaker_set": ["standard"]}), sets) == both[1:]
    (encoder,) = series_of(pd.DataFrame({"series": ["ecapa"]}), sets)
    assert encoder.colour not in {one.colour for one in both}


def test_json_and_csv_hold_the_unrounded_numbers_and_say_where_they_came_from(awkward):
    report, out, _ = awkward
    results = json.loads((out / "results.json").read_text("utf-8"), parse_constant=pytest.fail)
    name = "similarity_speaker_set_concluding"
    estimate = rows_of(report, name)["estimate"].item()
    assert results["sections"]["similarity"]["tables"][name]["rows"][0]["estimate"] == estimate
    saved = read_table(out / f"tables/{name}.csv", numbers=["estimate"]).iloc[0]
    assert (saved["estimate"], saved["rehearsal"], results["rehearsal"]) == (estimate, "true", True)
    assert results["inputs"]["trials.csv"] == hashlib.sha256((out / "in/trials.csv").read_bytes()).hexdigest()
    assert "'=B1" in (out / "tables/similarity_means.csv").read_text("utf-8")


def test_latex_escapes_what_it_would_otherwise_obey():
    rows = pd.DataFrame({"system": ["[a]_b & 5% \\input{x}"], "estimate": [-0.5]})
    text = latex(Table("t", "#1", rows), rehearsal=True)
    assert r"{[}a]\_b \& 5\% \textbackslash{}input\{x\} & $-$0.50 \\" in text
    assert r"\caption{\#1 Descriptive. Simulated rehearsal data.}" in text


def test_numbers_print_as_a_paper_prints_them():
    tests = {
        "estimate": [0.21118, None],
        "se": [0.03275, None],
        "lower": [-0.0001, None],
        "upper": [0.3, None],
    }
    columns = columns_of(pd.DataFrame({**tests, "p": [8.82e-5, None], "p_holm": [0.2113, None], "df": None}))
    assert {column.heading: column.cells for column in columns} == {
        "Estimate": ["0.211", "not estimable"],
        "SE": ["0.033", "–"],
        "95% CI": ["0.000 to 0.300", "–"],
        "p": ["8.8e-5", "–"],
        "Holm p": [".2113", "–"],
    }


def test_the_r_script_finds_the_same_likelihoods_in_any_locale(awkward, rscript):
    report, out, _ = awkward
    names = ["similarity_published", "distances_divergence", "distances_published"]
    command = [rscript, out / "refit.R", *names]
    done = subprocess.run(command, capture_output=True, text=True, check=True, env={"PATH": "/usr/bin:/bin"})
    in_r = dict(re.findall(r"Log-likelihood of (\w+) in R: (-?[\d.]+)", done.stdout))
    ours = {model.name: model.fit.loglik for model in report.models if model.name in names}
    assert {name: float(value) for name, value in in_r.items()} == pytest.approx(ours, abs=0.001)
    assert "speaker_set标准普通话" in done.stdout


def test_a_new_report_removes_the_old_ones_files_and_no_others(tmp_path):
    study, scores = accent_study(listeners=4, items=2)
    write_report(analysed(tmp_path / "in", only(study, "accent_identification")), tmp_path)
    assert "Spanish" in texts_of((tmp_path / "figures/accent_identification_confusion.svg").read_bytes())
    (tmp_path / "figures/mine.svg").write_text("")
    write_report(analysed(tmp_path / "in", scores=scores[["recording", "wer"]]), tmp_path)
    left = {
        path.name for folder in ("figures", "tables", "model_data") for path in (tmp_path / folder).iterdir()
    }
    assert left == {"mine.svg", "scores_means.csv", "scores_means.tex"}
    assert not (tmp_path / "refit.R").exists()
