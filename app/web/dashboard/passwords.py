"""Hashing passwords, and checking them no faster than the throttle allows."""

import asyncio
import hmac
import unicodedata
from concurrent.futures import ThreadPoolExecutor

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError
from fastapi import HTTPException, Response
from fastapi.concurrency import run_in_threadpool

from ....stimuli.errors import InputError
from ...store.dashboard import throttle
from ...store.dashboard.accounts import password_hash
from .access import Browser

SHORTEST = 12
GUESSES_PER_SOURCE = 10
GUESSES_IN_ALL = 100
_KNOWN_SECONDS = 365 * 24 * 3600
_hasher = PasswordHasher(time_cost=2, memory_cost=19 * 1024, parallelism=1)
_hashing = ThreadPoolExecutor(1, "passwords")
"""One hash at a time bounds the memory, and leaves the threads that serve listeners free."""


def _normalised(password: str) -> bytes:
    """Keyboards differ in how they compose an accented letter."""
    return unicodedata.normalize("NFKC", password).encode(errors="replace")


async def hashed(password: str) -> str:
    if len(password) < SHORTEST:
        raise InputError(f"A password needs at least {SHORTEST} characters. A few words will do.")
    return await asyncio.wrap_future(_hashing.submit(_hasher.hash, _normalised(password)))


def _matches(stored: str | None, password: bytes) -> bool:
    if stored is None:
        _hasher.hash(password)  # An unknown name takes as long as a known one.
        return False
    try:
        return _hasher.verify(stored, password)
    except VerificationError:
        return False


def _known_mark(browser: Browser, stored: str) -> str:
    """Made from the password's hash, so a new password voids it."""
    return browser.store.sign("known browser", stored)


def _limits(browser: Browser, stored: str | None) -> throttle.Limits:
    """A browser that has signed in to the account before has an allowance that no stranger can use up."""
    mark = browser.site.cookie(browser.request, "known") or ""
    if stored and hmac.compare_digest(ascii(mark), ascii(_known_mark(browser, stored))):
        return {browser.store.sign("guesses", mark): GUESSES_PER_SOURCE}
    client = browser.request.client
    return {browser.store.sign("guesses", client and client.host): GUESSES_PER_SOURCE, "all": GUESSES_IN_ALL}


def mark_known(browser: Browser, response: Response, stored: str) -> Response:
    browser.site.set_cookie(browser.request, response, "known", _known_mark(browser, stored), _KNOWN_SECONDS)
    return response


async def checked(browser: Browser, name: str, password: str) -> str | None:
    """The account's hash, if the password is right."""
    store = browser.store

    def look_up() -> tuple[str | None, throttle.Limits, bool]:
        with store.read() as transaction:
            stored = password_hash(transaction, name)
            limits = _limits(browser, stored)
            return stored, limits, throttle.exhausted(transaction, limits)

    # Reading first keeps a flood of refused guesses away from the writer, which answers wait for.
    stored, limits, exhausted = await run_in_threadpool(look_up)
    if exhausted or not await store.commit(lambda transaction: throttle.count_guess(transaction, limits)):
        raise HTTPException(
            429,
            f"Too many wrong passwords. Wait {throttle.WINDOW_SECONDS // 60} minutes, use a browser that you "
            "have signed in with before, or use the link that the server prints when it starts.",
        )
    if not await asyncio.wrap_future(_hashing.submit(_matches, stored, _normalised(password))):
        return None
    await store.commit(lambda transaction: throttle.take_back_guess(transaction, limits))
    return stored
