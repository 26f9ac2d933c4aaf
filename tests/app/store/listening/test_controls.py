"""Gold items and MUSHRA's post-screening in a live study."""

import pandas as pd

from soundalike.app.store.listening.erasure import erase
from support.listening import lab_for
from support.studies import NO_SCREENING, tone_study

MUSHRA = {"present": "mushra", "questions": ["mushra"], "practice": 0}


def scoring(role, score):
    def behave(step):
        return {
            "values": {f"mushra.{n}": str(score) for n, slot in enumerate(step.slots) if slot.role == role}
        }

    return behave


def test_a_low_hidden_reference_excludes_once_the_run_is_finished(tmp_path):
    with lab_for(tone_study(tmp_path, screening=NO_SCREENING, blocks=[MUSHRA])) as lab:
        listeners = [lab.finished(behave=scoring("hidden_reference", score)) for score in (90, 89)]
        assert [lab.row(listener).reasons for listener in listeners] == ["", "hidden_reference"]


def test_the_mid_anchor_rule_follows_everyone_elses_scores(database, tmp_path):
    with lab_for(tone_study(tmp_path, screening=NO_SCREENING, blocks=[MUSHRA])) as lab:
        lenient = lab.finished(behave=scoring("mid_anchor", 95))
        strict = [lab.finished() for _ in range(2)]
        lab.take(lab.join(preview=True))
        assert lab.row(lenient).included, "one listener in three is over a quarter"
        strict.append(lab.finished())
        assert (lab.row(lenient).reasons, lab.row(lenient).counted) == ("mid_anchor", None)
        erase(lab.store, strict.pop(), "listener")
        assert lab.row(lenient).included
        assert all(lab.row(listener).included for listener in strict)


def test_a_gold_item_passes_within_one_point(tmp_path):
    block = {"present": "recordings", "questions": ["naturalness"], "gold": 1}
    folder = tone_study(tmp_path, design={"items": 2}, screening=NO_SCREENING, blocks=[block])
    table = pd.read_csv(folder.stimuli, dtype=str).assign(role="test", answer="")
    table.loc[0, ["role", "answer"]] = ["gold", "5"]
    table.to_csv(folder.stimuli, index=False)
    with lab_for(folder) as lab:
        listeners = [
            lab.finished(
                behave=lambda step, given=given: step.kind == "gold" and {"values": {"naturalness.0": given}}
            )
            for given in "543"
        ]
        assert [lab.row(listener).reasons for listener in listeners] == ["", "", "gold"]
