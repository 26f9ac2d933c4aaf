"""Recognising a browser, and tying each attempt to the browser that may answer it."""

import hmac
import secrets
import time

from fastapi import HTTPException, Request, Response

from ...store.listening.duplicates import id_hash
from ...store.listening.joining import Visitor
from ...store.store import Store
from ...study.recruitment import without_punctuation
from ..site import Site

_COOKIE = "browser"
_COOKIE_SECONDS = 180 * 24 * 3600
_PREVIEW_SECONDS = 12 * 3600
_SIMULATED = "x-simulated-listener"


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


def listener_named_in(key: str) -> int:
    """Whom an `attempt_key` claims to be for, or 0."""
    number = key.partition("-")[0]
    return int(number) if number.isdecimal() and len(number) < 10 else 0


def listener_of(site: Site, request: Request, key: str) -> int:
    listener_id = listener_named_in(key)
    if hmac.compare_digest(key.encode(), attempt_key(site, known_token(site, request), listener_id).encode()):
        return listener_id
    raise HTTPException(403, "This attempt belongs to another browser.")


def preview_token(site: Site, expires: str | None = None) -> str:
    """With this as `?preview=`, a visitor takes the study and is never counted."""
    expires = expires or str(int(time.time()) + _PREVIEW_SECONDS)
    return f"{expires}-{site.store.sign('preview', expires)}"


def _is_fresh_preview(site: Site, given: str) -> bool:
    expires = given.partition("-")[0]
    genuine = hmac.compare_digest(given.encode(), preview_token(site, expires).encode())
    return genuine and int(expires) > time.time()


def simulation_headers(store: Store) -> dict[str, str]:
    """With these, a rehearsal lets a listener go faster than sound plays. A real study ignores them."""
    return {_SIMULATED: store.sign("simulated")}


def _is_simulated(site: Site, request: Request) -> bool:
    given, expected = request.headers.get(_SIMULATED, ""), simulation_headers(site.store)[_SIMULATED]
    return site.store.rehearsal and hmac.compare_digest(given.encode(), expected.encode())


def _device(user_agent: str, touch_points: int) -> str:
    # Safari on an iPad calls itself a Mac, and no Mac has a touch screen.
    is_ipad = "iPad" in user_agent or ("Macintosh" in user_agent and touch_points > 1)
    if is_ipad or ("Android" in user_agent and "Mobile" not in user_agent):
        return "tablet"
    return "phone" if "Mobi" in user_agent else "computer"


def visitor_of(site: Site, request: Request, token: str, touch_points: int = 0) -> Visitor | None:
    """None for a preview link that has expired.

    Addresses go no further than this: only a hash under the study's secret is kept.
    """
    sign, query = site.store.sign, request.query_params
    user_agent = request.headers.get("user-agent", "")
    device = _device(user_agent, touch_points)
    if preview := without_punctuation(query.get("preview", "")):
        previewer = Visitor(sign("preview browser", token), device=device, preview=True)
        return previewer if _is_fresh_preview(site, preview) else None
    identity = site.design.settings.recruitment.identify(query)
    host = request.client.host if request.client else None
    return Visitor(
        sign("browser", token),
        identity,
        address=sign("address", host) if host else None,
        signature=sign(host, user_agent) if host and user_agent else None,
        device=device,
        id_hash=id_hash(site.store, identity.recruiter_id),
        timed=not _is_simulated(site, request),
    )
