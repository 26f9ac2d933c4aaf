"""Every route that the application has, tried by everyone who should not get through.

The routes are found from the application, so a new one is covered without a line here.
"""

import re
import time
from collections import defaultdict
from contextlib import ExitStack
from types import SimpleNamespace

import pytest
from fastapi.routing import iter_route_contexts
from sqlalchemy import select
from sqlmodel import SQLModel

from soundalike.app.store.dashboard import recruiting
from soundalike.app.store.dashboard.accounts import sign_in_token
from soundalike.app.web.dashboard import downloads, jobs
from soundalike.app.web.lab.hosting import Lab as HostingLab
from soundalike.app.web.server import MAX_BODY_BYTES
from support.dashboard import PASSWORD, ServedLab
from support.listening import Lab

PUBLIC = {
    *("GET /", "GET /health", "POST /api/consent", "GET /dashboard/sign-in"),
    *("POST /dashboard/sign-in", "POST /dashboard/sign-in/link", "POST /dashboard/sign-in/first"),
}
ANALYSTS_MAY_POST = {"/dashboard/downloads/{job}", "/dashboard/password", "/dashboard/sign-out"}
COMMENT, RECRUITER_ID, SUBMISSION, LABEL = "private-comment", "privatepid", "privatesession", "private-label"
SETTINGS = {
    "questionnaires": [{"when": "before", "questions": ["comment"]}],
    "recruitment": {"mode": "prolific", "codes": {"completed": "DONE", "screened_out": "OUT"}},
}
QUERY = {"reveal": 1, "advice": "unfinished", "ids": "participant", "name": "new"}
FORM = {"state": "closed", "decision": "exclude", "reason": "why", "code": "L0001", "count": 1, "version": 1}
FORM |= {"name": "lab", "password": "z" * 12, "present": "wrong", "role": "analyst"}
FORM |= {"study": "study", "archived": True}


@pytest.fixture(autouse=True)
def quick_downloads(monkeypatch):
    job = lambda folder, name: jobs.Job(name, [["zipfile", "--create", "made.zip", "began"]])  # noqa: E731
    monkeypatch.setattr(downloads, "download_job", job)


@pytest.fixture
def alone(serve):
    served = serve(**SETTINGS)
    served.owner.do("/accounts", name="lab", password=PASSWORD, role="experimenter")
    return SimpleNamespace(
        routes=served.app.routes,
        hosted=served.app.state.hosted,
        listening=served.lab,
        browser=served.browser,
        owner=served.owner,
        analyst=served.account("reader", "analyst"),
        insiders=[],
    )


@pytest.fixture
def in_a_lab(study, tmp_path):
    """`insiders` have signed in to the lab, but are no members of this study."""
    study(**SETTINGS)
    with ExitStack() as stack:
        served = ServedLab(stack.enter_context(HostingLab(tmp_path)))
        owner, analyst, colleague = (served.account(name) for name in ("lab", "reader", "colleague"))
        colleague.do("/studies", name="another")
        taken_on = served.admin.do("/studies/take-on", study="study").study("study")
        taken_on.do("/members", name="lab", role="experimenter").do("/members", name="reader", role="analyst")
        taken_on.do("/members/remove", name="admin")
        by_link = served.browser().do("/sign-in/link", token=sign_in_token(served.lab.store))
        hosted = served.lab.hosted["study"]
        yield SimpleNamespace(
            served=served,
            routes=served.app.studies.routes,
            hosted=hosted,
            listening=Lab(hosted.site.store),
            browser=lambda: served.browser().study("study"),
            owner=owner.study("study"),
            analyst=analyst.study("study"),
            insiders=[each.study("study") for each in (colleague, served.admin, by_link)],
        )


def everything_stored(site):
    stored = {}
    for store in (site.store, site.accounts.store):
        with store.read() as transaction:
            tables = (table for table in SQLModel.metadata.sorted_tables if table.name != "guess")
            stored[store] = {table.name: transaction.execute(select(table)).all() for table in tables}
    folder = site.store.folder
    files = (path for path in folder.root.rglob("*") if path.is_file() and folder.data not in path.parents)
    return stored, {path: path.read_bytes() for path in files}


def routes_of(routes):
    """Signing out comes last."""
    contexts = list(iter_route_contexts(routes))
    assert [route.path for route in contexts if not route.methods] == ["/static"]
    found = [
        (method, route.path, getattr(route, "max_body_size", None))
        for route in contexts
        for method in route.methods or ()
    ]
    return sorted(found, key=lambda route: route[1] == "/dashboard/sign-out")


def send(browser, method, path, *, limit=None, parts=(), form=(), csrf=None):
    """With values that work for whoever has the right, so that a refusal is never just a bad request."""
    url = browser.prefix + re.sub(r"\{(\w+)[^}]*\}", lambda part: str(defaultdict(int, parts)[part[1]]), path)
    body, read = {}, []
    if method != "GET" and not path.startswith("/dashboard"):
        body = {"json": {}}
    elif method == "POST":
        body = {"data": {**FORM, **dict(form), "csrf": csrf or browser.csrf}}
    elif method != "GET":
        content = (read.append(part) or part for part in [b"{}"])
        body = {"content": content, "headers": {"x-csrf-token": csrf or browser.csrf, "content-length": "2"}}
    reply = browser.client.request(method, url, params=QUERY, follow_redirects=False, **body)
    if (limit or 0) > MAX_BODY_BYTES:
        assert method == "PUT", "FastAPI would read this large body before any check"
        assert not (read and reply.status_code in (303, 403, 404)), path
    return reply


def is_turned_away(reply):
    return reply.status_code == 403 or reply.headers.get("location") == "/dashboard/sign-in"


