import csv

import pytest

from soundalike.stimuli.errors import InputError

ONE_QUESTION = "questions: {q: {scale: [1, 2, 3]}}\nanswers: [{column: Q1, question: q}]\n"


def answers(dataset, column="rating"):
    return dataset.trials.set_index(["listener", "stimulus"])[column].to_dict()


def export(*rows, header="ResponseId,Status,Finished,Q1"):
    return "\n".join([header, ",".join(["text"] * len(header.split(","))), *rows])


@pytest.mark.parametrize("name", ["current_numeric", "legacy"])
def test_one_response_reads_alike_in_the_current_and_legacy_forms(shared, imported, name):
    mapping = "questions: {q: {scale: [1, 2, 3]}, t: {type: text}}\n"
    mapping += "answers: [{column: Q1, question: q}, {column: Q2, question: t}]"
    dataset = imported("qualtrics", shared / f"exports/qualtrics/{name}.csv", mapping)
    listener = "R_2YPOQ602ER1jkf1"
    assert answers(dataset, "response") == {(listener, "Q1"): "2", (listener, "Q2"): "Hello World!"}
    assert dataset.listeners["included"].tolist() == [True]


@pytest.mark.parametrize(
    ("name", "column"), [("matrix_2016", "Q5_question_two"), ("matrix_legacy", "question_two (2)")]
)
def test_recoded_values_and_repeated_column_names(shared, imported, name, column):
    mapping = "statuses: [2]\nquestions: {q: {scale: [10, 11, 12, 13]}}\n"
    mapping += f"answers: [{{column: {column}, question: q}}]"
    dataset = imported("qualtrics", shared / f"exports/qualtrics/{name}.csv", mapping)
    assert dataset.trials["rating"].tolist() == [2, 3, 1, 3, 4]


def test_an_export_of_test_responses_alone_says_so(shared, imported):
    with pytest.raises(InputError, match="all 5 responses are previews, tests or spam"):
        imported("qualtrics", shared / "exports/qualtrics/matrix_2016.csv", ONE_QUESTION)


def test_minus_99_is_no_answer(shared, imported):
    path = shared / "exports/qualtrics/minus99.csv"
    mapping = "statuses: [2]\nquestions: {q: {options: [1]}}\nanswers: [{column: MCMA_text_*, question: q}]"
    rows = list(csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines(keepends=True)))
    ticked = {(r["ResponseID"], c) for r in rows for c in (f"MCMA_text_{n}" for n in "123") if r[c] == "1"}
    assert set(answers(imported("qualtrics", path, mapping))) == ticked


def test_display_order_and_stimuli_from_the_second_header_row(shared, imported, drafted):
    path = shared / "exports/qualtrics/display_order.csv"
    trials = imported("qualtrics", path, drafted("qualtrics", path)).trials
    assert len(trials) == 94 * 12 * 2
    assert trials["display_order"].between(1, 5).all()
    # The first response saw 9|17|2|26|18.
    first = trials[["stimulus", "rating", "display_order"]].head(2).to_numpy().tolist()
    assert first == [["Cookies n' Cream", 2, 3], ["Moose Tracks", 1, 5]]


def test_previews_tests_and_spam_are_set_aside_by_code_and_by_name(imported):
    real = ["0", "4", "16", "IP Address", "Imported", "IP-Adresse"]
    others = ["1", "2", "8", "9", "12", "17", "Survey Preview", "Survey Test", "Spam", "Imported Spam"]
    rows = [f"R_{number},{status},TRUE,1" for number, status in enumerate(real + others)]
    listeners = imported("qualtrics", export(*rows), ONE_QUESTION).listeners
    assert listeners["listener"].tolist() == [f"R_{number}" for number in range(len(real))]


def test_an_unknown_status_is_not_guessed(imported):
    with pytest.raises(InputError, match=r"row 3: Status is 'Aperçu'.*statuses"):
        imported("qualtrics", export("R_1,Aperçu,1,1"), ONE_QUESTION)


