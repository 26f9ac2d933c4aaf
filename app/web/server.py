"""The web application."""

import logging
import mimetypes

from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.routing import Route

from ...stimuli.errors import InputError, UnavailableError
from ..store.store import Store
from ..study.wording import TEMPLATES
from .dashboard import jobs
from .dashboard.rendering import notice
from .dashboard.routes import study_dashboard
from .guard import Guard
from .listener import audio
from .listener import routes as listener
from .listener.answer_route import answer
from .listener.arriving import lost
from .site import CurrentSite, Hosted, UnpublishedError

MAX_BODY_BYTES = 2**20
_log = logging.getLogger("uvicorn.error")
_MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
"""Windows would take them from its registry, where another program may have made scripts plain text."""


async def _refused(request: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):  # The usual reply would echo the input.
        detail = "; ".join(f"{problem['loc'][-1]!a}: {problem['msg']}" for problem in error.errors()[:10])
    else:
        detail = str(error)
    return JSONResponse({"detail": detail}, 422)


async def _unavailable(request: Request, error: Exception) -> Response:
    _log.error("%s", error)
    return JSONResponse({"detail": "The server cannot save just now. Try again."}, 503, {"retry-after": "2"})


async def _unpublished(request: Request, error: Exception) -> Response:
    return notice(request, "This study is not open yet.", 404)


async def _not_found(request: Request, error: Exception) -> Response:
    try:
        return await lost(request, error)
    except UnpublishedError:
        return notice(request, "There is no study at this address.", 404)


def health(site: CurrentSite) -> Response:
    """Finding the current site has read the database."""
    return Response("ok", media_type="text/plain")


def new_app(*routers: APIRouter) -> FastAPI:
    app = FastAPI(
        title="Soundalike",
        openapi_url=None,
        redirect_slashes=False,
        max_body_size=MAX_BODY_BYTES,
        # Traces would hold listeners' addresses and links.
        telemetry={"auto_configure": False, "tracing": False, "metrics": False, "logs": False},
    )
    app.add_exception_handler(RequestValidationError, _refused)
    app.add_exception_handler(InputError, _refused)
    app.add_exception_handler(UnavailableError, _unavailable)
    app.add_exception_handler(UnpublishedError, _unpublished)
    app.add_exception_handler(404, _not_found)
    for router in routers:
        app.include_router(router)
    app.router.add_event_handler("shutdown", jobs.cancel_all)
    app.get("/health")(health)
    for suffix, media_type in _MEDIA_TYPES.items():
        mimetypes.add_type(media_type, suffix)
    app.mount("/static", StaticFiles(directory=TEMPLATES.parent / "static"))
    return app


def study_app(*, in_lab: bool) -> FastAPI:
    """Serves whichever study a request's scope names, so all the studies of a lab share one."""
    app = new_app(listener.router, audio.router, study_dashboard(in_lab=in_lab))
    app.routes.insert(0, Route("/api/{key}/{position}", answer, methods=["PUT"]))  # Tried in this order.
    return app


def create_app(store: Store, public_url: str | None = None) -> FastAPI:
    """One study, with its own accounts. `store` is open for writing."""
    app = study_app(in_lab=False)
    app.state.hosted = Hosted(store, public_url)
    app.add_middleware(Guard, hosted=app.state.hosted)
    return app
