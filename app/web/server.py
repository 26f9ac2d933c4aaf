"""The web application."""

import logging
import mimetypes

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles

from ...stimuli.errors import InputError, UnavailableError
from ..store.store import Store
from ..study.wording import TEMPLATES
from .dashboard import jobs
from .dashboard import routes as dashboard
from .guard import Guard
from .listener import audio
from .listener import routes as listener
from .site import CurrentSite, Site

MAX_BODY_BYTES = 2**20
_log = logging.getLogger("uvicorn.error")
# Windows reads these from its registry, where another program may have made scripts plain text.
for _suffix, _type in {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}.items():
    mimetypes.add_type(_type, _suffix)


async def _refused(request: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):  # The usual reply would echo the input.
        detail = "; ".join(f"{problem['loc'][-1]!a}: {problem['msg']}" for problem in error.errors()[:10])
    else:
        detail = str(error)
    return JSONResponse({"detail": detail}, 422)


async def _unavailable(request: Request, error: Exception) -> Response:
    _log.error("%s", error)
    return JSONResponse({"detail": "The server cannot save just now. Try again."}, 503, {"retry-after": "2"})


def health(site: CurrentSite) -> Response:
    with site.store.read() as transaction:
        transaction.latest_version()
    return Response("ok", media_type="text/plain")


def create_app(store: Store, public_url: str | None = None) -> FastAPI:
    """For a store that is open for writing and holds a published design."""
    with store.read() as transaction:
        site = Site(store, transaction.latest_design(), transaction.latest_version() or 0, public_url)
    app = FastAPI(
        title="Soundalike",
        openapi_url=None,
        redirect_slashes=False,
        max_body_size=MAX_BODY_BYTES,
        # Traces would hold listeners' addresses and links.
        telemetry={"auto_configure": False, "tracing": False, "metrics": False, "logs": False},
    )
    app.state.site = site
    app.add_middleware(Guard, prefix=site.prefix)
    app.add_exception_handler(RequestValidationError, _refused)
    app.add_exception_handler(InputError, _refused)
    app.add_exception_handler(UnavailableError, _unavailable)
    app.include_router(listener.router)
    app.include_router(audio.router)
    app.include_router(dashboard.router)
    app.router.add_event_handler("shutdown", jobs.cancel_all)
    app.get("/health")(health)
    app.mount("/static", StaticFiles(directory=TEMPLATES.parent / "static"))
    return app
