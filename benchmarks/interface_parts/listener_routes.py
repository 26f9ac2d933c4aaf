"""The routes that a listener's page calls, on a server process."""

import httpx

from soundalike.app.rehearsal.behaviour import Behaviour, Opinions
from soundalike.app.study.folder import StudyFolder
from soundalike.app.workspace.study import load_checked
from support.server import Server, stored_step

from .common import server_cpu


def time_routes(timings, root, visitors):
    """The CPU time is the server's."""
    folder = StudyFolder(root)
    opinions = Opinions(load_checked(folder.root).design, seed=2)
    server = Server(folder)
    with timings.of("`serve`, until it answers", lambda: server_cpu(server)):
        server.start()
    try:
        for number in range(visitors):
            with httpx.Client(base_url=server.url) as browser:
                visit(timings, server, browser, Behaviour(opinions, "careful", number, f"visitor {number}"))
    finally:
        server.stop()


def visit(timings, server, browser, behaviour):
    def ask(label, url, body=None):
        method, route, *note = label.split(" ", 2)
        with timings.of(" ".join([f"`{method} {route}`", *note]), lambda: server_cpu(server)):
            return browser.request(method, url, json=body).raise_for_status()

    ask("GET /health", "health")
    ask("GET /", "")
    ask("GET /static/…", "static/listener/main.js")
    state = ask("POST /api/consent", "api/consent", {"agreed": True, "language": "en", "version": 1}).json()
    attempt = f"api/{state['key']}"
    while state["steps"]:
        view = state["steps"][0]
        step = stored_step(server.folder, state["key"], view["position"])
        for sound in view["audio"]:
            ask(f"GET /audio/… of {'a recording' if step.recordings else 'screening'}", sound)
        ask("GET /api/KEY", attempt)
        state = ask("PUT /api/KEY/STEP", f"{attempt}/{view['position']}", behaviour.answer(step).model_dump())
        state = state.json()
    ask("DELETE /api/KEY", attempt)
