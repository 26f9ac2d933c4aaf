"""The dashboard's responses: pages, redirects, files, and errors as pages."""

import logging
from collections.abc import Callable, Coroutine, Iterable, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any

import pandas as pd
from fastapi import APIRouter, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, RedirectResponse
from fastapi.routing import APIRoute
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from starlette.exceptions import HTTPException

from ....analysis.listeners.rules import LABELS
from ....analysis.report.wording import capital, counted
from ....stimuli.errors import InputError, UnavailableError
from ...exchange.tables import csv_chunks
from ...store.tables import listener_code
from ...study.wording import TEMPLATES
from ..site import Site
from .access import Browser, Visit, dashboard_url
from .names import ACTIONS, FAULTS, STATUSES, STEPS

_environment = Environment(
    loader=FileSystemLoader(TEMPLATES / "dashboard"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_environment.globals.update(RULES=LABELS, ACTIONS=ACTIONS, FAULTS=FAULTS, STATUSES=STATUSES, STEPS=STEPS)
_environment.filters.update(
    capital=capital,
    code=listener_code,
    counted=counted,
    thousands="{:,}".format,
    utc=lambda seconds: datetime.fromtimestamp(seconds, UTC),
)


def _html(site: Site, template: str, context: Mapping[str, Any], status: int) -> Response:
    common = {"site": site, "root": dashboard_url(site), "language": site.design.settings.languages[0]}
    return HTMLResponse(_environment.get_template(template).render({**common, **context}), status)


def page(browser: Browser, template: str, status: int = 200, **context: Any) -> Response:
    user = browser.user if isinstance(browser, Visit) else None
    common = {"user": user, "csrf": browser.csrf, "query": dict(browser.request.query_params)}
    return _html(browser.site, template, {**common, **context}, status)


def go_to(browser: Browser, path: str = "") -> Response:
    return RedirectResponse(dashboard_url(browser.site, path), 303)


def attachment(name: str, content: bytes, media_type: str) -> Response:
    return Response(content, 200, {"content-disposition": f'attachment; filename="{name}"'}, media_type)


def csv_file(name: str, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> Response:
    table = pd.DataFrame(list(rows), columns=list(columns), dtype=object).fillna("")
    return attachment(name, b"".join(csv_chunks(table)), "text/csv")


class _PageRoute(APIRoute):
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def with_error_pages(request: Request) -> Response:
            try:
                return await handle(request)
            except HTTPException as error:
                if error.status_code < 400:
                    raise
                status, message = error.status_code, error.detail
            except RequestValidationError as error:
                problem = error.errors()[0]
                status, message = 422, f"{capital(str(problem['loc'][-1]))}: {problem['msg']}."
            except InputError as error:
                status, message = 422, str(error)
            except (UnavailableError, OSError) as error:
                logging.getLogger("uvicorn.error").error("%s", error)
                status, message = 503, "The server cannot read or save just now. Its log says why."
            return _html(request.app.state.site, "error.html", {"user": None, "message": message}, status)

        return with_error_pages


def page_router() -> APIRouter:
    return APIRouter(prefix="/dashboard", route_class=_PageRoute)