def consent(browser, **ids):
    browser.client.get(f"{browser.prefix}/", params=ids)
    given = {"agreed": True, "language": "en", "version": 1}
    return browser.client.post(f"{browser.prefix}/api/consent", params=ids, json=given).json()["key"]


@pytest.mark.parametrize("serving", ["alone", "in_a_lab"])
def test_no_route_of_a_study_gives_anybody_what_is_not_theirs(serving, request):
    study = request.getfixturevalue(serving)
    site, owner, analyst = study.hosted.site, study.owner, study.analyst
    owner.do("/invitations", labels=f"{LABEL}\n{LABEL} unused")
    with site.store.read() as transaction:
        used, unused = (row.token for row in recruiting.all_invitations(transaction))
    victim, neighbour, stranger = study.browser(), study.browser(), study.browser()
    key = consent(victim, PROLIFIC_PID=RECRUITER_ID, SESSION_ID=SUBMISSION, invitation=used)
    consent(neighbour, PROLIFIC_PID="neighbour", SESSION_ID="another")
    typing = lambda step: {"values": {"comment": COMMENT}} if step.kind == "questionnaire" else {}  # noqa: E731
    study.listening.take(1, until="test", behave=typing)
    owner.make("csv")
    owner.make("backup")
    jobs.Runner(site.store.folder, downloads.download_job(site.store.folder, "rehearsal")).start()
    while jobs.status(site.store.folder, "rehearsal").running:
        time.sleep(0.05)
    assert analyst.get("/downloads/backup/made.zip").status_code == 403
    assert analyst.post("/downloads/backup").status_code == 403

    sha256 = next(iter(site.design.recordings.values())).sha256
    parts = {"key": key, "position": study.listening.row(1).position, "slot": 0, "listener_id": 1}
    parts |= {"sha256": sha256, "job": "csv", "name": "made.zip"}
    identities = "|".join([RECRUITER_ID, SUBMISSION, LABEL, used, unused, key])
    routes, before, seen_by_owner = routes_of(study.routes), everything_stored(site), ""
    assert len(routes) > 35

    for method, path, limit in routes:
        public, dashboard = f"{method} {path}" in PUBLIC, path.startswith("/dashboard")
        given = {"limit": limit, "parts": parts, "form": {"token": unused}}
        if method != "GET" and dashboard:
            assert send(owner, method, path, csrf=analyst.csrf, **given).status_code == 403, path

        for outsider in (stranger, neighbour, *study.insiders):
            reply = send(outsider, method, path, **given)
            is_hidden = (
                outsider in study.insiders and reply.status_code == 404 and site.title not in reply.text
            )
            assert public or is_turned_away(reply) or is_hidden, (method, path)
            assert not re.search(f"{identities}|{COMMENT}|L0001", reply.text), (method, path)

        if path == "/dashboard/sign-out":
            assert everything_stored(site) == before
        reply = send(analyst, method, path, **given)
        if path == "/dashboard/downloads/{job}":
            analyst.wait_for_job()
        assert not re.search(identities, reply.text), (method, path)
        if not (public or path in ANALYSTS_MAY_POST or (dashboard and method == "GET")):
            assert reply.status_code == 403, (method, path)
        if path == "/dashboard/sign-out":
            before = everything_stored(site)
    assert everything_stored(site) == before

    for method, path, _ in routes:
        if method == "GET":
            rightful = send(owner if path.startswith("/dashboard") else victim, method, path, parts=parts)
            if set(re.findall(r"\{(\w+)", path)) <= parts.keys():
                assert rightful.status_code in (200, 303), path
            assert "default-src 'none'" in rightful.headers["content-security-policy"], path
            # Nothing that a study supplies can be loaded as a script of the origin that all studies share.
            assert "script" not in rightful.headers.get("content-type", ""), path
            assert rightful.headers["x-content-type-options"] == "nosniff", path
            seen_by_owner += rightful.text
    assert all(secret in seen_by_owner for secret in (COMMENT, RECRUITER_ID, SUBMISSION, LABEL, unused))


def test_no_route_of_the_lab_itself_shows_or_changes_somebody_elses_study(in_a_lab):
    served, site = in_a_lab.served, in_a_lab.hosted.site
    stranger, analyst, colleague = served.browser(), in_a_lab.analyst.lab, in_a_lab.insiders[0].lab
    their_own = {
        "/dashboard/studies",
        "/dashboard/studies/restore",
        "/dashboard/password",
        "/dashboard/sign-out",
    }
    before = everything_stored(site)
    for method, path, limit in routes_of(served.app.own.routes):
        public = f"{method} {path}" in PUBLIC
        assert public or is_turned_away(send(stranger, method, path, limit=limit)), (method, path)
        if method != "GET":
            assert send(served.admin, method, path, limit=limit, csrf="forged").status_code == 403, path
        if method == "GET":
            assert "/s/study/" not in send(colleague, method, path).text, path
        elif not public and path not in their_own:
            for member in (analyst, colleague):
                assert send(member, method, path, limit=limit).status_code in (403, 404), (method, path)
    assert everything_stored(site) == before


def test_an_analyst_reads_the_answers_but_cannot_search_for_a_recruiters_id(serve):
    served = serve()
    served.lab.take(served.lab.join(ids=(RECRUITER_ID,)))
    analyst = served.account("reader", "analyst")
    assert "L0001" in served.owner.text("/listeners", text=RECRUITER_ID[:4])
    assert "L0001" not in analyst.text("/listeners", text=RECRUITER_ID[:4])
    assert "similarity:" in analyst.text("/listeners/1")
    for path in ("", "/stimuli", "/results", "/downloads", "/audit"):
        assert analyst.get(path).status_code == 200
