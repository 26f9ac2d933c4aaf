"""Signing in, by password or by the link that the server prints."""

from typing import Annotated

from fastapi import Form, Response
from fastapi.concurrency import run_in_threadpool

from ...store.dashboard import accounts
from . import passwords
from .access import AnyBrowser, Browser
from .fields import AccountName, require_plain_name
from .rendering import go_to, page, page_router

router = page_router()
_SPENT = "This sign-in link has been used or has expired. The server prints a new one each time it starts."


def _form(
    browser: Browser, status: int = 200, *, token: str = "", problem: str = "", founding: bool = False
) -> Response:
    context = {"token": token, "problem": problem, "founding": founding, "shortest": passwords.SHORTEST}
    return browser.remember(page(browser, "sign_in.html", status, **context))


@router.get("/sign-in")
def sign_in_page(browser: AnyBrowser, token: str = "") -> Response:
    """The link is spent by this page's button, not by opening it, which mail and chat programs do too."""
    with browser.store.read() as transaction:
        if token and accounts.link_works(transaction, browser.store.sign("link", token)):
            founding = browser.site.is_lab and not accounts.all_accounts(transaction)
            return _form(browser, token=token, founding=founding)
        if accounts.user_of(transaction, browser.session):
            return go_to(browser)
    return _form(browser, problem=_SPENT if token else "")


@router.post("/sign-in/link")
def use_link(browser: AnyBrowser, token: Annotated[str, Form()]) -> Response:
    """A browser drops the reply to the first of two clicks, so the second must open the same session."""
    store = browser.store
    link = store.sign("link", token)
    fresh = Browser(browser.site, browser.request, store.sign("opened by link", token, browser.token))
    with store.read() as transaction:
        works = accounts.link_works(transaction, link) or accounts.just_opened(transaction, fresh.session)
    if works and store.write(lambda transaction: accounts.open_by_link(transaction, link, fresh.session)):
        return fresh.remember(go_to(browser))
    return _form(browser, 403, problem=_SPENT)


@router.post("/sign-in/first")
async def found_lab(
    browser: AnyBrowser,
    token: Annotated[str, Form()],
    name: Annotated[AccountName, Form()],
    password: Annotated[str, Form()],
) -> Response:
    """In a new lab, the link makes the administrator's account and signs in to it."""
    store, link = browser.store, browser.store.sign("link", token)

    def may_found() -> bool:
        with store.read() as transaction:
            return accounts.link_works(transaction, link) and not accounts.all_accounts(transaction)

    if browser.site.is_lab and await run_in_threadpool(may_found):
        require_plain_name(name)
        hashed = await passwords.hashed(password)
        await store.commit(lambda transaction: accounts.add_first_account(transaction, link, name, hashed))
    return await use_password(browser, name, password)


@router.post("/sign-in")
async def use_password(
    browser: AnyBrowser, name: Annotated[AccountName, Form()], password: Annotated[str, Form()]
) -> Response:
    stored = await passwords.checked(browser, name, password)
    fresh = Browser.new(browser.site, browser.request)
    opened = stored is not None and await browser.store.commit(
        lambda transaction: accounts.open_by_password(transaction, name, stored, fresh.session)
    )
    if stored and opened:
        return passwords.mark_known(browser, fresh.remember(go_to(browser)), stored)
    return _form(browser, 403, problem="The name or the password is wrong.")
