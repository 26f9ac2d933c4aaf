import openpyxl
import pandas as pd
import pytest

from soundalike.app.exchange.codebook import QuestionEntry, build_codebook
from soundalike.app.exchange.dataset import Dataset, read_dataset, write_dataset
from soundalike.app.exchange.formats import workbook
from soundalike.stimuli.errors import InputError


@pytest.fixture
def dataset():
    trials = pd.DataFrame(
        {
            "listener": ["007", "007", "NA"],
            "question": "similarity",
            "kind": ["test", "practice", "test"],
            "rating": [3.0, 1.0, 2.0],
            "response": ["=像", "低", "中"],
        }
    )
    listeners = pd.DataFrame(
        {"listener": ["007", "NA"], "included": [True, False], "reasons": ["", "timing"]}
    )
    question = QuestionEntry("similarity", "rating", "ordinal", ("低", "中", "=像"))
    return Dataset(trials, listeners, build_codebook(trials, listeners, [question]))


def ratings(tmp_path, values):
    (tmp_path / "own.csv").write_text("listener,rating\n" + "".join(f"a,{value}\n" for value in values))
    return read_dataset(tmp_path / "own.csv").trials["rating"].tolist()


def test_trials_csv_holds_included_test_trials_and_reading_finds_the_rest(tmp_path, dataset):
    write_dataset(dataset, tmp_path)
    assert pd.read_csv(tmp_path / "trials.csv")["rating"].tolist() == [3]
    again = read_dataset(tmp_path / "trials.csv")
    pd.testing.assert_frame_equal(again.trials[dataset.trials.columns], dataset.trials)
    assert again.listeners["included"].tolist() == [True, False]
    pd.testing.assert_frame_equal(again.codebook, dataset.codebook)


def test_an_earlier_exports_other_trials_are_not_counted_twice(tmp_path, dataset):
    write_dataset(dataset, tmp_path)
    write_dataset(dataset, tmp_path, everything=True)
    assert len(read_dataset(tmp_path).trials) == 3


def test_a_subset_under_another_name_stays_a_subset_but_keeps_its_exclusions(tmp_path, dataset):
    write_dataset(dataset, tmp_path)
    (tmp_path / "subset.csv").write_text("listener,question,rating\nNA,similarity,2\n")
    subset = read_dataset(tmp_path / "subset.csv")
    assert len(subset.trials) == 1
    assert subset.listeners[["listener", "included"]].to_numpy().tolist() == [["NA", False]]


def test_a_rating_off_the_codebooks_scale_is_refused(tmp_path, dataset):
    dataset.trials.loc[0, "rating"] = 4
    write_dataset(dataset, tmp_path)
    with pytest.raises(InputError, match="row 2: the rating 4 is off the codebook's scale"):
        read_dataset(tmp_path)


@pytest.mark.parametrize("slip", [44, -99, 99, 9, 6, 0, 3.5])
def test_a_slip_is_not_a_new_point_of_an_undeclared_scale(tmp_path, slip):
    with pytest.raises(InputError, match=f"row 52: the rating {slip} is"):
        ratings(tmp_path, [1, 2, 3, 4, 5] * 10 + [slip])


@pytest.mark.parametrize(
    "values", [[1, 5, 5], [1] + [4, 5] * 50, [*range(1, 8)] * 3, [*range(-3, 4)], [*range(0, 101, 5)], [0, 1]]
)
def test_honest_scales_pass(tmp_path, values):
    assert ratings(tmp_path, values) == values


def test_all_problems_of_a_trial_table_come_together(tmp_path):
    text = "listener,speaker_set,source,rating\na,accented,Clone,1\nb,accented,copy,x\n,Accented,clone,2\n"
    (tmp_path / "trials.csv").write_text(text)
    with pytest.raises(InputError) as caught:
        read_dataset(tmp_path)
    assert [str(problem).split(", ", 1)[1].split(" is ")[0] for problem in caught.value.problems] == [
        *("row 4: listener", "row 4: speaker_set", "row 3: source", "row 3: rating")
    ]


def test_a_totals_row_is_not_an_answer(tmp_path):
    (tmp_path / "trials.csv").write_text("listener,speaker,rating\na,s1,1\nb,s2,2\nEveryone,,3\n")
    with pytest.raises(InputError, match="row 4: speaker is empty"):
        read_dataset(tmp_path)


def test_a_listener_table_of_another_study_is_noticed(tmp_path, dataset):
    write_dataset(dataset, tmp_path)
    (tmp_path / "listeners.csv").write_text("listener,included\n7,TRUE\nNA,TRUE\n")
    with pytest.raises(InputError, match="no row for 007"):
        read_dataset(tmp_path)


def test_a_workbook_keeps_text_as_text_and_continues_on_further_sheets(tmp_path, dataset, monkeypatch):
    monkeypatch.setattr(workbook, "SHEET_ROWS", 2)
    workbook.write_workbook(dataset, tmp_path / "all.xlsx", everything=True)
    book = openpyxl.load_workbook(tmp_path / "all.xlsx")
    assert book.sheetnames[:3] == ["trials", "trials 2", "listeners"]
    assert [cell.value for cell in book["trials"][2]] == ["007", "similarity", "test", 3, "=像"]
    assert book["trials"]["E2"].data_type == "s"
    assert [row[0] for row in book["trials 2"].values] == ["listener", "NA"]


def test_a_workbook_is_not_analysed_without_its_exclusions(tmp_path, dataset):
    workbook.write_workbook(dataset, tmp_path / "all.xlsx", everything=True)
    with pytest.raises(InputError, match="exclusions would be missed"):
        read_dataset(tmp_path / "all.xlsx")


def test_a_trial_table_saved_again_by_r(tmp_path):
    (tmp_path / "trials.csv").write_text('"","listener","source","rating","rehearsal"\n"1","a",NA,4,TRUE\n')
    assert read_dataset(tmp_path).trials.loc[0, ["source", "rating", "rehearsal"]].tolist() == ["", 4, True]


def signed_export(folder, rows):
    (folder / "trials.csv").write_text("listener,question,rating,value,signal\n" + rows)
    (folder / "codebook.csv").write_text(
        'table,name,type,analysis,scale,values\nquestions,q,rating,ordinal,"[""a"",""b"",""c""]","[-1,0,1]"\n'
    )
    return read_dataset(folder).trials


def test_a_value_follows_its_rating(tmp_path):
    trials = signed_export(tmp_path, "p,q,1,,speech\np,q,,1,noise\np,q,3,1,speech\n")
    assert trials["value"].dropna().to_dict() == {0: -1, 2: 1}
    assert trials["signal"].tolist() == ["speech", "noise", "speech"]


@pytest.mark.parametrize(("row", "message"), [("p,q,2,1,", "stands for 0"), ("p,q,1,(1),", "not a number")])
def test_a_value_that_contradicts_its_rating_is_refused(tmp_path, row, message):
    with pytest.raises(InputError, match=f"row 3: .*{message}"):
        signed_export(tmp_path, f"p,q,3,1,\n{row}\n")
