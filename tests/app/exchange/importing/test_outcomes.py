"""The standard tests, from other tools' tables to the columns that their analyses read."""

import pytest

from soundalike.app.exchange.dataset import read_dataset, write_dataset
from soundalike.stimuli.errors import InputError

SIDES = 'first_system: "{left}", second_system: "{right}"'


def mapping(question, entry="", more=""):
    return (
        f"listener: who\nquestions: {{q: {question}}}\nanswers: [{{column: x, question: q, {entry}}}]\n{more}"
    )


def columns(dataset, *names):
    return dataset.trials[list(names)].to_numpy().tolist()


@pytest.mark.parametrize(
    ("question", "cells", "expected"),
    [
        ("{scale: [-1, 0, 1]}", (-1, 1), [[1, -1], [3, 1]]),
        ("{scale: {-1: Worse, 0: Same, 1: Better}}", (-1, 1), [[1, -1], [3, 1]]),
        ("{scale: [1, 0, -1]}", (1, -1), [[1, -1], [3, 1]]),
        ("{scale: [0, 1, 2]}", (0, 2), [[1, 1], [3, 3]]),
        ("{scale: [a, b, c], values: [0, 50, 100]}", "ac", [[1, 0], [3, 100]]),
    ],
)
def test_a_rating_counts_from_one_and_its_value_is_the_scales_own(
    tmp_path, imported, question, cells, expected
):
    dataset = imported("table", "who,x\n" + "".join(f"p,{cell}\n" for cell in cells), mapping(question))
    write_dataset(dataset, tmp_path / "out")
    assert columns(dataset, "rating", "value") == expected
    assert columns(read_dataset(tmp_path / "out"), "rating", "value") == expected


def test_a_comparison_faces_the_tested_system_whichever_side_it_was_on(imported):
    question = "{type: comparison, scale: [1, 2, 3, 4, 5], baseline: base}"
    dataset = imported("table", "who,left,right,x\np,base,ours,5\np,ours,base,2\n", mapping(question, SIDES))
    assert columns(dataset, "tested_system", "first_system", "rating", "value") == [
        ["ours", "base", 5, 2],
        ["ours", "ours", 4, 1],
    ]
    assert dataset.trials["stimulus"].nunique() == 1


def test_a_comparison_that_is_already_signed_is_not_turned_again(imported):
    entry = 'tested_system: ours, baseline_system: base, first_system: "{left}"'
    question = "{type: comparison, scale: [-1, 0, 1]}"
    dataset = imported("table", "who,left,x\np,base,1\np,ours,1\n", mapping(question, entry))
    assert dataset.trials["value"].tolist() == [1, 1]


def test_a_preference_names_the_system_and_keeps_ties(imported, drafted, tmp_path):
    (tmp_path / "ab.csv").write_text("rater,left,right,choice\np,x,y,A\np,y,x,B\np,y,x,none\np,y,x,A\n")
    dataset = imported("table", tmp_path / "ab.csv", drafted("table", tmp_path / "ab.csv"))
    assert columns(dataset, "response", "tie") == [["x", 0], ["x", 0], ["", 1], ["y", 0]]
    assert set(dataset.trials["tested_system"]) == {"x"}


def test_abx_is_marked_against_the_sound_that_x_was(imported):
    question, entry = "{type: abx, options: {A: first, B: second}}", SIDES + ', expected: "{truth}"'
    dataset = imported("table", "who,left,right,truth,x\np,u,v,A,A\np,v,u,A,B\n", mapping(question, entry))
    assert columns(dataset, "expected", "response", "correct") == [["u", "u", 1], ["v", "u", 0]]


def test_detection_gives_the_truth_and_the_answer_as_signals(imported):
    question = "{type: real_fake, options: {h: real, m: fake}}"
    text = "who,system,x\np,natural,h\np,natural,m\np,vits,m\n"
    dataset = imported("table", text, mapping(question, 'system: "{system}"', "original: natural"))
    assert columns(dataset, "signal", "said_signal", "correct") == [[0, 0, 1], [0, 1, 0], [1, 1, 1]]


def test_a_gold_item_more_than_a_point_off_excludes(imported):
    text = "who,kind,x\nnear,gold,4\nnear,test,3\nfar,gold,3\nfar,test,3\n"
    dataset = imported("table", text, mapping("{scale: [1, 2, 3, 4, 5]}", 'kind: "{kind}", expected: 5'))
    assert dataset.listeners["reasons"].tolist() == ["", "gold"]


@pytest.mark.parametrize(
    ("question", "entry", "message"),
    [
        ("{type: preference}", "", "compares two systems"),
        ("{type: preference}", SIDES, "row 2: response is '101', which is neither"),
        ("{type: same_different}", "", "the truth, as `expected`"),
        ("{type: mushra}", 'system: "{left}", item: i', "runs from 0 to 100"),
        ("{type: comparison, scale: [100, 101], baseline: w}", SIDES, "No answer has the baseline w"),
    ],
)
def test_an_answer_that_cannot_be_turned_to_a_system_is_refused(imported, question, entry, message):
    with pytest.raises(InputError, match=message):
        imported("table", "who,left,right,x\np,u,v,101\n", mapping(question, entry))


@pytest.fixture
def real(shared, imported, drafted):
    """A file of real results, imported with the draft as it stands."""

    def read(name):
        path = shared / "tests" / f"{name}.csv"
        dataset = imported("table", path, drafted("table", path))
        people = dataset.listeners.set_index("listener")["included"]
        return dataset.trials[dataset.trials["listener"].map(people)], people

    return read


def test_vcc2020_gives_the_organisers_screening_and_means(real):
    trials, people = real("vcc2020_intra_english")
    assert (len(trials), people.sum()) == (27_864, 119)
    means = trials.groupby(["question", "system"])["value"].mean()
    assert means[[("naturalness", "T10"), ("similarity", "T10")]].round(4).tolist() == [4.3209, 3.8558]
    assert set(trials["system"][trials["source"] == "original"]) == {"source", "target"}


def test_mushras_screening_drops_the_listeners_whom_the_authors_dropped(real):
    trials, people = real("mushra_speech_codecs")
    assert people.index[~people].tolist() == ["L014", "L021"]
    assert round(trials["value"][trials["system"] == "AudioDec"].mean(), 2) == 66.71
    assert set(trials.groupby("trial").size()) == {9}


@pytest.mark.parametrize("name", ["abx_phase", "abx_phase_webmushra_native"])
def test_abx_gives_the_published_counts_from_either_layout(real, name):
    trials, people = real(name)
    correct = trials.groupby("system")["correct"].sum()
    assert (correct["square_a"], correct["square_b"], correct["pnoise"], len(people)) == (261, 249, 151, 12)


def test_real_preferences_keep_their_ties(real):
    assert real("ab_melody_similarity")[0]["response"].value_counts().to_dict() == {
        "A": 577,
        "B": 823,
        "": 1405,
    }
