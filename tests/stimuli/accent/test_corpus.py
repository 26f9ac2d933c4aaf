import numpy as np
import pandas as pd
import pytest
import soundfile

from soundalike.app.speech.corpora import read_corpus, write_corpus
from soundalike.stimuli.accent.corpus import of_dialect, screen
from soundalike.stimuli.errors import InputError
from soundalike.stimuli.progress import silent

NORTH = "España: Norte peninsular (Asturias, Castilla y León, Cantabria)"


@pytest.fixture
def common_voice(tmp_path):
    rows = [
        ("client_id", "path", "sentence_id", "sentence", "up_votes", "accents", "variant", "locale"),
        ("a1", "1.mp3", "x", '"Hola, dijo', "2", NORTH, "", "es"),
        ("a2", "2.mp3", "x", 'NA y "adiós"', "2", f"{NORTH},México", "", "es"),
        ("a3", "3.mp3", "x", "Tres", "2", "México", "", "es"),
        ("a4", "4.mp3", "x", "Cuatro", "2", "", "", "es"),
        ("a5", "5.mp3", "x", "Cinco", "2", "", "México", "es"),
    ]
    (tmp_path / "validated.tsv").write_text("".join("\t".join(row) + "\n" for row in rows), "utf-8")
    return read_corpus(tmp_path)


def test_common_voice_keeps_its_quotation_marks(common_voice, tmp_path):
    assert common_voice["text"].tolist()[:3] == ['"Hola, dijo', 'NA y "adiós"', "Tres"]
    assert common_voice["path"].iloc[0] == f"{tmp_path / 'clips'}/1.mp3"


@pytest.mark.parametrize(
    ("dialects", "speakers"),
    [
        ([NORTH], "a1"),
        (["españa: norte peninsular"], "a1"),
        (["México"], "a3 a5"),
        (["México", ""], "a3 a4 a5"),
    ],
)
def test_only_speakers_of_the_chosen_dialect_alone_are_kept(common_voice, dialects, speakers):
    assert of_dialect(common_voice, dialects, "cv")["speaker"].tolist() == speakers.split()


@pytest.mark.parametrize("dialects", [[], ["España"], ["México", "Mexco"]])
def test_without_a_dialect_that_is_there_the_choices_are_listed(common_voice, dialects):
    with pytest.raises(InputError, match='2  "México"'):
        of_dialect(common_voice, dialects, "cv")


@pytest.fixture
def clips(tmp_path):
    """The level of each clip stands for its score."""
    planted = {"good": (3, 3.5), "long": (9, 4), "short": (2.99, 5), "edge": (4, 3.4), "noisy": (4, 2)}
    for name, (seconds, score) in planted.items():
        soundfile.write(tmp_path / f"{name}.wav", np.full(int(seconds * 4000), score / 10), 4000)
    table = pd.DataFrame({"File": [f"{name}.wav" for name in (*planted, "absent")], "Text": "Words."})
    table.to_csv(tmp_path / "corpus.csv", index=False, sep=";")
    return read_corpus(tmp_path / "corpus.csv")


def screened(clips, folder, quality=lambda samples, _: round(float(samples[0]) * 10, 2), hours=None):
    limits = {"min_seconds": 3, "min_dnsmos": 3.4, "hours": hours}
    return screen(clips, quality, folder / "notes", progress=silent, **limits)


def test_clips_must_be_above_3_4_and_at_least_3_seconds(clips, tmp_path):
    result = screened(clips, tmp_path)
    assert result["verdict"].tolist() == ["kept", "kept", "short", "noisy", "noisy", "unreadable"]
    write_corpus(result[result["verdict"] == "kept"], tmp_path / "out" / "kept.csv")
    assert read_corpus(tmp_path / "out" / "kept.csv")["file"].tolist() == ["../good.wav", "../long.wav"]


def test_scoring_stops_when_there_is_enough_and_is_not_repeated(clips, tmp_path):
    assert (screened(clips, tmp_path, hours=1 / 3600)["verdict"] == "kept").sum() == 1
    first = screened(clips, tmp_path)
    pd.testing.assert_frame_equal(screened(clips, tmp_path, quality=None), first)
