"""Who is asking, what they may do, and whether a form came from our own page."""

import hmac
import secrets
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, HTTPException, Request, Response

from ...store.dashboard.accounts import SESSION_SECONDS, User, user_of
from ...store.dashboard.members import roles_of
from ...store.dashboard.recruiting import study_state
from ...store.store import Store
from ...store.transaction import Transaction
from ..site import CurrentSite, Site

_COOKIE = "dashboard"
CSRF_HEADER = "x-csrf-token"
"""Where a script puts the token that a form has in its field `csrf`."""


class NotAMemberError(Exception):
    """Answered as if the study did not exist."""


def dashboard_url(site: Site, path: str = "") -> str:
    return f"{site.prefix}/dashboard{path}"


@dataclass(frozen=True)
class Browser:
    """Its cookie ties forms to it from the first page on, and names its session once it has signed in."""

    site: Site
    request: Request
    token: str

    @classmethod
    def new(cls, site: Site, request: Request) -> "Browser":
        return cls(site, request, secrets.token_urlsafe(32))

    @property
    def store(self) -> Store:
        return self.site.store

    @property
    def session(self) -> str:
        return self.site.accounts.store.sign("session", self.token)

    @property
    def csrf(self) -> str:
        return self.site.accounts.store.sign("form", self.token)

    def remember(self, response: Response) -> Response:
        self.site.accounts.set_cookie(self.request, response, _COOKIE, self.token, SESSION_SECONDS)
        return response


async def _browser(site: CurrentSite, request: Request) -> Browser:
    token = site.accounts.cookie(request, _COOKIE)
    return Browser(site, request, token) if token else Browser.new(site, request)


AnyBrowser = Annotated[Browser, Depends(_browser)]


@dataclass(frozen=True)
class Visit(Browser):
    user: User


async def check_form(browser: AnyBrowser) -> None:
    """Only a POST's body is read here, so a PUT can be an upload that nobody unknown gets to send."""
    request = browser.request
    if request.method == "GET":
        return
    given: object = request.headers.get(CSRF_HEADER)
    if given is None and request.method == "POST":
        given = (await request.form()).get("csrf")
    if not hmac.compare_digest(ascii(given), ascii(browser.csrf)):
        raise HTTPException(403, "This form has expired, or cookies are blocked. Reload it and try again.")


def signed_in(browser: AnyBrowser) -> Visit:
    site = browser.site
    with site.accounts.store.read() as transaction:
        user = user_of(
            transaction, browser.session, "administrator" if site.accounts.is_lab else "experimenter"
        )
        if user is None:
            raise HTTPException(303, "Sign in first.", {"location": dashboard_url(site.accounts, "/sign-in")})
        if site.lab:
            if (role := roles_of(transaction, user.account).get(site.name)) is None:
                raise NotAMemberError("You are not a member of any study at this address.")
            user = User(user.account, role)
    return Visit(site, browser.request, browser.token, user)


SignedIn = Annotated[Visit, Depends(signed_in)]


def require_experimenter(visit: Visit) -> None:
    if not visit.user.is_experimenter:
        raise HTTPException(403, "This needs an experimenter's account. Yours is read-only.")


async def _experimenter(visit: SignedIn) -> Visit:
    require_experimenter(visit)
    return visit


Experimenter = Annotated[Visit, Depends(_experimenter)]


async def _manager(visit: SignedIn) -> Visit:
    if visit.site.is_lab and not visit.user.manages_accounts:
        raise HTTPException(403, "Only the lab's administrator can do this.")
    if not visit.site.is_lab:
        require_experimenter(visit)
    return visit


Manager = Annotated[Visit, Depends(_manager)]
"""Who may make accounts and replace passwords."""


def results_shown(transaction: Transaction, asked: bool) -> bool:
    """Seeing results while listeners can still be added or excluded could sway when and whom to stop."""
    return asked or study_state(transaction) == "closed"
