"""Every route that the application has, tried by everyone who should not get through."""

import re

from fastapi.routing import iter_route_contexts
from sqlalchemy import select
from sqlmodel import SQLModel

from soundalike.app.store.dashboard import recruiting
from soundalike.app.store.dashboard.accounts import sign_in_token
from support.dashboard import PASSWORD

PUBLIC = {
    *("GET /", "GET /health", "POST /api/consent"),
    *("GET /dashboard/sign-in", "POST /dashboard/sign-in", "POST /dashboard/sign-in/link"),
}
ANALYSTS_MAY_POST = {"/dashboard/downloads/{job}", "/dashboard/password", "/dashboard/sign-out"}
COMMENT, RECRUITER_ID, SUBMISSION, LABEL = "private-comment", "privatepid", "privatesession", "private-label"


def everything_stored(store):
    with store.read() as transaction:
        tables = (table for table in SQLModel.metadata.sorted_tables if table.name != "guess")
        return {table.name: transaction.execute(select(table)).all() for table in tables}


def consent(browser, **ids):
    browser.client.get("/", params=ids)
    given = {"agreed": True, "language": "en", "version": 1}
    return browser.client.post("/api/consent", params=ids, json=given).json()["key"]


def test_no_route_gives_a_stranger_a_listener_or_an_analyst_what_is_not_theirs(serve):
    served = serve(
        questionnaires=[{"when": "before", "questions": ["comment"]}],
        recruitment={"mode": "prolific", "codes": {"completed": "DONE", "screened_out": "OUT"}},
    )
    served.owner.do("/invitations", labels=f"{LABEL}\n{LABEL} unused")
    with served.store.read() as transaction:
        used, unused = (row.token for row in recruiting.all_invitations(transaction))
    victim, neighbour = served.browser(), served.browser()
    key = consent(victim, PROLIFIC_PID=RECRUITER_ID, SESSION_ID=SUBMISSION, invitation=used)
    consent(neighbour, PROLIFIC_PID="neighbour", SESSION_ID="another")
    typing = lambda step: {"values": {"comment": COMMENT}} if step.kind == "questionnaire" else {}  # noqa: E731
    served.lab.take(1, until="test", behave=typing)
    analyst = served.account("reader", "analyst")
    served.owner.do("/accounts", name="lab", password=PASSWORD, role="experimenter")
    served.owner.make("csv")
    sign_in_token(served.store)

    # Values that work for whoever has the right, so that a refusal is never just a bad request.
    sha256 = next(iter(served.app.state.site.design.recordings.values())).sha256
    position = served.lab.row(1).position
    parts = {"key": key, "position": position, "slot": 0, "listener_id": 1, "sha256": sha256}
    parts |= {"job": "csv", "name": "listeners.csv"}
    query = {"reveal": 1, "advice": "unfinished", "ids": "participant"}
    form = {"state": "closed", "decision": "exclude", "reason": "why", "code": "L0001", "count": 1}
    form |= {"token": unused, "name": "lab", "password": "z" * 12, "present": "wrong", "role": "analyst"}

    def request(browser, method, path, csrf=None):
        body = {}
        if method != "GET":
            signed = {**form, "csrf": csrf or browser.csrf}
            body = {"data": signed} if path.startswith("/dashboard") else {"json": {}}
        url = path.format(**parts)
        return browser.client.request(method, url, params=query, follow_redirects=False, **body)

    contexts = list(iter_route_contexts(served.app.routes))
    assert [route.path for route in contexts if not route.methods] == ["/static"]
    routes = [(method, route.path) for route in contexts for method in route.methods or ()]
    routes.sort(key=lambda route: route[1] == "/dashboard/sign-out")
    assert len(routes) > 35
    identities = "|".join([RECRUITER_ID, SUBMISSION, LABEL, used, unused, key])
    before = everything_stored(served.store)
    seen_by_owner = ""

    for method, path in routes:
        public, dashboard = f"{method} {path}" in PUBLIC, path.startswith("/dashboard")
        if method == "GET":
            rightful = request(served.owner if dashboard else victim, method, path)
            assert rightful.status_code in (200, 303), path
            assert "default-src 'none'" in rightful.headers["content-security-policy"], path
            seen_by_owner += rightful.text
        elif dashboard:
            assert request(served.owner, method, path, csrf=analyst.csrf).status_code == 403, path

        for outsider in (served.browser(), neighbour):
            reply = request(outsider, method, path)
            turned_away = reply.status_code == 403 or reply.headers.get("location") == "/dashboard/sign-in"
            assert public or turned_away, (method, path)
            assert not re.search(f"{identities}|{COMMENT}|L0001", reply.text), (method, path)

        if path == "/dashboard/sign-out":
            assert everything_stored(served.store) == before
        reply = request(analyst, method, path)
        if path == "/dashboard/downloads/{job}":
            analyst.wait_for_job()
        assert not re.search(identities, reply.text), (method, path)
        if not (public or path in ANALYSTS_MAY_POST or (dashboard and method == "GET")):
            assert reply.status_code == 403, (method, path)

    assert all(secret in seen_by_owner for secret in (COMMENT, RECRUITER_ID, SUBMISSION, LABEL, unused))


def test_an_analyst_reads_the_answers_but_cannot_search_for_a_recruiters_id(serve):
    served = serve()
    served.lab.take(served.lab.join(ids=(RECRUITER_ID,)))
    analyst = served.account("reader", "analyst")
    assert "L0001" in served.owner.text("/listeners", text=RECRUITER_ID[:4])
    assert "L0001" not in analyst.text("/listeners", text=RECRUITER_ID[:4])
    assert "similarity:" in analyst.text("/listeners/1")
    for path in ("", "/stimuli", "/results", "/downloads", "/audit"):
        assert analyst.get(path).status_code == 200
