"""What stays in SQLite's own files once a listener is erased."""

import shutil
import sqlite3
import time
from contextlib import closing
from random import Random

import pytest

from soundalike.app.store import scrubbing
from soundalike.app.store.dashboard import recruiting
from soundalike.app.store.listening.erasure import erase
from soundalike.app.store.listening.verdicts import decide
from soundalike.app.store.store import Store
from soundalike.app.study.folder import StudyFolder
from support.listening import lab_for, on
from support.studies import NO_SCREENING, tone_study

LISTENERS = 120
FIELDS = ("comment", "recruiter", "session", "label", "reason", "gender")


def mark(field, number):
    return f"<{field} {number}>"


def traces(folder, numbers):
    stored = b"".join(path.read_bytes() for path in folder.data.glob("study.sqlite3*"))
    marks = (mark(field, number) for number in numbers for field in FIELDS)
    return [text for text in marks if text.encode() in stored]


@pytest.fixture(scope="module")
def crowded(tmp_path_factory):
    """Listeners answer in another order than they joined, at all lengths, so pages split all the time."""
    folder = tone_study(
        tmp_path_factory.mktemp("crowded"),
        screening={**NO_SCREENING, "demographics": [{"type": "comment", "name": "gender"}]},
        blocks=[{"questions": ["similarity", "comment"], "practice": 0}],
    )
    random, numbers = Random(1), range(1, LISTENERS + 1)

    def typed(field, number, longest):
        return mark(field, number) + "x" * random.randrange(longest)

    with lab_for(folder) as lab:
        lab.store.write(lambda t: recruiting.invite(t, [typed("label", n, 150) for n in numbers], "lab"))
        with lab.store.read() as transaction:
            tokens = [row.token for row in recruiting.all_invitations(transaction)]
        for n, token in zip(numbers, tokens, strict=True):
            lab.join(ids=(f"{random.random()}{mark('recruiter', n)}", mark("session", n), token))
        for n in random.sample(numbers, LISTENERS):
            lab.take(n, until="test", behave=on("about", values={"gender": typed("gender", n, 200)}))
            lab.store.write(lambda t, n=n: decide(t, n, False, "lab", typed("reason", n, 400)))
        for position in range(3, 7):
            for n in random.sample(numbers, LISTENERS):
                comment = typed("comment", n, 4900 if position == 3 else 900)
                lab.send(n, position, values={"similarity": "1", "comment": comment})
    return folder


@pytest.fixture
def folder(crowded, tmp_path):
    return StudyFolder(shutil.copytree(crowded.root, tmp_path / "study"))


@pytest.fixture
def tireless(monkeypatch):
    monkeypatch.setattr(scrubbing, "_REST_FACTOR", 0)


def test_no_trace_of_an_erased_listener_stays_in_the_file_or_its_log(folder, tireless):
    erased, kept = range(1, LISTENERS + 1, 3), range(2, LISTENERS + 1, 3)
    with Store(folder, write=True) as store:
        for number in erased:
            erase(store, number, "lab")
        assert traces(folder, erased) == []
        assert len(traces(folder, kept)) == len(kept) * len(FIELDS)


def test_a_reader_delays_the_scrub_but_not_the_erasure(folder):
    with Store(folder, write=True) as store:
        with store.read() as transaction:
            transaction.latest_version()
            began = time.monotonic()
            erase(store, 1, "lab")
            assert time.monotonic() - began < 4
            assert traces(folder, [1])
        for _ in range(2):
            store.write(lambda transaction: None)
        assert traces(folder, [1]) == []


def test_a_scrub_that_was_put_off_is_done_at_closing_or_after_a_crash(folder, tmp_path, monkeypatch):
    monkeypatch.setattr(scrubbing, "_SAVED_REST_SECONDS", -600)
    erased = range(1, LISTENERS + 1, 2)
    with Store(folder, write=True) as store:
        for number in erased:
            erase(store, number, "listener")
        crashed = StudyFolder(shutil.copytree(folder.root, tmp_path / "as a crash leaves it"))
    assert traces(folder, erased) == []

    monkeypatch.undo()
    assert traces(crashed, erased), "deleting alone leaves copies in split pages"
    with Store(crashed, write=True) as store:
        for _ in range(2):
            store.write(lambda transaction: None)
        assert traces(crashed, erased) == []
    with closing(sqlite3.connect(crashed.database)) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
