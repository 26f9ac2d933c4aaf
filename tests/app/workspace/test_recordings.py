import hashlib
import unicodedata
from pathlib import Path

import pandas as pd
import pytest

from soundalike.app.workspace.recordings import add_recordings, inspect_recordings, read_stimuli
from soundalike.stimuli import audio
from soundalike.stimuli.errors import InputError
from support.tones import write_tone

LEVEL = {"sample_rate": 16000, "loudness": -23}


def stimuli(folder, text):
    (folder / "table.csv").write_text(text)
    return read_stimuli(folder / "table.csv")


@pytest.fixture
def study(tmp_path):
    write_tone(tmp_path / "real/a.flac", rate=44100)
    write_tone(tmp_path / unicodedata.normalize("NFD", "é.wav"), hertz=500)
    text = "file,speaker,system,item,reference,note\nreal\\a.flac,007,original,1,,=x\n"
    text += "é.wav,007,../A: b,1,real\\a.flac,\n"
    add_recordings(tmp_path / "study", stimuli(tmp_path, text), **LEVEL)
    return tmp_path / "study"


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def test_a_study_gets_standardised_copies_under_safe_names(study):
    rows, problems = inspect_recordings(study, **LEVEL)
    assert problems == []
    assert rows[["recording", "reference", "note"]].to_numpy().tolist() == [
        ["007/original/1", "", "=x"],
        ["007/../A: b/1", "007/original/1", ""],
    ]
    for row in rows.itertuples():
        assert Path(row.path).resolve().is_relative_to(study / "audio")
        assert ":" not in row.file
        assert row.sha256 == hashlib.sha256(Path(row.path).read_bytes()).hexdigest()
        assert row.seconds == pytest.approx(0.6)


def test_later_recordings_are_appended_and_overwrite_nothing(study, tmp_path):
    write_tone(study / "audio/007/B/1.wav", hertz=200)
    before = contents(study / "audio")
    new = {"file": str(write_tone(tmp_path / "n.wav")), "speaker": "007", "system": "B", "item": "1"}
    table = pd.DataFrame([new | {"reference": "007/original/1", "strength": 0.5}])
    assert add_recordings(study, table, **LEVEL)["file"].tolist() == ["audio/007/B/1-2.wav"]
    assert before.items() < contents(study / "audio").items()
    assert read_stimuli(study / "stimuli.csv")["strength"].tolist() == ["", "", "0.5"]
    with pytest.raises(InputError, match="already has 007/B/1"):
        add_recordings(study, table, **LEVEL)


def test_every_bad_file_is_reported_and_nothing_is_added(study, tmp_path):
    write_tone(tmp_path / "silent.wav", amplitude=0)
    (tmp_path / "text.wav").write_text("not audio")
    names = ["real/a.flac", "gone.wav", "silent.wav", "text.wav"]
    table = stimuli(tmp_path, "file,speaker,system,item\n" + "".join(f"{n},s2,A,{n}\n" for n in names))
    before = contents(study)
    with pytest.raises(InputError, match=r"(?s)row 3: .*not exist.*row 4: .*silent.*row 5: .*cannot be read"):
        add_recordings(study, table, **LEVEL)
    assert contents(study) == before


def test_two_spellings_of_a_set_are_reported_with_the_tables_other_problems(tmp_path):
    text = "file,speaker,speaker_set,system,item\na,s1,accented,original,1\nb,s2,Accented,Original,\n"
    with pytest.raises(InputError) as caught:
        stimuli(tmp_path, text)
    assert [
        "item is empty" in str(caught.value.problems[0]),
        "'Accented'" in str(caught.value.problems[1]),
    ] == [True] * 2
    assert len(caught.value.problems) == 2


def test_inspection_names_every_fault(study):
    faults = {
        "gone.wav": "does not exist",
        "../real/a.flac": "outside the study's folder",
        write_tone(study / "silent.wav", amplitude=0).name: "is silent",
        write_tone(study / "fast.wav", rate=44100).name: "44100 Hz",
        write_tone(study / "packed.flac").name: "not a mono 16-bit WAV",
        write_tone(study / "loud.wav", amplitude=0.5).name: "is at -9 LUFS",
        "stimuli.csv": "cannot be read as audio",
    }
    rows = "".join(f"{file},s1,A,{number}\n" for number, file in enumerate(faults))
    (study / "stimuli.csv").write_text("file,speaker,system,item\n" + rows)
    for problem, fault in zip(inspect_recordings(study, **LEVEL)[1], faults.values(), strict=True):
        assert fault in problem.message


def test_only_changed_audio_is_read_again(study, monkeypatch):
    rows, _ = inspect_recordings(study, cache=study / "cache", **LEVEL)
    changed = write_tone(Path(rows["path"].iloc[0]), hertz=900)
    read, real = [], audio.read_audio
    monkeypatch.setattr(audio, "read_audio", lambda path: read.append(path) or real(path))
    again, _ = inspect_recordings(study, cache=study / "cache", **LEVEL)
    assert read == [changed]
    assert (again["sha256"] == rows["sha256"]).tolist() == [False, True]
