import math

import pytest

from soundalike.app.exchange.acoustic_tables import read_distances, read_pair_distances, read_scores
from soundalike.stimuli.errors import InputError


def file(tmp_path, text):
    (tmp_path / "table.csv").write_text(text)
    return tmp_path / "table.csv"


def test_a_speaker_without_a_baseline_keeps_their_row(tmp_path):
    table = read_distances(file(tmp_path, "Speaker;System;d_OO;d_OC;baseline\n007;A;;0,5;windows\n"))
    assert table.loc[0, ["speaker", "d_oc", "baseline", "encoder"]].tolist() == ["007", 0.5, "windows", ""]
    assert math.isnan(table.at[0, "d_oo"])


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("s1,A,0.3,0.5", "row 3: an earlier row has the same speaker, system"),
        ("s2,a,0.3,0.5", "other rows have 'A'"),
        ("s2,A,0.3,56", "a cosine distance lies between 0 and 2"),
        ("All,,0.3,0.5", "row 3: system is empty"),
    ],
)
def test_a_doubtful_row_of_distances_is_refused(tmp_path, row, message):
    with pytest.raises(InputError, match=message):
        read_distances(file(tmp_path, f"speaker,system,d_oo,d_oc\ns1,A,0.3,0.5\n{row}\n"))


def test_pair_distances_and_scores_are_numbers(tmp_path):
    pairs = read_pair_distances(file(tmp_path, "stimulus,encoder,distance\na,x,0.2\na,y,0.4\n"))
    assert pairs["distance"].tolist() == [0.2, 0.4]
    assert read_scores(file(tmp_path, "recording,item,wer\na,01,0.25\n")).loc[0].tolist() == ["a", "01", 0.25]


def test_every_column_of_numbers_that_does_not_describe_the_stimulus_is_a_metric(tmp_path):
    (tmp_path / "stimuli.csv").write_text("file,speaker,system,item,age\na.wav,1,A,1,30\n")
    (tmp_path / "scores.csv").write_text(
        "recording,speaker,item,age,alpha_Hindi,seconds,note,NISQA,mcd\na,1,1,30,0.5,2.5,ok,3.5,NA\n"
        "b,2,2,41,1,2.1,ok,4.5,6\n"
    )
    metrics = read_scores(tmp_path / "scores.csv").select_dtypes("number")
    assert metrics.mean().to_dict() == {"NISQA": 4, "mcd": 6}


@pytest.mark.parametrize("row", ["Total,A,9", "MEAN:,A,3", "平均值,A,3", "All of them,,3"])
def test_a_summary_row_is_not_a_recording(tmp_path, row):
    (tmp_path / "scores.csv").write_text(f"recording,system,wer\na,A,1\nb,A,2\n{row}\n", "utf-8")
    with pytest.raises(InputError, match=r"row 4: .*emove"):
        read_scores(tmp_path / "scores.csv")
