import hashlib
import json
import shutil
import subprocess
from xml.etree import ElementTree

import pytest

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


def test_json_and_csv_hold_the_unrounded_numbers_and_say_where_they_came_from(awkward):
    report, out, _ = awkward
    results = json.loads((out / "results.json").read_text("utf-8"), parse_constant=pytest.fail)
    name = "similarity_speaker_set_concluding"
    estimate = rows_of(report, name)["estimate"].item()
    assert results["sections"]["similarity"]["tables"][name]["rows"][0]["estimate"] == estimate
    saved = read_table(out / f"tables/{name}.csv", numbers=["estimate"]).iloc[0]
    assert (saved["estimate"], saved["rehearsal"], results["rehearsal"]) == (estimate, "TRUE", True)
    assert results["inputs"]["trials.csv"] == hashlib.sha256((out / "in/trials.csv").read_bytes()).hexdigest()
    assert "'=B1" in (out / "tables/similarity_means.csv").read_text("utf-8")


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
