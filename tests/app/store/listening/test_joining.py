from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest
from sqlalchemy import insert

from soundalike.app.store.listening import joining
from soundalike.app.store.listening.answering import ask_again_about_headphones
from soundalike.app.store.listening.erasure import erase
from soundalike.app.store.tables import invitations
from support.listening import lab_for, on
from support.studies import tone_study

PROLIFIC = {"mode": "prolific", "codes": {"completed": "DONE", "screened_out": "OUT"}}


def standing(lab, listener, **options):
    lab.take(listener, **options)
    return lab.row(listener).reasons, lab.row(listener).flags


def test_thirty_listeners_behind_one_address_with_one_phone_model_are_all_kept(database, tmp_path):
    with lab_for(tone_study(tmp_path, screening={"headphone_tests": []})) as lab:
        results = [standing(lab, lab.join(address="campus", signature="phone")) for _ in range(30)]
    assert results == [("", "")] + [("", "shared_address;shared_device")] * 29


def test_listeners_with_no_fingerprint_do_not_match_each_other(tmp_path):
    with lab_for(tone_study(tmp_path)) as lab:
        assert [standing(lab, lab.join()) for _ in range(2)] == [("", "")] * 2


def test_a_recruiter_id_counts_once_and_distinct_ids_override_a_shared_browser(database, tmp_path):
    with lab_for(tone_study(tmp_path, recruitment=PROLIFIC)) as lab:
        first = lab.join("laptop", ids=("p1", "s1"))
        assert lab.join("phone", ids=("p1", "s1")) == lab.join("laptop", ids=("p1", "other")) == first
        again, partner = lab.join("tablet", ids=("p1", "s2")), lab.join("laptop", ids=("p2", "s3"))
        assert standing(lab, first) == standing(lab, partner) == ("", "")
        assert standing(lab, again) == ("duplicate", "")
        assert lab.join() == "bad_link"


def test_a_code_is_given_only_once_earned(tmp_path):
    with lab_for(tone_study(tmp_path, recruitment=PROLIFIC)) as lab:
        assert lab.take(lab.join(ids=("p1", "s1"))).receipt.code == "DONE"
        refused = lab.take(lab.join(ids=("p2", "s2")), behave=on("eligibility", values={"adult": "2"}))
        assert refused.receipt.code == "OUT"
        assert lab.take(lab.join(preview=True)).receipt.code is None


def test_a_used_browser_is_flagged_or_with_the_same_demographics_excluded(database, tmp_path):
    with lab_for(tone_study(tmp_path)) as lab:
        first = lab.join("shared", visit="one page")
        assert lab.join("shared", visit="one page") == first, "a repeated request to join"
        assert standing(lab, first) == ("", "")
        assert lab.join("shared", visit="another") == "who"
        other = standing(lab, lab.join("shared", new=True), behave=on("about", values={"gender": "2"}))
        assert other == ("", "shared_browser")
        assert standing(lab, lab.join("shared", new=True)) == ("duplicate", "shared_browser")
        assert lab.row(first).included


def test_a_screened_out_listener_stays_out_and_a_second_try_is_excluded(tmp_path):
    with lab_for(tone_study(tmp_path)) as lab:
        first = lab.join("home")
        ended = lab.take(first, behave=on("eligibility", values={"adult": "2"}))
        assert lab.send(first, ended.position, values={"age_group": "1", "gender": "1"}) == ended
        assert standing(lab, lab.join("home", new=True))[0] == "second_try"


def test_in_a_lab_the_next_listener_is_nobodys_duplicate(tmp_path):
    with lab_for(tone_study(tmp_path, recruitment={"mode": "lab"})) as lab:
        assert [standing(lab, lab.join("booth", new=True, address="lab")) for _ in range(3)] == [("", "")] * 3


def test_an_invitation_makes_one_attempt_however_often_it_is_used(database, tmp_path):
    with lab_for(tone_study(tmp_path, recruitment={"mode": "invitation"})) as lab:
        lab.store.write(
            lambda transaction: transaction.execute(insert(invitations), {"token": "t", "created_at": 0})
        )
        with ThreadPoolExecutor(6) as browsers:
            assert set(browsers.map(lambda _: lab.join(ids=(None, None, "t"), new=True), range(6))) == {1}
        assert lab.join(ids=(None, None, "guess")) == lab.join() == "bad_link"


def test_the_target_closes_the_study_but_those_in_progress_finish(database, tmp_path):
    with lab_for(tone_study(tmp_path, recruitment={"target": 1})) as lab:
        slow = lab.join()
        lab.take(lab.join(preview=True))
        lab.finished()
        assert lab.join() == "full"
        assert standing(lab, slow) == ("", "")


def test_one_address_can_add_only_so_many_listeners_in_a_minute(tmp_path, monkeypatch):
    assert joining.JOINS_PER_MINUTE > 300
    monkeypatch.setattr(joining, "JOINS_PER_MINUTE", 3)
    with lab_for(tone_study(tmp_path)) as lab:
        assert [lab.join(address="here") for _ in range(4)] == [1, 2, 3, "busy"]
        assert lab.join(address="elsewhere") == 4
        lab.now += 61
        assert lab.join(address="here") == 5


