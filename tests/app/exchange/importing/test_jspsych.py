import csv
import json

import pytest

from soundalike.stimuli.errors import InputError

BUTTONS = """
questions: {similarity: {scale: [0, 1, 2]}}
answers:
  - column: response
    where: {trial_type: html-button-response}
    question: similarity
    stimulus: "{previous_audio} and {audio}"
"""


def events(*responses, **extra):
    """Each response comes after a pair of recordings."""
    run = []
    for number, response in enumerate(responses):
        run += [{"trial_type": "audio-keyboard-response", "stimulus": f"{k}{number}.wav"} for k in "oc"]
        run.append({"trial_type": "html-button-response", "stimulus": "Alike?", "response": response})
    return [{**event, "trial_index": index, **extra} for index, event in enumerate(run)]


def test_buttons_count_from_zero_and_ratings_from_one(shared, imported, drafted):
    path = shared / "exports/jspsych/audio-button-response.json"
    trials = imported("jspsych", path, drafted("jspsych", path)).trials
    assert trials[["stimulus", "rating", "position"]].to_numpy().tolist() == [
        ["sound/speech_green.mp3", 1, 1],
        ["sound/speech_red.mp3", 3, 2],
        ["sound/speech_joke.mp3", 2, 3],
    ]


def test_a_slider_is_a_number(shared, imported, drafted):
    path = shared / "exports/jspsych/audio-slider-response.json"
    dataset = imported("jspsych", path, drafted("jspsych", path))
    assert dataset.trials["score"].tolist() == [71, 71, 32]
    assert dataset.codebook["analysis"][0] == "numeric"


def test_each_item_of_a_survey_is_a_question(shared, imported, drafted):
    path = shared / "exports/jspsych/survey-likert.json"
    trials = imported("jspsych", path, drafted("jspsych", path)).trials
    expected = {"Vegetables": 4, "Fruit": 4, "Q0": 4, "Q1": 2, "Q2": 3, "Q3": 4, "Q4": 2}
    assert trials.set_index("question")["rating"].to_dict() == expected


def test_version_6_answers_find_their_audio_on_an_earlier_row(shared, imported, drafted):
    path = shared / "exports/jspsych/v6_pavlovia.csv"
    mapping = drafted("jspsych", path).replace("unordered: [49, 50]", "options: {49: early, 50: late}")
    mapping += """headphone_test:
      answers: [{column: response, where: {event: headphone_test_response}, expected: "{test_answer}"}]
      needed: 5"""
    dataset = imported("jspsych", path, mapping)
    rows = list(csv.DictReader(path.read_text().splitlines(keepends=True)))
    expected = [
        [rows[number - 1]["stimulus"], {"49": "early", "50": "late"}[row["key_press"]]]
        for number, row in enumerate(rows)
        if row["stimulus"].startswith("Did the final tone")
    ]
    assert dataset.trials[["stimulus", "response"]].to_numpy().tolist() == expected
    assert dataset.listeners[["listener", "headphone_test_passed"]].to_numpy().tolist() == [["2", True]]


def test_version_6_buttons_with_both_spellings_of_missing(imported):
    text = "trial_type,trial_index,stimulus,button_pressed\n" + "\n".join(
        f"audio-button-response,{index},{index}.wav,{pressed}"
        for index, pressed in enumerate(["0", "null", "", "2"])
    )
    mapping = (
        'questions: {q: {scale: [0, 1, 2]}}\nanswers: [{column: response, question: q, stimulus: "{audio}"}]'
    )
    trials = imported("jspsych", text, mapping).trials
    assert trials.set_index("stimulus")["rating"].to_dict() == {"0.wav": 1, "3.wav": 3}


def test_a_folder_of_runs_with_a_drop_out_and_a_second_attempt(tmp_path, imported):
    folder = tmp_path / "data"
    folder.mkdir()
    runs = [events(0, 2, pid="ann"), events(1, pid="bo"), events(1, 1, pid="ann"), events(2, 2, pid="cy")]
    for number, run in enumerate(runs):
        (folder / f"{number}.json").write_text(json.dumps(run))
    dataset = imported("jspsych", folder, BUTTONS + "listener: pid")
    reasons = dataset.listeners.set_index("listener")["reasons"].to_dict()
    assert reasons == {"ann": "", "bo": "incomplete", "ann (2)": "duplicate", "cy": ""}
    assert dataset.trials["stimulus"][:2].tolist() == ["o0.wav and c0.wav", "o1.wav and c1.wav"]


def test_runs_written_one_after_another_are_separate_listeners(tmp_path, imported):
    path = tmp_path / "results.txt"
    path.write_text(json.dumps(events(0, 1)) + "\n" + json.dumps(events(2, 2)))
    dataset = imported("jspsych", path, BUTTONS)
    assert dataset.listeners["included"].tolist() == [True, True]
    assert dataset.trials.groupby("listener")["rating"].sum().tolist() == [3, 6]


def test_a_recruiter_id_in_a_file_name_is_not_written_out(tmp_path, imported):
    path = tmp_path / "study_5f3a9c_2025.json"
    path.write_text(json.dumps(events(0, 1, PROLIFIC_PID="5f3a9c")))
    dataset = imported("jspsych", path, BUTTONS + "recruiter_id: PROLIFIC_PID")
    assert "5f3a9c" not in dataset.trials.to_csv() + dataset.listeners.to_csv()


@pytest.mark.parametrize(
    "text", ["", "[1, 2]", '[{"rt": 1}]', '[{"trial_type": "a"', "[" * 100_000], ids=range(5)
)
def test_json_that_is_not_jspsych_output_is_refused_by_name(tmp_path, imported, text):
    (tmp_path / "run.json").write_text(text)
    with pytest.raises(InputError, match=r"run\.json"):
        imported("jspsych", tmp_path / "run.json", BUTTONS)


@pytest.mark.parametrize(("empty", "survey"), [("NA", '"{""Q0"":1}"'), ("", "{'Q0': 1}")])
def test_a_file_that_went_through_r_or_python_keeps_its_answers(imported, empty, survey):
    text = "trial_type,trial_index,stimulus,responses,button_pressed\n"
    text += f"audio-button-response,0,a.wav,{empty},0.0\nsurvey-likert,1,{empty},{survey},{empty}\n"
    mapping = "questions: {q: {scale: [0, 1]}}\nanswers:\n"
    mapping += "".join(
        f'  - {{column: {name}, question: q, stimulus: "{{audio}}"}}\n'
        for name in ("response", "response.Q0")
    )
    trials = imported("jspsych", text, mapping).trials
    assert trials[["stimulus", "rating"]].to_numpy().tolist() == [["a.wav", 1], ["a.wav", 2]]
