import json

import pandas as pd

from soundalike.app.exchange.dataset import read_dataset
from soundalike.app.exchange.export import collect
from soundalike.app.exchange.tables import read_table, write_table
from soundalike.app.study.columns import LISTENER_COLUMNS
from soundalike.app.study.runs import plan
from soundalike.app.workspace.serving import open_for_listeners
from soundalike.app.workspace.study import load_checked
from support.command import run
from support.listening import lab_for, on
from support.studies import NO_SCREENING, PAPER_BLOCK, tone_study, write_settings


def test_each_rating_is_labelled_with_the_recording_that_was_in_its_place(database, tmp_path):
    def clones_are_clearer(step):
        slots = enumerate(step.recordings)
        return {"values": {f"intelligibility.{n}": "2" if "/original/" in id else "5" for n, id in slots}}

    folder = tone_study(tmp_path, blocks=[{**PAPER_BLOCK, "practice": 0}])
    with lab_for(folder) as lab:
        lab.finished(behave=clones_are_clearer)
        lab.take(lab.join(preview=True))
    trials = collect(folder).trials
    rated = trials.query("question == 'intelligibility'")
    assert set(trials["listener"]) == {"L0001"}
    assert set(zip(rated["source"], rated["rating"], rated["response"], strict=True)) == {
        ("original", 2, "Hard"),
        ("clone", 5, "Very easy"),
    }
    assert (
        rated["recording"] == rated["original"].where(rated["source"] == "original", rated["clone"])
    ).all()
    assert ((rated["side"] == "A") == (rated["heard_first"] == rated["source"])).all()
    assert set(rated["system"]) == {"alder", "birch"}
    assert set(trials.query("question == 'similarity'")["source"]) == {""}
    in_order = rated.sort_values(["position", "side"])
    assert in_order.groupby("speaker")["sentence_exposure"].agg(list).tolist() == [[1, 2, 3, 4]] * 2


def test_every_question_type_is_exported_and_scored(tmp_path):
    blocks = [
        {"name": "typed", "present": "recordings", "questions": ["transcription"]},
        {"present": "recordings", "questions": ["accent_identification", "comment"], "attention_checks": 1},
        {"present": "system_pairs", "questions": ["preference"]},
    ]
    dialect = {"type": "choice", "name": "dialect", "prompt": "?", "options": ["吴语", "NA"]}
    folder = tone_study(
        tmp_path, blocks=blocks, questionnaires=[{"questions": [dialect]}], screening=NO_SCREENING
    )
    table = read_table(folder.stimuli)
    table["alpha"] = table["system"].map({"alder": "0.5", "birch": "1", "original": ""})
    table.loc[table["system"] == "birch", "accent"] = "american+British"
    write_table(table, folder.stimuli)
    comment = '=1+1 & "引号"\n😀'

    def behave(step):
        if step.recordings and step.part == "system_pairs":
            return {"values": {"preference": "1" if "birch" in step.recordings[0] else "2"}}
        typed = {
            "typed": {"transcription.0": "This is sentence zebra 0."},
            "recordings": {"comment": comment},
        }
        return {"values": typed[step.part]} if step.recordings else {}

    with lab_for(folder) as lab:
        lab.finished(behave=behave)
    run("export", folder.root, "--out", tmp_path / "out")
    dataset = read_dataset(tmp_path / "out")
    by_question = dict(iter(dataset.trials.query("kind in ('test', 'attention')").groupby("question")))
    assert by_question["transcription"]["score"].tolist() == [0.2, 0.2]
    assert set(by_question["comment"]["response"]) == {comment}
    assert set(by_question["preference"][["response", "options"]].itertuples(index=False)) == {
        ("birch", "alder;birch")
    }
    assert by_question["attention"]["correct"].tolist() == [1]
    accents = by_question["accent_identification"]
    scored = accents[accents["system"] != "birch"]
    assert (scored["correct"] == (scored["response"] == scored["accent"])).all()
    assert accents.query("system == 'birch'")["correct"].isna().all()
    assert set(accents.query("system == 'alder'")["alpha"]) == {"0.5"}
    assert dataset.listeners["dialect"].tolist() == ["吴语"]


def test_editing_the_study_never_relabels_an_old_answer(tmp_path):
    def scale(*labels):
        return [{"questions": [{"type": "similarity", "labels": labels}], "practice": 0}]

    folder = tone_study(tmp_path, blocks=scale("Low", "Hihg"), screening=NO_SCREENING)
    with lab_for(folder) as lab:
        early = lab.finished(until="test")
    for labels in (("Low", "High"), ("High", "Low")):
        write_settings(folder, blocks=scale(*labels), screening=NO_SCREENING)
        write_table(
            read_table(folder.stimuli).replace({"speaker_set": {"standard": "north"}}), folder.stimuli
        )
        with lab_for(folder) as lab:
            lab.finished(behave=on("test", values={"similarity": "2"}))
    with lab_for(folder) as lab:
        lab.take(early, behave=on("test", values={"similarity": "2"}))
    folder.stimuli.unlink()
    trials = collect(folder).trials.query("speaker.str.startswith('spk0')")
    assert set(trials[["design_version", "speaker_set", "question", "response"]].itertuples(index=False)) == {
        (1, "standard", "similarity", "Hihg"),
        (2, "north", "similarity_v2", "High"),
        (3, "north", "similarity_v3", "Low"),
    }


