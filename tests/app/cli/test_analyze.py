import json
import shutil
from importlib.util import find_spec
from pathlib import Path

import pytest

from soundalike.analysis.pipeline import analyse
from soundalike.analysis.results import Options
from soundalike.app.exchange.analysis_inputs import read_inputs
from soundalike.app.exchange.tables import write_table
from soundalike.app.workspace.provenance import DISTANCES
from soundalike.app.workspace.study import load_study
from soundalike.stimuli.errors import InputError
from support.command import run
from support.simulated_results import distances
from support.studies import NO_SCREENING, tone_study


def with_distances(folder):
    study = load_study(folder.root)
    table = distances(study.pairs[["speaker", "speaker_set", "system"]], encoder="ecapa")
    write_table(DISTANCES.stamped(study, table), folder.distances)
    return study


def test_a_study_and_its_export_give_the_same_results(tmp_path):
    folder = tone_study(tmp_path, design={"speakers": 6}, screening=NO_SCREENING, title="Tones")
    with_distances(folder)
    run("simulate", folder.root, "--listeners", 12)
    run("export", folder.root, "--out", tmp_path / "export")
    done = run("analyze", folder.root, "--out", tmp_path / "out", "--bootstrap", 0)
    assert done.stdout.startswith("These are simulated rehearsal data.")
    results = json.loads((tmp_path / "out/results.json").read_text("utf-8"))
    assert (results["title"], results["rehearsal"]) == ("Tones", True)

    exported = analyse(read_inputs(tmp_path / "export", distances=folder.distances), Options(bootstrap=0))
    assert {"listeners", "similarity", "intelligibility", "distances_ecapa", "comparison"} < set(
        results["sections"]
    )
    assert {name: part["findings"] for name, part in results["sections"].items()} == {
        section.name: list(section.findings) for section in exported.sections
    }
    assert results["inputs"]["trials.csv, as exported"] == exported.hashes["trials.csv"]


def test_distances_older_than_the_audio_are_left_out_unless_asked_for(tmp_path):
    folder = tone_study(tmp_path)
    study = with_distances(folder)
    assert len(read_inputs(folder.root).distances) == 4
    first, second, *_ = study.recordings["path"]
    shutil.copy(second, first)
    inputs = read_inputs(folder.root)
    assert inputs.distances is None
    assert "distances.csv (ecapa) is older than the audio" in inputs.notes[0]
    assert len(read_inputs(folder.root, distances=folder.distances).distances) == 4

    Path(first).unlink()
    assert "cannot be checked against the audio" in read_inputs(folder.root).notes[0]


def test_real_ratings_with_similarity_alone_are_reported(shared):
    report = analyse(read_inputs(shared / "speech/trials.csv"), Options(bootstrap=0))
    assert [section.name for section in report.sections] == ["similarity", "agreement"]
    assert not report.rehearsal
    assert {model.fit.rows for model in report.models} == {2359}


def test_mistakes_are_answered_in_words(tmp_path):
    with pytest.raises(InputError, match="Name a study folder or a trial table"):
        read_inputs(None)
    with pytest.raises(InputError, match=r"has no study\.yaml"):
        read_inputs(tmp_path)
    with pytest.raises(InputError, match="nothing to analyse yet"):
        analyse(read_inputs(tone_study(tmp_path).root))


@pytest.mark.skipif(find_spec("pymer4") is not None, reason="the r extra is installed")
def test_a_cross_check_without_its_extra_fails_before_any_work(tmp_path):
    done = run("analyze", "--distances", "none.csv", "--out", tmp_path / "out", "--cross-check", ok=False)
    assert "the extra `r`" in done.stderr
    assert not (tmp_path / "out").exists()
