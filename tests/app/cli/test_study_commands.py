"""From recordings to an export, by the commands that an experimenter types."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import soundfile

from soundalike.app.exchange.export import collect
from soundalike.app.study.folder import StudyFolder
from soundalike.app.workspace.study import load_checked
from soundalike.stimuli.errors import InputError
from support.command import run
from support.studies import tone_study, tone_table, write_settings


def test_init_writes_a_study_that_check_accepts_and_describes(tmp_path):
    tone_table(tmp_path, speakers=4).to_csv(tmp_path / "table.csv", index=False)
    originals = {file: file.read_bytes() for file in tmp_path.glob("*.wav")}
    study = tmp_path / "study"
    run("init", study, "--stimuli", tmp_path / "table.csv", "--language", "zh", "--sample-rate", 22050)
    printed = run("check", study).stdout
    assert "8 pairs of 4 speakers, crossed with systems" in printed
    assert "About 4 minutes" in printed
    assert "同意" in (study / "study.yaml").read_text() or "参与" in (study / "study.yaml").read_text()
    assert {soundfile.info(file).samplerate for file in (study / "audio").rglob("*.wav")} == {22050}
    assert all(file.read_bytes() == content for file, content in originals.items())
    assert "real study" in run("simulate", study, "--listeners", 1, ok=False).stderr


def test_a_failed_init_leaves_nothing_behind(tmp_path):
    tone_table(tmp_path).to_csv(tmp_path / "table.csv", index=False)
    (tmp_path / "1.wav").unlink()
    assert "row 3" in run("init", tmp_path / "study", "--stimuli", tmp_path / "table.csv", ok=False).stderr
    assert not (tmp_path / "study").exists()


def test_check_lists_every_problem_at_once(tmp_path):
    folder = tone_study(tmp_path, design={"speakers": 4}, screening={"atempts": 3})
    table = pd.read_csv(folder.stimuli)
    files = [folder.root / file for file in table["file"]]
    files[0].unlink()
    soundfile.write(files[1], np.zeros(8000), 16000)
    files[2].write_text("not audio")
    gone = (table["recording"] == "spk2/original/item0") | (
        (table["speaker_set"] == "accented") & (table["system"] == "birch")
    )
    table[~gone].to_csv(folder.stimuli, index=False)
    problems = run("check", folder.root, ok=False).stderr.splitlines()
    expected = ("atempts", "does not exist", "is silent", "cannot be read", "no original", "design cell")
    assert [sum(words in problem for problem in problems) for words in expected] == [1] * 6
    assert len(problems) == 6


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"blocks": [{"present": "recordings", "questions": ["similarity"]}]}, "is about a pair"),
        ({"blocks": [{"questions": ["transcription"]}]}, "heard twice"),
        ({"blocks": [{"questions": ["naturalness"], "anchors": 1}]}, "need a similarity question"),
        ({"blocks": [{"questions": ["similarity"], "per_listener": 5}]}, "only 4 stimuli"),
        ({"blocks": [{"questions": ["similarity"], "only": {"system": "Alder"}}]}, "no recording"),
        ({"blocks": [{"questions": ["similarity", "similarity"]}]}, "2 questions are named"),
        ({"blocks": [{"questions": ["simlarity"]}]}, "is one of abx, accent_identification"),
        (
            {
                "blocks": [
                    {"questions": [{"type": "accent_identification", "options": ["American", "Welsh"]}]}
                ]
            },
            "'British'",
        ),
        ({"questionnaires": [{"questions": ["naturalness"]}]}, "Move it to a block"),
        (
            {"questionnaires": [{"questions": [{"type": "comment", "name": "included"}]}]},
            "Rename the question",
        ),
        ({"languages": ["en", "zh"], "wording": {"consent": {"en": "Yes?"}}}, "no `zh` wording"),
        ({"analysis": {"terms": ["alpha"]}}, "alpha cannot be a model term"),
        ({"recruitment": {"mode": "prolific"}}, "codes.completed"),
    ],
)
def test_settings_that_cannot_work_are_explained(tmp_path, settings, message):
    folder = tone_study(tmp_path)
    write_settings(folder, **settings)
    with pytest.raises(InputError, match=message):
        load_checked(folder.root)


def test_the_demo_excludes_some_for_each_reason_and_finds_the_planted_effects(tmp_path):
    printed = run("demo", tmp_path / "demo", "--no-serve").stdout
    dataset = collect(StudyFolder(tmp_path / "demo"))
    reasons = set(dataset.listeners["reasons"].str.split(";").explode())
    assert reasons == {
        *("", "ineligible", "no_headphones", "headphone_test", "duplicate", "second_try", "incomplete"),
        *("attention", "anchors", "timing"),
    }
    kept = dataset.trials.merge(dataset.listeners.query("included")["listener"]).query("kind == 'test'")
    similarity = kept.query("question == 'similarity'").groupby("speaker_set")["rating"].mean()
    clarity = kept.query("question == 'intelligibility'").groupby("source")["rating"].mean()
    assert similarity["standard"] > similarity["accented"]
    assert clarity["clone"] > clarity["original"]
    (report,) = (tmp_path / "demo").rglob("report.html")
    assert report.as_uri() in printed
    assert "simulated rehearsal data" in report.read_text().lower()


def test_help_imports_nothing_heavy():
    probe = "import sys, soundalike.app.cli.main; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", probe], capture_output=True, text=True, check=True
    ).stdout.split()
    assert not {"numpy", "pandas", "pydantic", "sqlalchemy", "fastapi", "torch"} & set(loaded)


def test_an_export_is_not_mistaken_for_one_csv_file(tmp_path):
    refused = run("export", tone_study(tmp_path).root, "--out", tmp_path / "answers.csv", ok=False)
    assert "Name a folder" in refused.stderr
