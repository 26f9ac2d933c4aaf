import pytest

from soundalike.app.store.listening.verdicts import decide
from soundalike.stimuli.errors import InputError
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
            "unheard",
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
        ("screen_out", "timing", "", "stopped"),
        ("exclude", "timing", "", "completed"),
        ("flag", "", "timing", "completed"),
    ],
)
def test_a_rule_can_screen_out_exclude_or_only_flag(tmp_path, action, reasons, flags, ending):
    with lab_for(tone_study(tmp_path, exclusions={"timing": action})) as lab:
        listener = lab.finished(behave=on("test", listened_ms=0))
        assert (lab.row(listener).reasons, lab.row(listener).flags) == (reasons, flags)
        assert lab.place(listener).ending == ending


@pytest.mark.parametrize(("seconds", "reasons"), [(2.6, "timing"), (2.8, "")])
def test_the_server_times_the_whole_run_and_not_answers_that_arrive_together(tmp_path, seconds, reasons):
    """A practice pair and four test pairs of 0.3 s recordings take 3 s, of which 90% is needed."""
    with lab_for(tone_study(tmp_path)) as lab:
        listener = lab.join(timed=True)
        lab.now += seconds
        assert lab.take(listener).ending == "completed"
        assert lab.row(listener).reasons == reasons


def test_tightening_a_rule_and_relaxing_it_again_costs_no_listener_and_no_answer(database, tmp_path):
    folder = tone_study(tmp_path, exclusions={"headphone_test": "flag"})
    with lab_for(folder) as lab:
        away, busy = (lab.finished(until="test", behave=wrong_interval("huggins", [1, 2])) for _ in range(2))
        position = lab.place(busy).position
    write_settings(folder)
    with lab_for(folder) as lab:
        assert lab.row(away).screened_out
        assert lab.send(busy, position, values=STRAIGHT).position == position + 1
        assert lab.send(busy, position + 1, values=STRAIGHT).position == position + 1
    write_settings(folder, exclusions={"headphone_test": "flag"})
    with lab_for(folder) as lab:
        assert [lab.take(listener).ending for listener in (away, busy)] == ["completed"] * 2
        assert lab.row(away).included
        assert lab.row(busy).included


def test_including_forgives_only_the_reasons_shown(tmp_path):
    with lab_for(tone_study(tmp_path, blocks=[CHECKED])) as lab:
        listener = lab.finished(behave=wrong_interval("huggins", [1, 2]))
        lab.store.write(lambda transaction: decide(transaction, listener, True, "account", "why"))
        inattentive = on("attention", values={"attention": "3"})
        lab.take(listener, behave=lambda step: {**inattentive(step), "listened_ms": 0})
        assert lab.row(listener).reasons == "attention;timing"
        lab.store.write(lambda transaction: decide(transaction, listener, True, "account", "why", ["timing"]))
        assert lab.row(listener).reasons == "attention"


def test_including_a_duplicate_never_retains_a_person_twice(database, tmp_path):
    with lab_for(tone_study(tmp_path)) as lab:
        first, second = lab.join(ids=("p1",)), lab.join(ids=("p1",))

        def retained_after(listener, decision):
            lab.store.write(lambda transaction: decide(transaction, listener, decision, "account", "why"))
            return [each for each in (first, second) if lab.row(each).included]

        lab.take(first)
        lab.take(second)
        with pytest.raises(InputError, match="L0001 is the attempt that counts"):
            retained_after(second, True)
        assert retained_after(first, False) == []
        assert retained_after(second, True) == retained_after(first, None) == [second]
        assert retained_after(second, None) == [first]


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
        assert lab.take(listener).ending == "completed"
        assert lab.row(listener).included
        assert [decided(False), decided(None), decided(True)] == [
            "headphone_test;by_hand",
            "headphone_test",
            "",
        ]
