import pytest

from soundalike.app.store.listening.verdicts import decide
from support.listening import lab_for, on
from support.studies import PAPER_BLOCK, tone_study, write_settings

CHECKED = {**PAPER_BLOCK, "attention_checks": 2, "anchors": 1}
STRAIGHT = dict.fromkeys(("intelligibility.0", "intelligibility.1", "similarity"), "4")


def wrong_interval(test, attempts, questions=6):
    left = dict.fromkeys(attempts, questions)

    def behave(step):
        if step.kind == "headphone_test" and step.part == test and left.get(step.attempt):
            left[step.attempt] -= 1
            return {"values": {"interval": str(step.expected % 3 + 1)}}
        return None

    return behave


def test_each_rule_gives_its_reason(database, tmp_path):
    screening = {"headphone_tests": ["huggins", "antiphase"]}
    folder = tone_study(tmp_path, design={"items": 3}, blocks=[CHECKED], screening=screening)
    cases = [
        ({}, "", "", "completed"),
        ({"until": "test"}, "incomplete", "", None),
        ({"behave": on("eligibility", values={"adult": "2"})}, "ineligible", "", "screened_out"),
        ({"behave": on("eligibility", values={"disorder": "1"})}, "ineligible", "", "screened_out"),
        ({"behave": on("headphones", values={"headphones": "2"})}, "no_headphones", "", "screened_out"),
        ({"behave": wrong_interval("huggins", [1])}, "", "", "completed"),
        ({"behave": wrong_interval("huggins", [1, 2], 1)}, "headphone_test", "", "screened_out"),
        ({"behave": wrong_interval("antiphase", [1, 2], 1)}, "", "", "completed"),
        ({"behave": wrong_interval("antiphase", [1, 2], 2)}, "headphone_test", "", "screened_out"),
        ({"behave": on("attention", values={"attention": "3"})}, "attention", "", "completed"),
        ({"behave": on("anchor", values={"similarity": "3"})}, "anchors", "", "completed"),
        ({"behave": on("test", listened_ms=100)}, "timing", "", "completed"),
        ({"behave": on("test", elapsed_ms=100)}, "timing", "", "completed"),
        ({"behave": on("test", values=STRAIGHT)}, "", "one_answer", "completed"),
        (
            {"behave": on("test", skipped=True, faults=["reported"], listened_ms=0)},
            "incomplete",
            "",
            "completed",
        ),
    ]
    with lab_for(folder) as lab:
        for options, reasons, flags, ending in cases:
            listener = lab.finished(**options)
            row = lab.row(listener)
            assert (row.reasons, row.flags, row.included) == (reasons, flags, not reasons)
            assert getattr(lab.place(listener), "ending", None) == ending
        assert lab.row(6).headphone_scores == {"huggins": [0, 6], "antiphase": [6]}


@pytest.mark.parametrize(
    ("action", "reasons", "flags", "ending"),
    [
        ("screen_out", "timing", "", "screened_out"),
        ("exclude", "timing", "", "completed"),
        ("flag", "", "timing", "completed"),
    ],
)
def test_a_rule_can_screen_out_exclude_or_only_flag(tmp_path, action, reasons, flags, ending):
    with lab_for(tone_study(tmp_path, exclusions={"timing": action})) as lab:
        listener = lab.finished(behave=on("test", listened_ms=0))
        assert (lab.row(listener).reasons, lab.row(listener).flags) == (reasons, flags)
        assert lab.place(listener).ending == ending


def test_answers_that_arrive_together_after_an_outage_are_not_too_fast(tmp_path):
    with lab_for(tone_study(tmp_path)) as lab:  # The lab's clock stands still.
        assert lab.row(lab.finished(behave=on("test", listened_ms=600, elapsed_ms=2000))).included


def test_changing_a_rule_reassesses_earlier_listeners(tmp_path):
    folder = tone_study(tmp_path)
    with lab_for(folder) as lab:
        listener = lab.finished(behave=on("test", listened_ms=0))
        assert not lab.row(listener).included
    write_settings(folder, exclusions={"timing": "flag"})
    with lab_for(folder) as lab:
        assert (lab.row(listener).included, lab.row(listener).flags) == (True, "timing")


def test_a_decision_by_hand_is_reversible_and_lets_a_screened_out_listener_go_on(database, tmp_path):
    with lab_for(tone_study(tmp_path)) as lab:
        listener = lab.finished(behave=wrong_interval("huggins", [1, 2]))

        def decided(decision):
            lab.store.write(lambda transaction: decide(transaction, listener, decision, "account", "why"))
            return lab.row(listener).reasons

        assert decided(True) == "incomplete"
        place = lab.take(listener, until="test")
        lab.send(listener, place.position, values=STRAIGHT)
        assert lab.row(listener).included, "from their first test trial"
        assert lab.take(listener).ending == "completed"
        assert lab.row(listener).included
        assert [decided(False), decided(None), decided(True)] == [
            "headphone_test;by_hand",
            "headphone_test",
            "",
        ]
