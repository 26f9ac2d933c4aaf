"""Whatever a browser sends is saved whole or refused whole."""

import json

import pytest
from fastapi.testclient import TestClient
from hypothesis import given
from hypothesis import strategies as st
from sqlalchemy import select

from soundalike.app.store.tables import answers
from soundalike.app.web.server import create_app
from support.listening import lab_for
from support.studies import NO_SCREENING, tone_study

TEXT = st.text(st.characters(exclude_categories=()), max_size=8)
ANYTHING = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=3),
    max_leaves=4,
)
CONSENT = {"agreed": True, "language": "en", "version": 1, "new": True}
ANSWER = {"values": {"similarity": "2"}, "plays": [1, 1], "listened_ms": 900, "elapsed_ms": 900}


def damaged(body, *more):
    changes = st.dictionaries(st.sampled_from([*body, *more]), ANYTHING, max_size=1)
    return changes.map(lambda change: body | change)


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    block = {"questions": ["similarity", "comment"], "practice": 0}
    folder = tone_study(tmp_path_factory.mktemp("bodies"), blocks=[block], screening=NO_SCREENING)
    with lab_for(folder) as lab, TestClient(create_app(lab.store)) as lab.browser:
        yield lab


def send(lab, method, path, body):
    headers = {"content-type": "application/json"}
    return lab.browser.request(method, path, content=json.dumps(body), headers=headers)


def arrive(lab):
    lab.browser.cookies.clear()
    lab.browser.get("/")


@given(damaged(CONSENT, "extra") | ANYTHING)
def test_only_agreement_starts_an_attempt(lab, body):
    arrive(lab)
    reply = send(lab, "POST", "/api/consent", body)
    assert reply.status_code in (200, 422)
    if reply.json().get("key"):
        assert body["agreed"]
    else:
        assert body != CONSENT


@given(
    damaged(ANSWER, "faults", "skipped", "extra")
    | damaged({"similarity": "2"}, "comment", "comment.0").map(lambda values: {"values": values})
    | TEXT.map(lambda comment: {"values": {"similarity": "2", "comment": comment}})
)
def test_an_answer_is_saved_exactly_when_it_is_acknowledged(lab, body):
    arrive(lab)
    key = send(lab, "POST", "/api/consent", CONSENT).json()["key"]
    listener = int(key.partition("-")[0])
    position = lab.take(listener, until="test").position
    reply = send(lab, "PUT", f"/api/{key}/{position}", body)
    assert reply.status_code in (200, 422)
    with lab.store.read() as transaction:
        saved = transaction.execute(select(answers).where(answers.c.listener_id == listener)).all()
    assert lab.place(listener).position == position + reply.is_success
    if reply.is_success:
        assert [str(row.rating) for row in saved if row.rating] == [str(body["values"]["similarity"])]
    else:
        assert not saved
        assert body != ANSWER


@pytest.mark.parametrize(
    ("position", "content"),
    [("0", b""), ("0", b"{"), ("0", b"\xff"), ("0", b"[" * 10**5), ("-1", b"{}"), ("9" * 5000, b"{}")],
    ids=["empty", "cut off", "not text", "nested", "negative step", "endless step"],
)
def test_an_answer_that_cannot_be_read_is_refused(lab, position, content):
    arrive(lab)
    key = send(lab, "POST", "/api/consent", CONSENT).json()["key"]
    assert lab.browser.put(f"/api/{key}/{position}", content=content).status_code == 422
    assert lab.browser.get(f"/api/{key}").json()["position"] == 0
