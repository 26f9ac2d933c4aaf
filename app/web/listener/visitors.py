"""Recognising a browser, and tying each attempt to the browser that may answer it."""

import hmac
import secrets
import time
from collections.abc import Mapping
from dataclasses import replace

from fastapi import HTTPException, Request, Response

from ...store.listening.joining import Visitor
from ...study.recruitment import Identity
from ..site import Site

_COOKIE = "browser"
_COOKIE_SECONDS = 180 * 24 * 3600
_PREVIEW_SECONDS = 12 * 3600


def browser_token(site: Site, request: Request) -> str:
    """The browser's cookie, or a value for its first."""
    return site.cookie(request, _COOKIE) or secrets.token_urlsafe(24)


def remember(site: Site, request: Request, response: Response, token: str) -> None:
    site.set_cookie(request, response, _COOKIE, token, _COOKIE_SECONDS)


def known_token(site: Site, request: Request) -> str:
    if token := site.cookie(request, _COOKIE):
        return token
    raise HTTPException(403, "This study needs its cookie to keep your place.")


def attempt_key(site: Site, token: str, listener_id: int) -> str:
    """Names an attempt in URLs. It is worthless without the cookie that it was made for."""
    return f"{listener_id}-{site.store.sign('attempt', token, listener_id, site.store.eras.of(listener_id))}"


def listener_of(site: Site, request: Request, key: str) -> int:
    number = key.partition("-")[0]
    listener_id = int(number) if number.isdecimal() and len(number) < 10 else 0
    if hmac.compare_digest(key.encode(), attempt_key(site, known_token(site, request), listener_id).encode()):
        return listener_id
    raise HTTPException(403, "This attempt belongs to another browser.")


def preview_token(site: Site, expires: str | None = None) -> str:
    """With this as `?preview=`, a visitor takes the study and is never counted."""
    expires = expires or str(int(time.time()) + _PREVIEW_SECONDS)
    return f"{expires}-{site.store.sign('preview', expires)}"


def _is_preview(site: Site, query: Mapping[str, str]) -> bool:
    if not (given := query.get("preview")):
        return False
    expires = given.partition("-")[0]
    if (
        hmac.compare_digest(given.encode(), preview_token(site, expires).encode())
        and int(expires) > time.time()
    ):
        return True
    raise HTTPException(403, "This preview link has expired. Open a new one from the dashboard.")


def _device(user_agent: str) -> str:
    if "iPad" in user_agent or ("Android" in user_agent and "Mobile" not in user_agent):
        return "tablet"
    return "phone" if "Mobi" in user_agent else "computer"


def visitor_of(site: Site, request: Request, token: str) -> Visitor:
    """Addresses go no further than this: only a hash under the study's secret is kept."""
    sign, query = site.store.sign, request.query_params
    user_agent = request.headers.get("user-agent", "")
    if _is_preview(site, query):
        return Visitor(sign("preview browser", token), Identity(), device=_device(user_agent), preview=True)
    identity = site.design.settings.recruitment.identify(query)
    visitor = Visitor(sign("browser", token), identity, device=_device(user_agent))
    if not request.client:
        return visitor
    host = request.client.host
    return replace(
        visitor, address=sign("address", host), signature=sign(host, user_agent) if user_agent else None
    )