def test_the_default_export_has_no_recruiter_id_and_keeps_the_excluded_apart(tmp_path):
    recruitment = {"mode": "prolific", "codes": {"completed": "DONE", "screened_out": "OUT"}}
    folder = tone_study(tmp_path, recruitment=recruitment, rehearsal=False, wording={"consent": "I *agree*."})
    with lab_for(folder) as lab:
        for session in ("secret-1", "secret-2"):
            lab.take(lab.join(ids=("secret-id", session), address="secret-address"))
    run("export", folder.root, "--out", tmp_path / "out")
    assert not any(b"secret" in file.read_bytes() for file in (tmp_path / "out").iterdir())
    trials, others, people, codebook = (
        pd.read_csv(tmp_path / "out" / f"{name}.csv")
        for name in ("trials", "other_trials", "listeners", "codebook")
    )
    assert (len(trials), len(others), set(trials["listener"])) == (12, 3 + 15, {"L0001"})
    assert people["reasons"].fillna("").tolist() == ["", "duplicate"]
    assert codebook.query("table == 'consent'")["description"].tolist() == ["I *agree*."]
    with_ids = collect(folder, recruiter_ids=True).listeners
    assert with_ids["recruiter_id"].tolist() == ["secret-id"] * 2
    assert [name for name in with_ids if name in LISTENER_COLUMNS] == list(LISTENER_COLUMNS)
    assert len(with_ids.columns) == len(LISTENER_COLUMNS) + 8, "and the eight screening questions"


def test_a_study_with_no_answers_exports_empty_tables(tmp_path):
    folder = tone_study(tmp_path)
    assert collect(folder).trials.empty
    with lab_for(folder) as lab:
        lab.join()
    dataset = collect(folder)
    assert (len(dataset.trials), dataset.listeners["reasons"].tolist()) == (0, ["incomplete"])


def test_a_choice_with_other_options_is_another_question_in_trials_but_not_about_the_listener(tmp_path):
    def asking(*options):
        choice = {"type": "choice", "prompt": "?", "options": options}
        return {
            "blocks": [{"questions": [{**choice, "name": "guess"}]}],
            "screening": {**NO_SCREENING, "demographics": [{**choice, "name": "self"}]},
        }

    folder = tone_study(tmp_path)
    for options in (("a", "b"), ("b", "a"), ("c", "b", "d")):
        write_settings(folder, **asking(*options))
        open_for_listeners(load_checked(folder.root), lambda change: change.subject == "self").close()
        with lab_for(folder) as lab:
            lab.finished()
    dataset = collect(folder)
    scales = dataset.codebook.set_index("name")["scale"]
    assert [json.loads(scales[name]) for name in ("guess", "guess_v3", "self")] == [
        ["b", "a"],
        ["c", "b", "d"],
        ["c", "b", "d"],
    ]
    assert dataset.listeners["self"].tolist() == ["a", "b", "c"]


def test_a_question_named_like_a_rescaled_one_is_not_pooled_with_it(tmp_path):
    folder = tone_study(tmp_path)
    for name, points in (("similarity", 2), ("similarity", 3), ("similarity_v2", 4)):
        question = {"type": "similarity", "name": name, "labels": list("abcd"[:points])}
        write_settings(folder, blocks=[{"questions": [question]}], screening=NO_SCREENING)
        with lab_for(folder) as lab:
            lab.finished()
    assert collect(folder).trials["question"].nunique() == 3


def test_correcting_a_text_does_not_change_what_earlier_listeners_had_heard(tmp_path):
    folder = tone_study(tmp_path, screening=NO_SCREENING)
    with lab_for(folder) as lab:
        lab.finished()
    before = collect(folder).trials
    write_table(read_table(folder.stimuli).assign(text="one sentence"), folder.stimuli)
    with lab_for(folder):
        assert collect(folder).trials.equals(before)


def test_the_export_works_when_only_an_anchor_has_been_answered(tmp_path, monkeypatch):
    monkeypatch.setattr(plan, "spread_out", lambda stimuli, random: stimuli[::-1])
    block = {"questions": ["similarity", "accent_identification"], "anchors": 1, "practice": 0}
    folder = tone_study(tmp_path, blocks=[block], screening=NO_SCREENING)
    with lab_for(folder) as lab:
        lab.finished(until="test")
    trials = collect(folder).trials
    assert (set(trials["kind"]), len(trials), trials["correct"].count()) == ({"anchor"}, 6, 0)
