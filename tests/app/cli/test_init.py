"""Starting from recordings that are named differently, or from another study."""

import shlex
import socket

import pandas as pd
import pytest

from soundalike.app.exchange.export import collect
from soundalike.app.rehearsal.crowd import simulate
from soundalike.app.study.folder import StudyFolder
from soundalike.app.workspace.starter import Starter, copy_study, make_study
from soundalike.app.workspace.study import load_checked
from soundalike.stimuli import audio
from soundalike.stimuli.errors import InputError
from soundalike.stimuli.manifest import with_original
from support.command import run
from support.studies import tone_study, tone_table
from support.tones import write_tone


def test_real_recordings_may_have_another_name(tmp_path):
    for file in ("原声/甲_1.wav", "克隆/甲_1.flac"):
        write_tone(tmp_path / "录音" / file)
    source = ("--stimuli", "录音", "--pattern", "{system}/{speaker}_{item}.*")
    assert "--original NAME" in run("init", "plain", *source, cwd=tmp_path).stderr
    run("init", "named", *source, "--original", "原声", cwd=tmp_path)
    assert load_checked(tmp_path / "named").pairs["system"].tolist() == ["克隆"]
    with pytest.raises(InputError, match="The systems are: natural, alder"):
        with_original(pd.DataFrame({"system": ["natural", "alder"]}), "real")


def test_the_proposed_options_make_the_study_that_was_shown(tmp_path):
    for speaker in ("anna", "bo"):
        for folder in ("orig", "exp1a/vits", "exp1a/xtts"):
            write_tone(tmp_path / "audio" / folder / speaker / "x.wav", rate=24000)
    shown = run("init", "study", "--stimuli", "audio", cwd=tmp_path).stdout
    assert not (tmp_path / "study").exists()
    options = shlex.split(shown.splitlines()[-1])
    assert "above 8 kHz" in run("init", "study", "--stimuli", "audio", *options, cwd=tmp_path).stderr
    pairs = load_checked(tmp_path / "study").pairs
    assert sorted(pairs["clone"]) == ["anna/vits/x", "anna/xtts/x", "bo/vits/x", "bo/xtts/x"]


def test_a_rehearsal_goes_live_as_a_copy_with_its_edits_and_none_of_its_listeners(tmp_path):
    rehearsal, real = StudyFolder(tmp_path / "rehearsal"), StudyFolder(tmp_path / "real")
    make_study(
        rehearsal.root,
        tone_table(tmp_path / "tones"),
        Starter(rehearsal=True, changes={("blocks", 0, "per_listener"): 3}),
    )
    rehearsal.distances.write_text("speaker,system,d_oo,d_oc\n")
    simulate(rehearsal.root, 1)
    run("init", real.root, "--copy-of", rehearsal.root)
    before = rehearsal.settings.read_text()
    assert real.settings.read_text() == before.replace("rehearsal: true", "rehearsal: false")
    assert load_checked(real.root).design.recordings == load_checked(rehearsal.root).design.recordings
    assert real.distances.read_bytes() == rehearsal.distances.read_bytes()
    assert real.secret.read_bytes() != rehearsal.secret.read_bytes()
    assert collect(real).listeners.empty
    real.settings.write_text(before)
    assert "real for good" in run("check", real.root, ok=False).stderr


@pytest.mark.parametrize("setting", ["", "rehearsal: no\r\n", "rehearsal:   False # why\n"])
def test_a_copy_is_a_rehearsal_however_the_setting_was_written(tmp_path, setting):
    source = tone_study(tmp_path, rehearsal=False)
    source.settings.write_text(f"{setting}blocks: [{{questions: [similarity]}}]")
    copy_study(source.root, tmp_path / "copy", rehearsal=True)
    assert load_checked(tmp_path / "copy").settings.rehearsal


def test_new_recordings_are_not_measured_again_and_are_described_as_if_they_were(tmp_path, monkeypatch):
    folder = StudyFolder(tmp_path / "study")
    make_study(folder.root, tone_table(tmp_path / "tones"), Starter())
    with monkeypatch.context() as patch:
        patch.delattr(audio, "loudness_of")
        remembered = load_checked(folder.root).recordings
    (folder.cache / "recordings.json").unlink()
    pd.testing.assert_frame_equal(remembered, load_checked(folder.root).recordings)


def test_the_demo_refuses_a_busy_port_before_it_does_any_work(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        refused = run("demo", tmp_path / "demo", "--port", busy.getsockname()[1], ok=False)
    assert "another --port" in refused.stderr
    assert not (tmp_path / "demo").exists()
