"""A real server process, and listeners who speak to it over HTTP."""

import mimetypes
import os
import resource
import shutil
import sqlite3
from contextlib import closing

import httpx
import pytest
from fastapi.testclient import TestClient

from soundalike.app.exchange.export import collect
from soundalike.app.rehearsal.crowd import simulate
from soundalike.app.store.store import Store
from soundalike.app.store.tables import listener_code, listeners, steps
from soundalike.app.web.server import new_app
from soundalike.stimuli.errors import InputError
from support.command import run
from support.server import Server
from support.studies import NO_SCREENING, PAPER_BLOCK, tone_study

CONSENT = {"agreed": True, "language": "en", "version": 1}
RATED = {"values": {"similarity": "4"}, "listened_ms": 9000, "elapsed_ms": 9000}
SHORT = {"screening": NO_SCREENING, "blocks": [{"questions": ["similarity"], "practice": 0}]}


def join(server, **headers):
    """A browser at its first trial, and its attempt's URL."""
    browser = httpx.Client(base_url=server.url, headers=headers)
    browser.get("")
    attempt = f"api/{browser.post('api/consent', json=CONSENT).json()['key']}"
    for position in (0, 1):
        browser.put(f"{attempt}/{position}", json={}).raise_for_status()
    return browser, attempt


def stored(folder, table):
    with Store(folder) as store, store.read() as transaction:
        return transaction.execute(table.select()).all()


def test_the_export_holds_exactly_the_answers_that_were_acknowledged(database, tmp_path):
    """On PostgreSQL, through two workers, which must still agree on allocation and duplicates."""
    folder = tone_study(tmp_path, design={"speakers": 4}, blocks=[{**PAPER_BLOCK, "per_listener": 4}])
    with Server(folder, "--workers", 2 if database == "postgres" else 1) as server:
        crowd = simulate(folder.root, 20, url=server.url)
    assert server.log == ""
    first_trial = {row.listener_id: row.position for row in stored(folder, steps) if row.kind == "practice"}
    given = {
        (listener_code(listener.id), position - first_trial[listener.id] + 1, name): int(value)
        for listener in crowd
        for (position, name), value in listener.given.items()
        if name.startswith(("similarity", "intelligibility"))
    }
    dataset = collect(folder)
    slots = {"": "", "A": ".0", "B": ".1"}
    exported = {
        (r.listener, r.position, r.question + slots[r.side]): r.rating for r in dataset.trials.itertuples()
    }
    assert exported == given
    assert len(dataset.trials) == len(given) > 150
    assert dataset.listeners["reasons"].tolist().count("duplicate") == 1
    counted = {row.id for row in stored(folder, listeners) if row.counted}
    held = [
        row.stimulus for row in stored(folder, steps) if row.kind == "test" and row.listener_id in counted
    ]
    assert max(map(held.count, held)) - min(map(held.count, held)) <= 2


def test_an_acknowledged_answer_survives_a_kill(database, tmp_path):
    with Server(tone_study(tmp_path, **SHORT)) as server:
        browser, attempt = join(server)
        before = browser.put(f"{attempt}/2", json=RATED).json()
        server.kill()
        server.start()
        assert browser.get(attempt).json() == before


def test_a_full_disk_never_yields_a_thank_you_page(tmp_path):
    with Server(tone_study(tmp_path, **SHORT)) as server:
        browser, attempt = join(server)
        for position in (2, 3, 4):
            browser.put(f"{attempt}/{position}", json=RATED)
        limits = resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (4096, limits[1]))
        assert browser.put(f"{attempt}/5", json=RATED).status_code == 503
        assert browser.get(attempt).json()["page"] is None
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, limits)
        assert "Thank you" in browser.put(f"{attempt}/5", json=RATED).json()["page"]
    assert collect(server.folder).trials["rating"].tolist() == [4] * 4


def test_a_folder_that_is_replaced_under_the_server_loses_no_answer(tmp_path):
    with Server(tone_study(tmp_path, **SHORT)) as server:
        browser, attempt = join(server)
        shutil.copytree(server.folder.root, tmp_path / "copy")
        shutil.rmtree(server.folder.root)
        (tmp_path / "copy").rename(server.folder.root)
        assert browser.put(f"{attempt}/2", json=RATED).status_code == 503
        assert browser.get("health").status_code == 503
        assert "moved, deleted or replaced" in server.log
        server.stop()
        server.start()
        browser.put(f"{attempt}/2", json=RATED).raise_for_status()
    assert collect(server.folder).trials["rating"].tolist() == [4]


def test_scripts_and_styles_keep_their_types_whatever_the_system_says():
    for suffix in (".js", ".css"):
        mimetypes.add_type("text/plain", suffix)
    client = TestClient(new_app())
    assert client.get("/static/listener/main.js").headers["content-type"].startswith("text/javascript")
    assert client.get("/static/base.css").headers["content-type"].startswith("text/css")


def test_a_folder_that_cannot_be_written_stops_start_up(tmp_path):
    def no_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))

    options = {"preexec_fn": no_room, "env": {**os.environ, "PYTHONDONTWRITEBYTECODE": "1"}, "timeout": 60}
    refused = run("serve", tone_study(tmp_path).root, "--port", 0, ok=False, **options)
    assert "cannot be used" in refused.stderr
    assert refused.stdout == ""


@pytest.mark.parametrize(("options", "addresses"), [((), 1), (("--trusted-proxy", "127.0.0.1"), 2)])
def test_forwarded_addresses_count_only_from_a_trusted_proxy_and_are_never_kept(tmp_path, options, addresses):
    with Server(tone_study(tmp_path, **SHORT), *options) as server:
        for address in ("192.0.2.1", "192.0.2.2"):  # Reserved for documentation, and only ever a header.
            join(server, **{"x-forwarded-for": address})
    assert len({row.address for row in stored(server.folder, listeners)}) == addresses
    with closing(sqlite3.connect(server.folder.database)) as connection:
        everything = "".join(connection.iterdump()) + server.log
    assert "192.0.2" not in everything
    assert "127.0.0.1" not in everything


def test_bad_requests_are_refused_and_odd_text_is_kept(database, tmp_path):
    blocks = [{"questions": ["comment"], "practice": 0}]
    with Server(tone_study(tmp_path, screening=NO_SCREENING, blocks=blocks)) as server:
        browser, attempt = join(server)

        def send(body):
            return browser.put(
                f"{attempt}/2", content=body, headers={"content-type": "application/json"}
            ).status_code

        assert send(b" " * (2**20 + 1)) == 413
        for body in (
            b"{",
            b"[" * 100_000,
            b'{"values": {"comment": 1}}',
            b'{"listened_ms": "soon"}',
            b"\xff",
        ):
            assert send(body) in (400, 422)
        assert send(b'{"values": {"comment": "%s"}}' % (b"x" * 5001)) == 422
        assert send(rb'{"values": {"comment": "a\u0000b\ud83d"}, "elapsed_ms": 1e30}') == 200
    assert collect(server.folder).trials["response"].tolist() == ["ab?"]
    assert server.log == ""


def test_simulated_listeners_are_never_sent_to_another_study(tmp_path):
    rehearsal, real = tone_study(tmp_path / "a"), tone_study(tmp_path / "b", rehearsal=False)
    simulate(rehearsal.root, 1)
    with Server(real) as server, pytest.raises(InputError, match="does not serve this study"):
        simulate(rehearsal.root, 1, url=server.url)
    assert stored(real, listeners) == []