def test_only_a_repeated_response_id_drops_a_row_and_the_fuller_one_stays(imported):
    dataset = imported("qualtrics", export("R_1,0,0,", "R_2,0,1,3", "R_3,0,1,3", "R_1,0,1,2"), ONE_QUESTION)
    assert answers(dataset) == {("R_1", "Q1"): 2, ("R_2", "Q1"): 3, ("R_3", "Q1"): 3}


def test_the_first_response_survives_when_the_question_row_was_deleted(imported):
    assert len(imported("qualtrics", "ResponseId,Q1\nR_1,1\nR_2,2", ONE_QUESTION).trials) == 2


def test_a_value_off_the_scale_names_its_row_and_column(imported):
    with pytest.raises(InputError, match=r"row 4: Q1 is '7', which is not among 1, 2 and 3"):
        imported("qualtrics", export("R_1,0,1,2.0", "R_2,0,1,7"), ONE_QUESTION)


def test_a_column_with_its_own_codes_joins_the_questions_scale(imported):
    mapping = "questions: {q: {scale: {1: low, 2: mid, 3: high}}}\n"
    mapping += "answers: [{column: Q2, question: q, scale: [9, 5, 1]}, {column: Q*, question: q}]"
    dataset = imported("qualtrics", export("R_1,1,1", header="ResponseId,Q1,Q2"), mapping)
    assert answers(dataset, "response") == {("R_1", "Q1"): "low", ("R_1", "Q2"): "high"}


def test_a_shared_address_is_a_flag_and_is_never_carried_over(imported):
    text = export("R_1,192.0.2.1,1", "R_2,192.0.2.1,2", "R_3,,2", "R_4,,2", header="ResponseId,IPAddress,Q1")
    listeners = imported("qualtrics", text, ONE_QUESTION).listeners
    assert listeners["included"].all()
    assert listeners["flags"].tolist() == ["", "shared_address", "", ""]
    for extra in ("keep: [IPAddress]", "demographics: {place: IP*}"):
        with pytest.raises(InputError, match="could identify a person"):
            imported("qualtrics", text, ONE_QUESTION + extra)


def test_attempts_are_not_ordered_by_dates_that_could_be_read_two_ways(imported):
    text = export("R_1,01/02/2025,p,1", "R_2,02/01/2025,p,1", header="ResponseId,StartDate,PID,Q1")
    with pytest.raises(InputError, match="year first"):
        imported("qualtrics", text, ONE_QUESTION + "recruiter_id: PID")


@pytest.mark.parametrize("times", [("3/1/2025 10:05", "3/1/2025 9:30"), ("2025/3/10 9:00", "2025/3/9 9:00")])
def test_the_first_attempt_counts_when_excel_has_rewritten_the_dates(imported, times):
    text = export(f"R_1,{times[0]},p,1", f"R_2,{times[1]},P,1", header="ResponseId,StartDate,PID,Q1")
    listeners = imported("qualtrics", text, ONE_QUESTION + "recruiter_id: PID").listeners
    assert listeners["reasons"].tolist() == ["duplicate", ""]


def test_a_loop_whose_heading_does_not_fit_is_not_skipped(imported):
    mapping = "questions: {q: {scale: [1, 2]}}\n"
    mapping += 'answers: [{column: "{n}_q", heading: "{stimulus} - *", question: q}]'
    with pytest.raises(InputError, match="The heading of 2_q"):
        imported("qualtrics", "ResponseId,1_q,2_q\nid,a - Alike?,b: Alike?\nR_1,1,2", mapping)


def test_legacy_loops_name_the_stimulus_in_brackets(tmp_path, imported, drafted):
    path = tmp_path / "loop.csv"
    path.write_text("V1,1_cat,2_cat\nResponseID,How similar?(s1_a),How similar?(s2_a)\nR_1,1,2\nR_2,3,2\n")
    dataset = imported("qualtrics", path, drafted("qualtrics", path))
    assert answers(dataset) == {
        ("R_1", "s1_a"): 1,
        ("R_1", "s2_a"): 2,
        ("R_2", "s1_a"): 3,
        ("R_2", "s2_a"): 2,
    }
