"""The dashboard's responses: pages, redirects, files, and errors as pages."""

import logging
from collections.abc import Callable, Coroutine, Iterable, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any

import pandas as pd
from fastapi import APIRouter, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse, RedirectResponse
from fastapi.routing import APIRoute
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from starlette.exceptions import HTTPException

from ....analysis.listeners.rules import LABELS
from ....analysis.report.wording import capital, counted
from ....stimuli.errors import InputError, UnavailableError
from ...exchange.tables import csv_chunks
from ...store.tables import listener_code
from ...study.wording import TEMPLATES
from ..site import Site, UnpublishedError, site_of
from .access import CSRF_HEADER, Browser, NotAMemberError, Visit, dashboard_url
from .names import ACTIONS, FAULTS, STATUSES, STEPS
from .navigation import FIRST_PAGE, current_tab, tabs_of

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
    common = {
        "site": site,
        "root": dashboard_url(site),
        "accounts_root": dashboard_url(site.accounts),
        "language": site.published.settings.languages[0] if site.published else "en",
    }
    return HTMLResponse(_environment.get_template(template).render({**common, **context}), status)


def page(browser: Browser, template: str, status: int = 200, **context: Any) -> Response:
    common: dict[str, Any] = {"user": None, "csrf": browser.csrf, "query": dict(browser.request.query_params)}
    if isinstance(browser, Visit):
        common |= {"user": browser.user, "tabs": tabs_of(browser), "current_tab": current_tab(browser)}
    return _html(browser.site, template, {**common, **context}, status)


def notice(request: Request, message: str, status: int) -> Response:
    """For a listener whose link leads to no study that can be taken."""
    template = _environment.get_template("notice.html")
    return HTMLResponse(template.render(message=message, prefix=site_of(request).accounts.prefix), status)


def go_to(browser: Browser, path: str = "") -> Response:
    return RedirectResponse(dashboard_url(browser.site, path), 303)


def go_to_lab(browser: Browser) -> Response:
    return RedirectResponse(dashboard_url(browser.site.accounts), 303)


def attachment(name: str, content: bytes, media_type: str) -> Response:
    return Response(content, 200, {"content-disposition": f'attachment; filename="{name}"'}, media_type)


def csv_file(name: str, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> Response:
    table = pd.DataFrame(list(rows), columns=list(columns), dtype=object).fillna("")
    return attachment(name, b"".join(csv_chunks(table)), "text/csv")


class _PageRoute(APIRoute):
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def with_error_pages(request: Request) -> Response:
            site = site_of(request)
            try:
                return await handle(request)
            except UnpublishedError:
                return RedirectResponse(dashboard_url(site, FIRST_PAGE), 303)
            except NotAMemberError as error:
                site, status, message = site.accounts, 404, str(error)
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
            if CSRF_HEADER in request.headers:
                return JSONResponse({"detail": message}, status)
            return _html(site, "error.html", {"user": None, "message": message}, status)

        return with_error_pages


def page_router() -> APIRouter:
    return APIRouter(prefix="/dashboard", route_class=_PageRoute)
