"""The result files of webMUSHRA, MTurk and Praat, imported with their drafts as they stand."""

import json

import pandas as pd
import pytest

from support.command import run


@pytest.fixture
def as_drafted(tmp_path, imported, drafted):
    def read(content, name="results.csv"):
        path = tmp_path / name
        path.write_text(content if isinstance(content, str) else content.to_csv(index=False), "utf-8")
        return imported("table", path, drafted("table", path))

    return read


def mushra_rows(*references):
    """A session for each score of the hidden reference. All give the same questionnaire answers."""
    rows = [
        ("test", "a@b.c", 30, page, sound, score, 900, "")
        for reference in references
        for page in ("training", "page1", "page2")
        for sound, score in (("reference", reference), ("anchor35", 10), ("anchor70", 40), ("C1", 70))
    ]
    names = "session_test_id email age trial_id rating_stimulus rating_score rating_time rating_comment"
    return pd.DataFrame(rows, columns=names.split())


@pytest.mark.parametrize("order", ["as saved", "by page"])
def test_webmushra_sessions_without_an_id_are_told_apart_and_screened(as_drafted, order):
    rows = mushra_rows(100, 50, 95)
    dataset = as_drafted(rows.sort_values("trial_id", kind="stable") if order == "by page" else rows)
    assert dataset.listeners["reasons"].tolist() == ["", "hidden_reference", ""]
    assert dataset.trials["kind"].value_counts().to_dict() == {"test": 24, "practice": 12}
    roles = dataset.trials.groupby("system")["slot_role"].first().to_dict()
    assert roles == {
        "C1": "test",
        "anchor35": "low_anchor",
        "anchor70": "mid_anchor",
        "reference": "hidden_reference",
    }
    assert "a@b.c" not in dataset.listeners.to_csv() + dataset.trials.to_csv()


def test_an_undecided_abx_answer_is_neither_right_nor_wrong(as_drafted):
    text = "session_test_id,trial_id,choice_reference,choice_non_reference,choice_answer\n"
    text += "t,p,reference,C1,correct\nt,p,reference,C2,undecided\nt,p,reference,C3,incorrect\n"
    assert as_drafted(text).trials.set_index("system")["correct"].dropna().to_dict() == {"C1": 1, "C3": 0}


def test_webmushras_likert_file_is_read(as_drafted):
    text = "session_test_id,name,trial_id,stimuli_rating,stimuli,rating_time\n"
    text += 't,Bo,p," 2 ",x,5\nt,Al,p," 3 ",x,5\n'
    trials = as_drafted(text).trials
    assert trials[["listener", "system", "rating"]].to_numpy().tolist() == [
        ["L001", "x", 2],
        ["L002", "x", 3],
    ]


ASSIGNMENTS = [("a1", "ANNA", "Approved", 1), ("a2", "ANNA", "Submitted", 2), ("a3", "ANNA", "Rejected", 3)]
ASSIGNMENTS += [("a4", "BO", "Approved", 3), ("a5", "CHEN", "Rejected", 1), ("a1", "ANNA", "Submitted", 1)]
FORMS = {
    "plain": lambda one, two: {"Answer.mos_1": one, "Answer.mos_2": two},
    "radio buttons": lambda one, two: {
        f"Answer.mos_{clip}.{point}": str(point == given).lower()
        for clip, given in ((1, one), (2, two))
        for point in range(1, 6)
    },
    "crowd form": lambda one, two: {"Answer.taskAnswers": json.dumps([{"mos_1": one, "mos_2": two}])},
}


@pytest.mark.parametrize("form", FORMS)
def test_an_mturk_batch_keeps_every_assignment_that_was_not_rejected(as_drafted, form):
    rows = [
        {
            "AssignmentId": assignment,
            "WorkerId": f"{worker}12345",
            "AssignmentStatus": status,
            **{f"Input.url_{n}": f"https://example.org/t/{s}/p{hit}.wav" for n, s in ((1, "gt"), (2, "tts"))},
            **FORMS[form](5, hit),
        }
        for assignment, worker, status, hit in ASSIGNMENTS
    ]
    dataset = as_drafted(pd.DataFrame(rows))
    assert dataset.listeners["included"].tolist() == [True, True]
    clones = dataset.trials[dataset.trials["source"] == "clone"]
    assert clones[["listener", "speaker", "system", "rating"]].to_numpy().tolist() == [
        ["L001", "p1", "tts", 1],
        ["L001", "p2", "tts", 2],
        ["L002", "p3", "tts", 3],
    ]


def test_praats_table_leaves_out_the_trials_that_were_not_reached(as_drafted):
    text = (
        "subject\tstimulus\tresponse\tgoodness\treactionTime\nanna\theed\t1\t4\t1.5\nanna\thid\t3\t2\t1.1\n"
    )
    dataset = as_drafted(text + "bo\theed\t2\t1\t0.9\nbo\thid\t?\t0\t0\n", "allResults.Table")
    assert dataset.listeners["reasons"].tolist() == ["", "incomplete"]
    ratings = dataset.trials.groupby("question")["rating"].agg(list).to_dict()
    assert ratings == {"response": [1, 3, 2], "goodness": [4, 2, 1]}


def test_long_tables_without_a_listener_column_are_one_listener_each(tmp_path, imported, drafted):
    (tmp_path / "in").mkdir()
    for name in ("anna", "bo"):
        (tmp_path / "in" / f"{name}.csv").write_text("phase,model,MOS\nPractice,x,1\nmain,x,2\nmain,y,5\n")
    trials = imported("table", tmp_path / "in", drafted("table", tmp_path / "in")).trials
    tested = trials[trials["kind"] == "test"]
    assert tested.groupby("listener")["rating"].agg(list).to_dict() == {"anna": [2, 5], "bo": [2, 5]}


def test_a_long_tables_listener_is_found_under_any_name(as_drafted):
    text = "n,Hörer,system,score\n1,anna,x,1\n2,anna,y,4\n3,bo,x,2\n4,bo,y,5\n"
    assert as_drafted(text).trials["listener"].tolist() == ["anna", "anna", "bo", "bo"]


def test_a_wide_table_with_a_condition_for_each_listener_stays_wide(as_drafted):
    trials = as_drafted("id,condition,mos_x,mos_y\nanna,first,1,4\nbo,second,2,5\n").trials
    assert trials.groupby("stimulus")["rating"].mean().to_dict() == {"mos_x": 1.5, "mos_y": 4.5}


def test_any_command_takes_the_encoding_that_its_message_asks_for(tmp_path):
    (tmp_path / "in.csv").write_bytes("rater,clip,rating\nMüller,a,1\nMüller,b,2\n".encode("windows-1252"))
    arguments = ("import", "table", "in.csv")
    assert "--encoding windows-1252  Müller" in run(*arguments, ok=False, cwd=tmp_path).stderr
    for _ in ("draft", "import"):
        run(*arguments, "--encoding", "windows-1252", cwd=tmp_path)
    assert "Müller" in (tmp_path / "imported" / "listeners.csv").read_text("utf-8")
