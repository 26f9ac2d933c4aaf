from pathlib import Path

import pandas as pd
import pytest

from soundalike.app.exchange.tables import read_table, write_table
from soundalike.app.workspace.provenance import RESULTS, install_results, scored_recordings, stale_results
from soundalike.app.workspace.study import load_study
from support.studies import tone_study


@pytest.fixture
def folder(tmp_path):
    """A study whose tables came from another machine, with hashes of that machine's audio."""
    folder = tone_study(tmp_path)
    study = load_study(folder.root)
    tables = (
        study.pairs[["speaker", "system"]].assign(encoder="ecapa"),
        study.pairs[["stimulus"]].assign(encoder="ecapa"),
        study.recordings[["recording"]],
        study.recordings[["recording"]].assign(classifier="languages"),
    )
    for result, table in zip(RESULTS, tables, strict=True):
        write_table(table.assign(audio_hash="h0"), tmp_path / result.path(study).name)
    install_results(study, tmp_path)
    return folder


def stale(folder):
    return {path.stem: sentence for (path, _), sentence in stale_results(load_study(folder.root)).items()}


def edit_stimuli(folder, change):
    write_table(change(read_table(folder.stimuli)), folder.stimuli)


def test_rewriting_the_same_audio_or_reordering_rows_leaves_results_fresh(folder):
    for file in folder.audio.rglob("*.wav"):
        file.write_bytes(file.read_bytes())
    edit_stimuli(folder, lambda table: table[::-1])
    assert stale(folder) == {}


def test_changed_audio_makes_every_table_stale_and_is_named(folder):
    paths = load_study(folder.root).recordings.set_index("recording")["path"].map(Path)
    paths["spk1/birch/item0"].write_bytes(paths["spk1/alder/item0"].read_bytes())
    sentences = stale(folder)
    assert list(sentences) == ["distances", "pair_distances", "scores", "accent_scores"]
    assert "distances.csv (ecapa) is older than the audio" in sentences["distances"]
    assert all("for spk1/birch" in sentence and "spk0" not in sentence for sentence in sentences.values())


def test_a_removed_recording_or_a_missing_row_is_noticed(folder):
    write_table(read_table(folder.distances)[1:], folder.distances)
    assert list(stale(folder)) == ["distances"]
    edit_stimuli(folder, lambda table: table[:-1])
    assert len(stale(folder)) == 4


def test_a_corrected_text_makes_only_the_scores_stale(folder):
    edit_stimuli(folder, lambda table: table.assign(text=table["text"] + " again"))
    assert list(stale(folder)) == ["scores", "accent_scores"]


def test_a_table_from_elsewhere_is_not_judged(folder):
    write_table(pd.DataFrame({"speaker": ["someone"], "system": ["x"]}), folder.distances)
    assert stale(folder) == {}


def test_a_clone_without_text_says_what_its_original_says(folder):
    edit_stimuli(
        folder, lambda table: table.assign(text=table["text"].where(table["system"] == "original", ""))
    )
    texts = scored_recordings(load_study(folder.root))["text"]
    assert texts.tolist() == ["this is sentence a 0"] * 3 + ["this is sentence b 0"] * 3