@pytest.mark.parametrize("withdraws", [False, True])
def test_a_screened_out_id_cannot_start_again_anywhere(database, tmp_path, withdraws):
    with lab_for(tone_study(tmp_path, recruitment=PROLIFIC)) as lab:
        in_reserve = lab.join("tablet", ids=("p1", "s0"))
        first = lab.join("home", ids=("p1", "s1"))
        lab.take(first, behave=on("eligibility", values={"adult": "2"}))
        if withdraws:
            erase(lab.store, first, "listener")
        assert lab.join("elsewhere", ids=("p1", "s2")) == "taken"
        assert standing(lab, in_reserve) == ("duplicate", "")
        assert standing(lab, lab.join("home", ids=("partner", "s3"))) == ("", "")


def test_withdrawing_before_any_answer_leaves_no_hash_and_the_id_free(tmp_path):
    with lab_for(tone_study(tmp_path, recruitment=PROLIFIC)) as lab:
        first = lab.join(ids=("p1", "s1"))
        erase(lab.store, first, "listener")
        assert lab.row(first).id_hash is None
        assert standing(lab, lab.join(ids=("p1", "s1"))) == ("", "")


def test_the_attempt_that_answers_first_counts_and_a_survey_code_alone_resumes_nothing(database, tmp_path):
    sona = {"mode": "sona", "sona_url": "https://school.sona-systems.com/webstudy_credit.aspx"}
    with lab_for(tone_study(tmp_path, recruitment=sona)) as lab:
        phone, laptop = lab.join("phone", ids=("77",)), lab.join("laptop", ids=("77",))
        assert phone != laptop
        assert standing(lab, laptop) == ("", "")
        assert standing(lab, phone) == ("duplicate", "")


@pytest.mark.parametrize("withdraws", [False, True])
@pytest.mark.parametrize(
    ("tries", "answers", "reasons"),
    [(2, 3, ""), (2, 6, "second_try"), (2, 9, "second_try"), (1, 3, "second_try")],
)
def test_leaving_the_last_headphone_test_buys_no_fresh_tries(tmp_path, tries, answers, reasons, withdraws):
    with lab_for(tone_study(tmp_path, screening={"attempts": tries})) as lab:
        first = lab.join("home")
        for _ in range(answers):
            place = lab.take(first, until="headphone_test")
            lab.send(first, place.position, values={"interval": str(place.steps[0][0].expected % 3 + 1)})
        if withdraws:
            erase(lab.store, first, "listener")
        again = lab.join("home", new=True)
        assert standing(lab, again, behave=on("about", values={"gender": "2"}))[0] == reasons


def test_someone_who_had_no_headphones_counts_once_wherever_they_come_back(tmp_path):
    with lab_for(tone_study(tmp_path, recruitment=PROLIFIC)) as lab:
        phone = lab.join("phone", ids=("p1", "s1"))
        assert lab.take(phone, behave=on("headphones", values={"headphones": "2"})).can_fetch_headphones
        assert standing(lab, lab.join("laptop", ids=("p1", "s2"))) == ("", "")
        lab.store.write(lambda transaction: ask_again_about_headphones(transaction, phone))
        assert standing(lab, phone) == ("duplicate", "")


def test_only_a_run_that_ended_at_the_headphone_question_can_go_back_to_it(tmp_path):
    with lab_for(tone_study(tmp_path)) as lab:
        for listener in (lab.finished(behave=on("eligibility", values={"adult": "2"})), lab.finished()):
            ended = lab.place(listener)
            assert lab.store.write(partial(ask_again_about_headphones, listener_id=listener)) == ended


def test_an_attempt_moves_to_a_new_submission_and_never_back(database, tmp_path):
    with lab_for(tone_study(tmp_path, recruitment=PROLIFIC)) as lab:
        listener = lab.join("laptop", ids=("p1", "s1"))
        for browser, session in [("laptop", "s2"), ("laptop", "s1"), ("laptop", None), ("phone", "s1")]:
            assert lab.join(browser, ids=("p1", session)) == listener
            assert lab.row(listener).session_id == "s2"
        lab.take(listener)
        lab.join("laptop", ids=("p1", "s3"))
        assert lab.row(listener).session_id == "s2"


@pytest.mark.parametrize(("skips", "code"), [(2, "DONE"), (3, None)])
def test_passing_over_most_trials_earns_no_completion_code(tmp_path, skips, code):
    choices = iter([{"skipped": True, "faults": ["reported"]}] * skips)
    with lab_for(tone_study(tmp_path, recruitment=PROLIFIC)) as lab:
        listener = lab.join(ids=("p1", "s1"))
        ended = lab.take(listener, behave=lambda step: step.kind == "test" and next(choices, None))
    assert (ended.reasons, ended.receipt.code) == (["incomplete"], code)


def test_one_id_can_start_only_so_many_attempts(tmp_path):
    with lab_for(tone_study(tmp_path, recruitment=PROLIFIC)) as lab:
        assert [lab.join(ids=("p1",)) for _ in range(21)] == [*range(1, 21), "taken"]
