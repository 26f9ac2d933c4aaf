"""What the export and the dashboard say of the standard tests' answers."""

import pandas as pd
import pytest

from soundalike.app.exchange.export import collect
from soundalike.app.store.dashboard.coverage import distributions
from soundalike.app.store.listening.runs import load_run
from soundalike.app.study.checking.checks import design_notes
from soundalike.app.study.columns import joined
from soundalike.app.study.runs.controls import control_scores, gold_failures, gold_items
from soundalike.app.workspace.study import load_checked
from soundalike.stimuli.errors import InputError
from support.listening import lab_for, on
from support.studies import NO_SCREENING, tone_study


def study(tmp_path, **block):
    return tone_study(tmp_path, screening=NO_SCREENING, blocks=[{"practice": 0, **block}])


def run_of(lab, listener):
    row = lab.row(listener)
    with lab.store.read() as transaction:
        return load_run(transaction, row)


def means(lab):
    with lab.store.read() as transaction:
        (pooled,) = distributions(transaction, lab.version, lambda stimulus: "all").values()
    return {rated: ratings.mean for rated, ratings in pooled.items()}


def test_only_a_comparison_is_turned_and_a_plain_scale_that_should_be_is_marked(tmp_path):
    plain = {"type": "scale", "about": "pair", "labels": [-1, 0, 1]}
    questions = [
        "comparison",
        {"type": "preference", "ties": True},
        {**plain, "name": "sided", "prompt": "B compared with A"},
        {**plain, "name": "warmth", "prompt": "Together, how warm are they?", "follows_side": False},
    ]
    folder = study(tmp_path, present="system_pairs", questions=questions)

    def prefers_birch(step):
        if step.kind == "test":
            is_b = "birch" in step.recordings[1]
            given = {"comparison": "6", "preference": "2"} if is_b else {"comparison": "2", "preference": "3"}
            return {"values": {**given, "sided": "3" if is_b else "1", "warmth": "1"}}
        return {}

    with lab_for(folder) as lab:
        lab.finished(behave=prefers_birch)
        assert {rated.question: mean for rated, mean in means(lab).items()} == {
            "comparison": -2, "preference": 0.25, "sided": 0, "warmth": -1,
        }  # fmt: skip
    dataset = collect(folder)
    by_side = dataset.trials.set_index(["question", "first_system"]).sort_index()
    assert set(zip(by_side["tested_system"], by_side["baseline_system"], strict=True)) == {("alder", "birch")}
    assert by_side.loc["comparison", ["rating", "value", "response"]].to_numpy().tolist() == 2 * [
        [2, -2, "Worse"]
    ]
    assert by_side.loc["sided", "value"].to_dict() == {"alder": 1, "birch": -1}
    assert by_side.loc["preference", ["response", "tie"]].to_numpy().tolist() == [["birch", 0], ["", 1]]
    questions = dataset.codebook.query("table == 'questions'").set_index("name")
    assert questions.index[questions["follows_side"] == "true"].tolist() == ["sided"]
    assert questions.at["comparison", "values"] == "[-3, -2, -1, 0, 1, 2, 3]"
    assert sum("compare one side" in note for note in design_notes(load_checked(folder.root).design)) == 1


def test_confidence_and_several_ticks_are_kept(tmp_path):
    flaws = {"type": "checklist", "prompt": "What is wrong?", "options": ["hiss", "pace; too fast", "pitch"]}
    folder = study(
        tmp_path, present="recordings", questions=[{"type": "real_fake", "confidence": True}, flaws]
    )
    with lab_for(folder) as lab:
        lab.finished(behave=on("test", values={"real_fake.0": "3", "checklist": "2,1"}))
    trials = collect(folder).trials
    judged = trials.query("question == 'real_fake'")
    assert set(judged[["system", "expected", "signal", "correct"]].itertuples(index=False)) == {
        ("original", "real", 0, 0), ("alder", "fake", 1, 1), ("birch", "fake", 1, 1),
    }  # fmt: skip
    assert set(judged[["response", "said_signal", "confidence"]].itertuples(index=False)) == {("fake", 1, 1)}
    assert set(trials.query("question == 'checklist'")["response"]) == {'hiss;"pace; too fast"'}
    assert joined(["a", "b"]) == "a;b"


def with_gold(folder, answers):
    table = pd.read_csv(folder.stimuli)
    gold = table[: len(answers)].assign(role="gold", answer=answers, item="gold", recording=None)
    pd.concat([table, gold]).to_csv(folder.stimuli, index=False)


def test_a_gold_item_passes_within_one_point_and_stays_out_of_the_test_trials(tmp_path):
    folder = study(tmp_path, present="recordings", questions=["quality"], gold=2)
    with_gold(folder, ["5", "1"])
    with lab_for(folder) as lab:
        run = run_of(lab, lab.finished(behave=on("gold", values={"quality.0": "4"})))
    assert (gold_items(run), gold_failures(run)) == (2, 1)
    trials = collect(folder).trials
    assert trials.query("item == 'gold'").set_index(["kind", "expected"])["correct"].to_dict() == {
        ("gold", "5"): 1, ("gold", "1"): 0,
    }  # fmt: skip


def test_a_gold_item_needs_an_answer_that_its_question_offers(tmp_path):
    folder = study(tmp_path, present="recordings", questions=["quality"], gold=2)
    with_gold(folder, [6])
    with pytest.raises(
        InputError, match=r"(?s)has 1 recordings with the role `gold`.*needs its right answer"
    ):
        load_checked(folder.root)


def test_mushra_scores_follow_their_sounds_into_the_export_the_dashboard_and_the_screening(tmp_path):
    scores = {"hidden_reference": 100, "test": 60, "mid_anchor": 30, "low_anchor": 0}
    folder = study(tmp_path, present="mushra", questions=["mushra"])

    def by_role(step):
        return {"values": {f"mushra.{n}": str(scores[s.role]) for n, s in enumerate(step.slots) if n}}

    with lab_for(folder) as lab:
        run = run_of(lab, lab.finished(behave=by_role))
        shown = {rated.system: mean for rated, mean in means(lab).items()}
    assert list(control_scores(run, "mid_anchor").values()) == [30, 30]
    trials = collect(folder).trials
    assert (trials["slot_role"].map(scores) == trials["value"]).all()
    assert trials.groupby("system")["score"].mean().to_dict() == shown
    assert shown == {"original": 100, "alder": 60, "birch": 60, "mid_anchor": 30, "low_anchor": 0}


def test_the_codebook_explains_every_table_and_names_the_language(tmp_path):
    folder = tone_study(tmp_path)
    with lab_for(folder) as lab:
        lab.finished()
    dataset = collect(folder)
    codebook = dataset.codebook.set_index(["table", "name"])["description"]
    assert list(codebook["audit"].index) == list(dataset.audit.columns)
    assert codebook["listeners", "native_language"] == "Is English your native language?"
    assert set(codebook.index[codebook.str.startswith("Carried over")]) == {
        ("trials", "text"),
        ("trials", "accent"),
    }
