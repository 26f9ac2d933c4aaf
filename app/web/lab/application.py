"""A lab's web application: its own pages, and each study under `/s/NAME/`."""

from fastapi import APIRouter, Request, Response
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


class LabApplication:
    """Two applications side by side, so that a study's requests pass through no more than under `serve`."""

    def __init__(self, lab: Lab) -> None:
        self._lab = lab
        self.own = new_app(_front, dashboard(studies.router, with_accounts=True))
        self.own.state.lab = lab
        self.studies = study_app(in_lab=True)
        self._guarded = Guard(self._dispatch, lab.own)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self._guarded(scope, receive, send)

    async def _dispatch(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_for_a_study = scope["type"] == "http" and scope["path"].startswith("/s/")
        app = await self._for_study(scope) if is_for_a_study else self.own
        await app(scope, receive, send)

    async def _for_study(self, scope: Scope) -> ASGIApp:
        name, slash, within = scope["path"].removeprefix("/s/").partition("/")
        if not slash and name not in self._lab.hosted:
            name = without_punctuation(name)
        hosted = self._lab.hosted.get(name) or await run_in_threadpool(self._wake, name)
        if hosted is None and name in self._lab.problems:
            return notice(Request(scope), "This study cannot be opened just now.", 503)
        if hosted is None:
            return notice(Request(scope), "There is no study at this address.", 404)
        if not slash:
            return with_slash(hosted.site.prefix, scope)
        scope[HOSTED], scope["path"] = hosted, f"/{within}"
        return self.studies

    def _wake(self, name: str) -> Hosted | None:
        """An archived study is opened when it is first asked for. Its listeners can still withdraw."""
        if name in self._lab.problems or name not in self._lab.enrolled():
            return None
        return self._lab.open(name)
