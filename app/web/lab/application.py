"""A lab's web application: its own pages, and each study under `/s/NAME/`."""

from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import RedirectResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from ...study.recruitment import without_punctuation
from ..dashboard.rendering import notice
from ..dashboard.routes import dashboard
from ..guard import Guard, with_slash
from ..server import new_app, study_app
from ..site import HOSTED, CurrentSite, Hosted
from . import studies
from .hosting import Lab

_front = APIRouter()


@_front.get("/")
def front_page(site: CurrentSite) -> Response:
    return RedirectResponse(f"{site.prefix}/dashboard", 303)


class ToStudies:
    def __init__(self, app: ASGIApp, lab: Lab, studies: ASGIApp) -> None:
        self._app, self._lab, self._studies = app, lab, studies

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or not scope["path"].startswith("/s/"):
            await self._app(scope, receive, send)
            return
        name, slash, within = scope["path"].removeprefix("/s/").partition("/")
        app = self._studies
        if (hosted := self._lab.hosted.get(name) or await run_in_threadpool(self._wake, name)) and slash:
            scope[HOSTED], scope["path"] = hosted, f"/{within}"
        elif hosted := hosted or (None if slash else self._lab.hosted.get(without_punctuation(name))):
            app = with_slash(hosted.site.prefix, scope)
        elif name in self._lab.problems:
            app = notice(Request(scope), "This study cannot be opened just now.", 503)
        else:
            app = notice(Request(scope), "There is no study at this address.", 404)
        await app(scope, receive, send)

    def _wake(self, name: str) -> Hosted | None:
        """An archived study is opened when it is first asked for. Its listeners can still withdraw."""
        if name in self._lab.problems or name not in self._lab.enrolled():
            return None
        return self._lab.open(name)


def create_lab_app(lab: Lab) -> FastAPI:
    app = new_app(_front, dashboard(studies.router, with_accounts=True))
    app.state.lab, app.state.studies = lab, study_app(in_lab=True)
    app.add_middleware(ToStudies, lab=lab, studies=app.state.studies)
    app.add_middleware(Guard, hosted=lab.own)
    return app
