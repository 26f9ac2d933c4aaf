import contextlib
import copy
import json

import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from soundalike.app.exchange.dataset import read_dataset, write_dataset
from soundalike.app.exchange.importing.convert import import_dataset
from soundalike.app.exchange.importing.mapping import AnswerCells, ImportMapping
from soundalike.stimuli.errors import InputError
from support.command import run

WIDE = """id,adult,phones,check,t1,t2,sim_s1_A,sim_s2_B
p1,yes,yes,3,1,2,1,3
p2,no,yes,,,,,
p3,yes,no,3,1,2,1,2
p4,yes,yes,1,1,2,2,3
p5,yes,yes,3,2,2,2,3
p6,yes,yes,3,1,2,2,
p1,yes,yes,3,1,2,3,3
p7,yes,yes,3,1,2,3,1
p8,yes,yes,,1,,,
"""
MAPPING = {
    "recruiter_id": "id",
    "eligibility": [{"column": "adult", "accept": ["Yes"]}],
    "headphones": {"column": "phones", "accept": "yes"},
    "headphone_test": {"answers": [{"column": "t{n}", "expected": "{n}"}], "needed": 2},
    "by_hand": ["L008"],
    "demographics": {"adult": {"column": "adult", "labels": {"yes": "18+", "no": "younger"}}},
    "questions": {"similarity": {"scale": [1, 2, 3]}},
    "answers": [
        {"column": "sim_{speaker}_{system}", "question": "similarity"},
        {"column": "check", "question": "similarity", "kind": "attention", "expected": 3},
    ],
}
LONG = "questions: {q: {scale: [1, 2, 3]}}\nlistener: who\n"
LONG += 'answers: [{column: rating, question: q, stimulus: "{clip}"}]\n'


def test_a_wide_table_meets_each_rule_of_a_live_study(imported):
    dataset = imported("table", WIDE, json.dumps(MAPPING))
    assert dataset.listeners["reasons"].tolist() == [
        *("", "ineligible", "no_headphones", "attention", "headphone_test"),
        *("incomplete", "duplicate", "by_hand", "incomplete"),
    ]
    first = dataset.trials[["kind", "speaker", "system", "rating"]].head(3).to_numpy().tolist()
    assert first == [["test", "s1", "A", 1], ["test", "s2", "B", 3], ["attention", "", "", 3]]


def test_a_rule_can_be_made_a_flag(imported):
    listeners = imported(
        "table", WIDE, json.dumps(MAPPING | {"exclusions": {"no_headphones": "flag"}})
    ).listeners
    assert listeners.loc[2, ["included", "flags"]].tolist() == [True, "no_headphones"]


def test_a_condition_that_nobody_meets_shows_the_values(imported):
    with pytest.raises(InputError, match=r"Nobody's phones is 1\..*yes and no"):
        imported("table", WIDE, json.dumps(MAPPING | {"headphones": {"column": "phones", "accept": 1}}))


def test_identical_rows_of_a_long_table_are_kept_unless_their_response_id_repeats(imported):
    text = "n,who,clip,rating\n1,007,a,2\n2,007,a,2\n2,007,a,2\n"
    assert imported("table", text, LONG).trials["listener"].tolist() == ["007"] * 3
    assert len(imported("table", text, LONG + "response_id: n").trials) == 2


def test_a_stimulus_table_labels_the_answers_and_must_cover_them(tmp_path, imported):
    (tmp_path / "labels.csv").write_text("Stimulus,speaker,system,words\na,s1,Original,4\nb,s1,X,6\n")
    mapping = LONG + "stimulus_table: labels.csv"
    trials = imported("table", "who,clip,rating\n1,a,2\n1,b,3\n", mapping).trials
    assert trials[["system", "source", "words"]].to_numpy().tolist() == [
        ["original", "original", "4"],
        ["X", "clone", "6"],
    ]
    with pytest.raises(InputError, match="does not cover the stimuli c"):
        imported("table", "who,clip,rating\n1,c,2\n", mapping)


def test_the_draft_for_real_ratings_gives_them_back(shared, imported, drafted):
    path = shared / "speech/trials.csv"
    expected = pd.read_csv(path, dtype={"speaker": str, "rating": float})
    dataset = imported("table", path, drafted("table", path))
    pd.testing.assert_frame_equal(dataset.trials[expected.columns], expected)
    assert dataset.listeners["included"].all()


def test_prolific_demographics_are_joined_without_ids_or_placeholders(shared, imported):
    ids = ["0000000000000000000003e9", "0000000000000000000003EA", "stranger"]
    text = "who,clip,rating\n" + "".join(f"{who},a,1\n" for who in ids)
    prolific = shared / "exports/prolific/demographics.csv"
    listeners = imported("table", text, LONG + "recruiter_id: who", prolific=prolific).listeners
    assert listeners[["listener", "prolific_status", "prolific_age"]].to_numpy().tolist() == [
        ["L001", "RETURNED", ""],
        ["L002", "APPROVED", "30"],
        ["L003", "", ""],
    ]
    assert listeners[["included", "reasons"]].to_numpy().tolist() == [[False, "withdrawn"], *[[True, ""]] * 2]
    assert not any(word in listeners.to_csv() for word in ("0000", "CONSENT_REVOKED", "2025-"))


def test_what_the_mapping_leaves_out_is_said(tmp_path):
    (tmp_path / "in.csv").write_text("who,asked,rating,rt\n1,sim,2,5\n1,smi,3,6\nTotal,,,11\n")
    (tmp_path / "m.yaml").write_text(LONG.replace('stimulus: "{clip}"', "where: {asked: sim}"))
    _, notes = import_dataset("table", [tmp_path / "in.csv"], tmp_path / "m.yaml")
    assert notes[0].endswith("row 3: no entry of `answers` takes rating.")
    assert "row 4: Total has one row and no answer" in notes[1]
    assert notes[-1] == "Columns not imported: rt."


def test_the_command_never_writes_over_its_input(tmp_path):
    (tmp_path / "trials.csv").write_text(WIDE)
    assert (
        "another --out" in run("import", "table", tmp_path / "trials.csv", "--out", tmp_path, ok=False).stderr
    )


WORDS = st.sampled_from(
    [
        *ImportMapping.model_fields,
        *AnswerCells.model_fields,
        *(
            "id",
            "check",
            "t1",
            "similarity",
            "*",
            "sim_*",
            "{id}",
            "{t1}{t2}",
            "{x}",
            "{",
            "",
            "1",
            "-99",
            "NA",
        ),
        *("{speaker}", "{a}{a}", "s{kind}", "text", "number", "type", "options", "accept", "needed", "../"),
    ]
)
VALUES = st.recursive(
    WORDS | st.none() | st.integers(-1, 5) | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3),
    max_leaves=4,
)


@settings(max_examples=100, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(data=st.data())
def test_any_mapping_gives_a_message_or_a_readable_dataset(tmp_path, imported, data):
    mapping = copy.deepcopy(MAPPING)
    entries = [*mapping["answers"], mapping["headphones"], mapping["questions"]["similarity"]]
    part = data.draw(st.sampled_from([mapping, *entries, *mapping["headphone_test"]["answers"]]))
    keys = ImportMapping.model_fields if part is mapping else AnswerCells.model_fields
    part[data.draw(st.sampled_from([*part, *keys]))] = data.draw(WORDS | VALUES)
    with contextlib.suppress(InputError):
        dataset = imported("table", WIDE, json.dumps(mapping))
        write_dataset(dataset, tmp_path / "out")
        assert len(read_dataset(tmp_path / "out").trials) == len(dataset.trials)
