import pandas as pd
import pytest

from soundalike.stimuli.errors import InputError
from soundalike.stimuli.manifest import draft, validate


def table(*rows, further=""):
    columns = f"file speaker system item {further}".split()
    return pd.DataFrame([row.split(",") for row in rows], columns=columns, index=range(2, len(rows) + 2))


def files(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
    return folder


def test_ids_defaults_and_references():
    rows = ("real\\a.wav,s1,Original,01,,x", "t1.wav,s1,A,01,./real/a.wav,y", "t2.wav,s1,A,01,a.wav,z")
    valid = validate(table(*rows, further="reference note"), "stimuli.csv")
    assert valid["recording"].tolist() == ["s1/original/01", "s1/A/01/t1", "s1/A/01/t2"]
    assert valid["reference"].tolist() == ["", "s1/original/01", "s1/original/01"]
    assert valid.loc[2, ["file", "role", "note"]].tolist() == ["real/a.wav", "test", "x"]


def test_every_problem_is_listed_by_row():
    rows = ["a.wav,s1,A,1,one,,", "a.wav,s1,A,1,one,,", "b.wav,s1,A,2,two,,", "c.wav,s2,A,3,,,"]
    rows += ["d.wav,s1,,4,one,,", "e.wav,s1,A,5,one,warm-up,", "f.wav,s1,A,6,one,,gone.wav"]
    with pytest.raises(InputError) as caught:
        validate(table(*rows, further="speaker_set role reference"), "stimuli.csv")
    causes = ["also on row 2", "has one set", "no speaker_set", "system is empty", "warm-up", "gone.wav"]
    for row, (problem, cause) in enumerate(
        zip(map(str, caught.value.problems), causes, strict=True), start=3
    ):
        assert problem.startswith(f"stimuli.csv, row {row}: ")
        assert cause in problem


def test_a_folder_is_labelled_by_a_pattern(tmp_path):
    files(tmp_path, "口音/007/original/a.1.WAV", "口音/007/X/b.mp3", "口音/007/X/._b.mp3", "notes.txt")
    drafted = draft(tmp_path, "{speaker_set}\\{speaker}\\{system}\\{item}.*")
    assert drafted["recording"].tolist() == ["007/X/b", "007/original/a.1"]
    assert set(drafted["speaker_set"]) == {"口音"}


@pytest.mark.parametrize("stray", ["s1/b.wav", "old/s1/X/a.wav", "s1/X/c.mp3"])
def test_audio_that_does_not_fit_is_not_left_out_silently(tmp_path, stray):
    with pytest.raises(InputError, match=f"{stray} does not fit"):
        draft(files(tmp_path, "s1/X/a.wav", stray), "{speaker}/{system}/{item}.wav")


def test_a_pattern_must_name_the_required_columns(tmp_path):
    with pytest.raises(InputError, match=r"needs \{speaker\}, \{system\} and \{item\}"):
        draft(tmp_path, "{speaker}/{item}.wav")
