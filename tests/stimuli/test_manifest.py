import pandas as pd
import pytest

from soundalike.stimuli.errors import InputError
from soundalike.stimuli.manifest import validate


def table(*rows, further=""):
    columns = f"file speaker system item {further}".split()
    return pd.DataFrame([row.split(",") for row in rows], columns=columns, index=range(2, len(rows) + 2))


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


def test_a_reference_may_be_written_in_another_case_or_decomposed():
    rows = ("real/Zoe\u0308.WAV,s1,original,1,", "t.wav,s1,A,2,zoë.wav")
    assert validate(table(*rows, further="reference"), "t")["reference"].tolist() == ["", "s1/original/1"]
