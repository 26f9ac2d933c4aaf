from itertools import product

import pandas as pd
import pytest

from soundalike.app.exchange.dataset import Dataset
from support.simulated_results import analysed, codebook, rows_of


def recordings():
    """s0's first text is wrong, and only clones fail s1's first."""
    rows = pd.DataFrame(
        product(["s0", "s1", "s2"], ["original", "alder", "birch"], ["one", "two"]),
        columns=["speaker", "system", "item"],
    )
    rows = rows.assign(recording=rows.agg("/".join, axis=1), wer=0.1)
    rows.loc[rows["item"].eq("one") & rows["speaker"].eq("s0"), "wer"] = 1.5
    rows.loc[rows["item"].eq("one") & rows["speaker"].eq("s1") & rows["system"].ne("original"), "wer"] = 0.9
    return rows.assign(cer=rows["wer"] / 2)


def test_a_text_that_real_speech_fails_too_is_named_and_left_out(tmp_path):
    report = analysed(tmp_path, scores=recordings())
    (note,) = [note for note in report.notes if "matches the text" in note]
    assert "s0/one, not even real speech" in note
    means = rows_of(report, "scores_means").set_index("system")
    assert means.loc[["original", "alder"], "word error rate"].tolist() == pytest.approx([0.1, 1.3 / 5])
    assert means.loc["original", "character error rate"] == pytest.approx(0.05)


def test_without_real_speech_an_unmatched_text_is_named_and_kept(tmp_path):
    report = analysed(tmp_path, scores=recordings().query("system != 'original'"))
    assert any("s0/one and s1/one. Check that text" in note for note in report.notes)
    assert rows_of(report, "scores_means")["word error rate"].tolist() == pytest.approx([2.8 / 6] * 2)


def test_listeners_typing_is_treated_alike(tmp_path):
    trials = recordings().merge(pd.DataFrame({"listener": ["a", "b", "c"]}), how="cross")
    trials = trials.assign(
        question="typed", stimulus=trials["recording"], response="words", score=trials["wer"]
    )
    report = analysed(tmp_path, Dataset(trials, None, codebook([("typed", "transcription", "numeric", [])])))
    assert any(
        note.startswith("Listeners' typed: No recording matches the text of s0/one") for note in report.notes
    )
    assert report.models[0].data["score"].max() == 0.9


def test_the_report_says_whose_enrolment_took_in_test_recordings(tmp_path):
    scores = recordings()
    overlap = (scores["speaker"] == "s2") & (scores["system"] != "original")
    report = analysed(tmp_path, scores=scores.assign(enrolment_overlap=overlap))
    assert any(note.startswith("The clones of s2 were made from audio") for note in report.notes)
