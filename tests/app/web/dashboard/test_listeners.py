import re

from soundalike.app.exchange.export import collect
from support.dashboard import text_of
from support.listening import on

MARKUP = '<script>alert("你好")</script>'


def codes(owner, **query):
    return [int(number) for number in re.findall(r"L(\d{4})", owner.text("/listeners", **query))]


def test_listeners_are_found_by_code_id_status_rule_device_and_fault(serve, database):
    served = serve()
    lab, owner = served.lab, served.owner
    lab.take(lab.join(ids=("AbC_1", "first"), device="phone", address="campus"))
    lab.take(lab.join(ids=("abcx1",), address="campus"), behave=on("test", listened_ms=0))
    lab.take(lab.join(), until="test", behave=on("volume", faults=["error"]))
    lab.join(preview=True)
    assert codes(owner) == [3, 2, 1]
    assert (
        codes(owner, text=" l0002 ") == codes(owner, rule="timing") == codes(owner, status="excluded") == [2]
    )
    assert codes(owner, text="abc_") == codes(owner, text="FIRST") == codes(owner, device="phone") == [1]
    assert codes(owner, status="underway") == codes(owner, faults=1) == [3]
    assert codes(owner, rule="shared_address") == [2]
    assert codes(owner, text="%") == codes(owner, text="9" * 30) == codes(owner, text="'\0--") == []
    assert owner.get("/listeners/4").status_code == 404


def test_pages_hold_each_listener_once_and_keep_the_filter(serve):
    served = serve()
    for _ in range(53):
        served.lab.join(device="phone")
    owner = served.owner
    assert codes(owner) + codes(owner, page=2) == list(range(53, 0, -1))
    assert codes(owner, page=10**30) == [3, 2, 1]
    assert 'href="?device=phone&amp;page=2"' in owner.get("/listeners", device="phone").text


def test_a_listeners_page_shows_answers_timing_screening_and_duplicates_as_text(serve, database):
    served = serve(screening={}, questionnaires=[{"questions": ["comment"]}])
    lab = served.lab
    lab.take(lab.join(ids=(MARKUP, "one")), until="volume")

    def behave(step):
        if step.kind == "test":
            ratings = {
                f"intelligibility.{n}": "2" if "original" in id else "4"
                for n, id in enumerate(step.recordings)
            }
            return {"values": ratings, "plays": (1, 3), "listened_ms": 100, "elapsed_ms": 7300}
        return {"values": {"comment": MARKUP}} if step.kind == "questionnaire" else {}

    lab.take(lab.join(ids=(MARKUP, "two")), behave=behave)
    reply = served.owner.get("/listeners/2")
    page = text_of(reply)
    assert "<script>alert" not in reply.text
    assert f"comment: {MARKUP}" in page
    assert "Reasons duplicate attempt; answered impossibly fast" in page
    assert "Huggins test 6 right of 6 Adult yes" in page
    assert "The same recruiter’s id as L0001" in page
    assert page.count("intelligibility (original): 2,") == page.count("1, 3 0.1 7.3 faster than") == 4
    assert page.count("intelligibility (alder): 4,") == 2
    assert "under this id: L0002" in served.owner.text("/listeners/1")


def test_a_decision_by_hand_needs_a_reason_can_be_undone_and_is_exported(serve, database):
    served = serve()
    kept, hurried = served.lab.finished(), served.lab.finished(behave=on("test", listened_ms=0))
    experimenter = served.account("lab", "experimenter")
    assert "Give a reason" in text_of(
        experimenter.post("/listeners/1/decision", decision="exclude", reason=" ")
    )

    experimenter.do(f"/listeners/{kept}/decision", decision="exclude", reason="knows the speakers")
    experimenter.do(f"/listeners/{hurried}/decision", decision="include", reason="a faulty clock")
    assert collect(served.folder).listeners["included"].tolist() == [False, True]
    assert "Excluded by the experimenter −1" in experimenter.text()

    experimenter.do(f"/listeners/{kept}/decision", decision="undo", reason="a mix-up")
    exported = collect(served.folder)
    assert exported.listeners["included"].tolist() == [True, True]
    assert exported.audit[["account", "action", "listener", "reason"]].to_numpy().tolist()[1:] == [
        ["lab", "exclude", "L0001", "knows the speakers"],
        ["lab", "include", "L0002", "a faulty clock"],
        ["lab", "undo", "L0001", "a mix-up"],
    ]


def test_erasing_needs_the_listeners_code_and_leaves_only_a_marker(serve, database):
    served = serve()
    lab, owner = served.lab, served.owner
    lab.take(lab.join(ids=("someone",)))
    owner.do("/listeners/1/decision", decision="include", reason="wrote to us")
    assert "Nothing was erased" in text_of(owner.post("/listeners/1/erase", code="L0002"))
    assert "someone" in owner.text("/listeners/1")

    owner.do("/listeners/1/erase", code="l0001")
    pages = " ".join(
        owner.text(path, reveal=1) for path in ("/listeners/1", "/payments", "/audit", "/results")
    )
    assert not re.search("someone|wrote to us|similarity", pages, re.IGNORECASE)
    assert "Withdrew −1" in owner.text()
    assert owner.post("/listeners/1/decision", decision="include", reason="again").status_code == 422


def test_a_label_is_found_whatever_its_case_and_accents(serve, database):
    served = serve()
    owner = served.owner.do("/invitations", labels="Émilie\nZoë")
    for token in re.findall(r"invitation=(\w+)", owner.get("/invitations.csv").text):
        served.lab.join(ids=(None, None, token))
    assert codes(owner, text="émilie") == codes(owner, text="E\u0301MI") == codes(owner, text="emilie") == [1]
    assert codes(owner, text="nobody") == []


def test_someone_let_back_in_is_awaited_and_paid_and_a_double_click_is_one_decision(serve, database):
    served = serve(screening={"headphone_tests": []})
    lab, owner = served.lab, served.owner
    listener = lab.finished(behave=on("eligibility", values={"adult": "2"}))
    lab.now += 3600
    for _ in range(2):
        owner.do("/listeners/1/decision", decision="include", reason="a slip", shown="ineligible")
    page = owner.text("/listeners/1")
    assert "Let back in" in page
    assert "did not finish" not in page
    assert page.count("a slip") == 1
    assert "Underway 0 Let back in 1 Excluded 0" in owner.text()
    assert "L0001 – included by hand" in owner.text("/payments")
    lab.take(listener)
    assert collect(served.folder).listeners[["included", "forgiven"]].to_numpy().tolist() == [
        [True, "ineligible"]
    ]


def test_an_erasure_names_the_places_that_it_did_not_reach_and_a_link_cannot(serve):
    served = serve()
    served.lab.finished()
    served.folder.backups.mkdir(exist_ok=True)
    (served.folder.backups / "mine.zip").touch()
    shown = served.owner.post("/listeners/1/erase", code="L0001").headers["location"]
    assert "mine.zip, a backup of your own" in text_of(served.owner.client.get(shown))
    assert "Not reached" not in text_of(served.owner.client.get(shown.replace("mine", "forged")))
