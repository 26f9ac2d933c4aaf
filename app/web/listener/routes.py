"""The listener's routes."""

from typing import Annotated

from babel import negotiate_locale
from fastapi import APIRouter, Path, Request, Response
from fastapi.responses import HTMLResponse

from ...store.listening.answering import Submission, submit
from ...store.listening.erasure import erase
from ...store.listening.joining import attempt_of, join, obstacle
from ...store.listening.progress import place_of
from ...store.transaction import Transaction
from ...study.recruitment import Receipt
from ...study.wording import Language
from ..site import CurrentSite, Site
from .pages import declined, render, state_of
from .protocol import Consent, FilledStep, State
from .visitors import attempt_key, browser_token, known_token, listener_of, remember, visitor_of

router = APIRouter()
Position = Annotated[int, Path(ge=0, le=10**6)]


def _language(site: Site, request: Request) -> Language:
    offered = site.design.settings.languages
    accepted = request.headers.get("accept-language", "").split(",")
    wishes = [request.query_params.get("lang", ""), *(wish.partition(";")[0].strip() for wish in accepted)]
    chosen = (negotiate_locale(wishes, offered, sep="-") or "").lower()
    return next((language for language in offered if language == chosen), offered[0])


def _consent(site: Site, language: Language, *, new: bool, changed: bool = False) -> State:
    return State(page=render("consent.html", language, site=site, new=new, changed=changed))


def _notice(site: Site, language: Language, reason: str) -> State:
    return State(page=render("notice.html", language, site=site, reason=reason))


@router.get("/", response_class=HTMLResponse)
def enter(site: CurrentSite, request: Request) -> Response:
    """Nothing is stored until the listener consents."""
    token = browser_token(site, request)
    visitor = visitor_of(site, request, token)
    language = _language(site, request)
    # A link that names nobody may have been opened by someone else at the same browser.
    anonymous = not (visitor.identity.recruiter_id or visitor.identity.invitation)
    may_be_another = anonymous and (
        visitor.preview or site.design.settings.recruitment.admits(visitor.identity)
    )
    new = may_be_another and "new" in request.query_params
    with site.store.read() as transaction:
        attempt = None if new else attempt_of(transaction, visitor)
        if attempt is not None:
            language = attempt.language
            state = state_of(site, attempt_key(site, token, attempt.id), place_of(transaction, attempt.id))
        elif reason := obstacle(transaction, visitor):
            state = _notice(site, language, reason)
        else:
            state = _consent(site, language, new=new)
    context = {"state": state, "preview": visitor.preview, "may_be_another": may_be_another}
    response = HTMLResponse(render("page.html", language, site=site, **context))
    remember(site, request, response, token)
    return response


@router.post("/api/consent")
async def consent(site: CurrentSite, request: Request, given: Consent) -> State:
    """Sent with the page's own query, which holds the listener's ids."""
    token = known_token(site, request)
    visitor = visitor_of(site, request, token)
    settings = site.design.settings
    language = given.language if given.language in settings.languages else settings.languages[0]
    if not given.agreed:
        receipt = Receipt() if visitor.preview else settings.recruitment.receipt("no_consent", (), None)
        return State(page=declined(site, language, receipt))
    if given.version != site.version:  # The text that they agreed to may no longer be the study's.
        return _consent(site, language, new=given.new, changed=True)

    def start(transaction: Transaction) -> State:
        joined = join(transaction, visitor, language, site.version, new=given.new)
        if isinstance(joined, str):
            return _notice(site, language, joined)
        return state_of(site, attempt_key(site, token, joined), place_of(transaction, joined))

    return await site.store.commit(start)


@router.get("/api/{key}")
def resume(site: CurrentSite, request: Request, key: str) -> State:
    listener_id = listener_of(site, request, key)
    with site.store.read() as transaction:
        return state_of(site, key, place_of(transaction, listener_id))


@router.put("/api/{key}/{position}")
async def answer(
    site: CurrentSite, request: Request, key: str, position: Position, given: FilledStep
) -> State:
    """Replies only once the answer is on disk."""
    listener_id = listener_of(site, request, key)
    submission = Submission(**vars(given))
    place = await site.store.commit(
        lambda transaction: submit(transaction, listener_id, position, submission)
    )
    return state_of(site, key, place)


@router.delete("/api/{key}")
def withdraw(site: CurrentSite, request: Request, key: str) -> State:
    erase(site.store, listener_of(site, request, key), account="listener")
    return resume(site, request, key)
