import csv
import io
import re

import segno

from support.dashboard import Served, text_of
from support.listening import lab_for, on
from support.studies import write_settings

PROLIFIC = {"mode": "prolific", "codes": {"completed": "DONE", "screened_out": "OUT"}}


def rows(reply):
    return list(csv.DictReader(io.StringIO(reply.content.decode("utf-8-sig"))))


def test_an_invitation_admits_one_listener_and_only_an_unused_one_can_be_revoked(serve, database):
    served = serve(recruitment={"mode": "invitation"})
    lab, owner = served.lab, served.owner
    owner.do("/invitations", labels='座位 1, "front"\r\n\r\n =1+1 \r\n', count=1)
    made = rows(owner.get("/invitations.csv"))
    assert [row["label"] for row in made] == ['座位 1, "front"', "'=1+1", ""]
    first, second, _ = (row["link"].removeprefix("http://testserver/?invitation=") for row in made)
    assert lab.join(ids=(None, None, first)) == lab.join(ids=(None, None, first)) == 1

    assert "has been used" in text_of(owner.post("/invitations/revoke", token=first))
    owner.do("/invitations/revoke", token=second)
    assert lab.join(ids=(None, None, second)) == "bad_link"
    assert [row["status"] for row in rows(owner.get("/invitations.csv"))] == ["underway", "unused"]
    assert "座位" in owner.text("/recruitment")
    assert "座位" not in owner.text("/audit")


def test_too_few_too_many_or_too_long_invitations_are_refused(serve):
    owner = serve().owner
    for form in ({}, {"count": 5001}, {"count": 5000, "labels": "one more"}, {"labels": "x" * 201}):
        assert owner.post("/invitations", **form).status_code == 422
    assert not rows(owner.get("/invitations.csv"))


def test_the_qr_code_holds_the_public_link(serve):
    expected = io.BytesIO()
    code = segno.make_qr("https://lab.example.org/voices/?invitation=abc", error="m")
    code.save(expected, kind="svg", scale=8, light="white")
    assert (
        serve("https://lab.example.org/voices").owner.get("/qr.svg", invitation="abc").content
        == expected.getvalue()
    )


def failing(count):
    left = iter(range(count))

    def behave(step):
        fails = step.kind == "attention" and next(left, None) is not None
        return {"values": {"attention": "3"}} if fails else {}

    return behave


def test_whoever_did_the_work_is_paid_even_if_the_analysis_drops_them(serve, database):
    served = serve(
        screening={"headphone_tests": []},
        blocks=[{"questions": ["similarity"], "attention_checks": 2}],
        recruitment=PROLIFIC,
    )
    lab, owner = served.lab, served.owner
    attempts = [
        ("retained", {}),
        ("hurried", {"behave": on("test", listened_ms=0)}),
        ("inattentive", {"behave": failing(2)}),
        ("speakers", {"behave": on("headphones", values={"headphones": "2"})}),
        ("returned", {"until": "test"}),
        ("returned", {}),
        ("retained", {}),
        ("skipping", {"behave": on("test", skipped=True, faults=["reported"])}),
    ]
    for number, (person, how) in enumerate(attempts, 1):
        lab.take(lab.join(ids=(person, f"s{number}")), **how)
    lab.take(lab.join(preview=True))

    def listed(advice, ids="submission"):
        return owner.get("/payments.txt", advice=advice, ids=ids).text

    assert "Retained 1 " in owner.text()
    assert listed("approve") == "s1\ns2\ns6\n"
    assert listed("approve", "participant") == "retained\nhurried\nreturned\n"
    assert (listed("review"), listed("screened_out"), listed("unfinished")) == (
        "s3\ns8\n",
        "s4\n",
        "",
    )
    assert "retained s1 also finished as L0007" in owner.text("/payments")
    assert "inattentive s3 failed attention checks: 2" in owner.text("/payments", advice="review")
    assert [row["submission_id"] for row in rows(owner.get("/payments.csv"))] == [
        f"s{n}" for n in (1, 2, 3, 4, 6, 8)
    ]


def test_one_failed_check_in_a_study_of_over_five_minutes_is_still_paid(serve):
    long_block = {"questions": ["similarity"], "attention_checks": 20}
    served = serve(
        blocks=[
            {**long_block, "name": name, "questions": [{"type": "similarity", "name": name}]}
            for name in "abc"
        ],
        exclusions={"attention_failures": 1},
    )
    listener = served.lab.finished(behave=failing(1))
    assert served.lab.row(listener).reasons == "attention"
    assert rows(served.owner.get("/payments.csv"))[0]["advice"] == "approve"


def test_on_an_open_link_a_repeat_from_one_browser_is_not_approved_unseen(serve):
    served = serve(screening={"headphone_tests": []})
    for _ in range(2):
        served.lab.take(served.lab.join("one browser", new=True))
    assert [row["advice"] for row in rows(served.owner.get("/payments.csv"))] == ["approve", "review"]
    assert "from this browser: L0002" in served.owner.text("/listeners/1")


def test_a_form_sent_twice_makes_its_invitations_once(serve, database):
    owner = serve().owner
    for _ in range(2):
        form_id = re.search(r'name="form_id" value="(\w+)"', owner.get("/recruitment").text)[1]
        for _ in range(2):
            owner.do("/invitations", labels="Seat 1", count=1, form_id=form_id)
    assert len({row["link"] for row in rows(owner.get("/invitations.csv"))}) == 4


def test_erasing_a_first_attempt_does_not_approve_its_duplicate(serve, database):
    served = serve(recruitment=PROLIFIC)
    lab, owner = served.lab, served.owner
    for person, submission in [("p1", "s1"), ("p1", "s2"), ("p2", "s3"), ("p2", "s4")]:
        lab.take(lab.join(ids=(person, submission)))
    owner.do("/listeners/1/erase", code="L0001").do("/listeners/4/erase", code="L0004")
    listed = [(row["submission_id"], row["advice"]) for row in rows(owner.get("/payments.csv"))]
    assert listed == [("s2", "review"), ("s3", "approve")]
    assert "Retained 1 " in owner.text()


def test_a_listener_without_a_submission_id_is_counted_and_listed_apart(serve):
    served = serve(recruitment=PROLIFIC)
    for ids in [("p1", "s1"), ("p2", None)]:
        served.lab.take(served.lab.join(ids=ids))
    assert "The submission ids leave out 1 listener" in served.owner.text("/payments")
    assert served.owner.get("/payments.txt", advice="approve", ids="without-submission").text == "p2\n"


def test_being_sent_away_is_paid_by_when_it_happened_even_after_the_rule_is_relaxed(study):
    settings = {
        "screening": {"headphone_tests": []},
        "blocks": [
            {"questions": ["similarity"], "attention_checks": 1},
            {"name": "more", "questions": ["naturalness"]},
        ],
    }
    folder = study(**settings, exclusions={"attention": "screen_out"})
    with lab_for(folder) as lab:
        lab.finished(behave=on("eligibility", values={"adult": "2"}))
        lab.finished(behave=failing(1))
    write_settings(folder, **settings, exclusions={"ineligible": "flag"})
    with lab_for(folder) as lab:
        listed = [(row["advice"], row["note"]) for row in rows(Served(lab).owner.get("/payments.csv"))]
    assert listed == [("screened_out", ""), ("review", "sent away during the trials")]
