import pytest

from soundalike.app.study.checking.going_live import reach_of
from support.studies import write_settings

PUBLIC = "https://lab.example.org/voices"
PROLIFIC = {"mode": "prolific", "target": 1, "codes": {"completed": "DONE", "screened_out": "OUT"}}
OWN_CONSENT = {"rehearsal": False, "wording": {"consent": "Approved by our board."}}


@pytest.mark.parametrize(
    ("reach", "hosts"),
    [
        ("computer", "localhost LOCALHOST. app.localhost 127.0.0.1 127.1.2.3 [::1] 0.0.0.0"),
        ("network", "booth-pc booth.local 10.0.0.5 192.168.1.2 100.64.0.1 [fd00::1]"),
        ("internet", "lab.example.org laptop.example.ts.net"),
    ],
)
def test_an_address_tells_who_can_open_it(reach, hosts):
    assert {reach_of(f"http://{host}:8000/") for host in hosts.split()} == {reach}


def test_a_ready_study_gives_what_to_paste_and_notices_when_it_is_no_longer_ready(serve):
    served = serve(PUBLIC, recruitment=PROLIFIC, exclusions={"timing": "flag"}, **OWN_CONSENT)
    page = served.owner.text("/ready")
    assert "Not ready" not in page
    assert f"{PUBLIC}/?PROLIFIC_PID={{{{%PROLIFIC_PID%}}}}&SESSION_ID={{{{%SESSION_ID%}}}}" in page
    assert "Completed DONE" in page
    served.lab.take(served.lab.join(ids=("someone", "session")))
    write_settings(served.folder, title="Edited", **OWN_CONSENT)
    page = served.owner.do("/state", state="paused").text("/ready")
    for words in ("2 things to put right", "target of 1 is reached", "is paused", "not published"):
        assert words in page


@pytest.mark.parametrize("address", ["http://127.0.0.1:8000", "http://192.168.1.2:8000"])
def test_a_link_that_prolific_could_not_open_is_not_offered(serve, address):
    owner = serve(address, recruitment=PROLIFIC, rehearsal=False).owner
    page = owner.text("/ready")
    assert "PROLIFIC_PID" not in page + owner.text("/recruitment")
    assert "Address Not ready" in page
    assert "Consent Not ready" in page


def test_nor_is_a_link_a_qr_code_or_an_invitation_that_only_this_computer_can_open(serve):
    owner = serve("http://localhost:8000").owner.do("/invitations", count=1)
    assert "localhost" not in owner.text("/recruitment") + owner.text("/ready")
    assert "qr.svg" not in owner.get("/recruitment").text
    assert "Open on this computer" in owner.text("/recruitment")


def test_sona_needs_its_credit_token(serve):
    sona = {"mode": "sona", "sona_url": "https://school.sona-systems.com/default.aspx"}
    page = serve(PUBLIC, recruitment=sona, **OWN_CONSENT).owner.text("/ready")
    assert "Credit Not ready" in page
    assert f"{PUBLIC}/?survey_code=%SURVEY_CODE%" in page
