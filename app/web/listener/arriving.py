"""From a link to an attempt: who is at the browser, consent, and the notices that turn people away."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from fastapi import APIRouter, Request, Response
from fastapi.exception_handlers import http_exception_handler
from fastapi.responses import HTMLResponse, RedirectResponse
from starlette.exceptions import HTTPException

from ...store.listening import joining
from ...store.listening.joining import Visitor
from ...store.listening.progress import place_of
from ...store.tables import Listener
from ...store.transaction import Transaction
from ...study.design import Design
from ...study.languages import best_match
from ...study.recruitment import Receipt, without_punctuation
from ...study.wording import Language
from ..site import CurrentSite, Site, site_of
from .pages import declined, render, state_of
from .protocol import Consent, State
from .visitors import attempt_key, browser_token, known_token, remember, visitor_of

router = APIRouter()
_NOT_PAGES = ("/api/", "/audio/", "/static/")


@dataclass(frozen=True)
class Offered:
    """An attempt that somebody at this browser may take up again."""

    key: str
    language: Language
    began: datetime


def _language(site: Site, request: Request) -> Language:
    """The listener's own choice, or else the link's, or else the browser's."""
    asked = [without_punctuation(request.query_params.get(name, "")) for name in ("language", "lang")]
    accepted = [
        wish.partition(";")[0].strip() for wish in request.headers.get("accept-language", "").split(",")
    ]
    return best_match([*asked, *accepted], site.design.settings.languages)


def _consent(site: Site, language: Language, *, new: bool, changed: bool = False) -> State:
    visit = secrets.token_hex(12)
    return State(
        page=render("consent.html", site.design, language, site=site, new=new, changed=changed, visit=visit)
    )


def _notice(site: Site, language: Language, reason: str) -> State:
    passing = reason in ("busy", "old_preview")
    receipt = Receipt() if passing else site.design.settings.recruitment.receipt("closed")
    return State(page=render("notice.html", site.design, language, site=site, reason=reason, receipt=receipt))


def _state(site: Site, transaction: Transaction, token: str, listener_id: int) -> State:
    return state_of(site, attempt_key(site, token, listener_id), place_of(transaction, listener_id))


def _who(
    site: Site, transaction: Transaction, token: str, language: Language, attempts: Sequence[Listener]
) -> State:
    offered = [
        Offered(attempt_key(site, token, each.id), each.language, datetime.fromtimestamp(each.joined_at, UTC))
        for each in attempts
    ]
    shared = joining.is_shared(transaction, attempts[0].browser)
    return State(
        page=render("who.html", site.design, language, site=site, offered=offered, shared=shared),
        offered=[_state(site, transaction, token, each.id) for each in attempts],
        shared=shared,
    )


def _page(
    site: Site,
    language: Language,
    state: State,
    *,
    begun: Design | None = None,
    preview: bool = False,
    status: int = 200,
) -> Response:
    """`begun` is the design of a listener who is under way, whose language the study may no longer offer."""
    html = render("page.html", begun or site.design, language, site=site, state=state, preview=preview)
    return HTMLResponse(html, status)


def _welcome(
    site: Site, transaction: Transaction, visitor: Visitor, token: str, language: Language, *, new: bool
) -> State:
    """For a visitor whose link names no attempt. The server never guesses that one is theirs."""
    if not new and (attempts := joining.attempts_here(transaction, visitor)):
        return _who(site, transaction, token, language, attempts)
    if reason := joining.obstacle(transaction, visitor):
        return _notice(site, language, reason)
    return _consent(site, language, new=new)


@router.get("/", response_class=HTMLResponse)
def enter(site: CurrentSite, request: Request) -> Response:
    """Nothing is stored of a new listener until they consent."""
    token, language = browser_token(site, request), _language(site, request)
    if (visitor := visitor_of(site, request, token)) is None:
        return _page(site, language, _notice(site, language, "old_preview"), status=403)
    with site.store.read() as transaction:
        if attempt := joining.attempt_of(transaction, visitor):
            language, begun = attempt.language, transaction.design(attempt.design_version)
            state = _state(site, transaction, token, attempt.id)
        else:
            begun = None
            state = _welcome(site, transaction, visitor, token, language, new="new" in request.query_params)
        moved = attempt is not None and joining.has_new_submission(transaction, attempt, visitor)
    if moved:
        site.store.write(lambda transaction: joining.note_submission(transaction, visitor))
    response = _page(site, language, state, begun=begun, preview=visitor.preview)
    remember(site, request, response, token)
    return response


@router.post("/api/consent")
async def consent(site: CurrentSite, request: Request, given: Consent) -> State:
    """Sent with the page's own query, which holds the listener's ids."""
    token, settings = known_token(site, request), site.design.settings
    language = given.language if given.language in settings.languages else settings.languages[0]
    if (arrived := visitor_of(site, request, token, given.touch_points)) is None:
        return _notice(site, language, "old_preview")
    visitor = replace(arrived, visit=site.store.sign("visit", given.visit) if given.visit else None)
    if not given.agreed:
        receipt = Receipt() if visitor.preview else settings.recruitment.receipt("declined")
        return State(page=declined(site, language, receipt))

    def start(transaction: Transaction) -> State:
        # The text that they agreed to may no longer be the study's.
        if given.version != site.version or (
            not visitor.preview and transaction.latest_version() != site.version
        ):
            return _consent(site, language, new=given.new, changed=True)
        joined = joining.join(transaction, visitor, language, site.version, new=given.new)
        if isinstance(joined, int):
            return _state(site, transaction, token, joined)
        return _welcome(site, transaction, visitor, token, language, new=given.new)

    return await site.store.commit(start)


async def lost(request: Request, error: Exception) -> Response:
    """Answers a 404. A link that took along the full stop after it still leads where it was meant to."""
    assert isinstance(error, HTTPException)
    site = site_of(request)
    path = request.scope["path"].removeprefix(site.prefix)
    if request.method != "GET" or path.startswith(_NOT_PAGES):
        return await http_exception_handler(request, error)
    meant = without_punctuation(path).rstrip("/")
    if meant in ("", "/dashboard"):
        return RedirectResponse(f"{site.prefix}{meant or '/'}?{request.url.query}".rstrip("?"), 303)
    if path.count("/") != 1:  # The page finds its script and styles only from the study's own folder.
        return RedirectResponse(f"{site.prefix}/not-found", 303)
    language = _language(site, request)
    return _page(site, language, _notice(site, language, "bad_link"), status=404)
