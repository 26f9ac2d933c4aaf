"""What every route can reach."""

import hmac
import time
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Annotated
from urllib.parse import quote, urlsplit

from fastapi import Depends, Request, Response
from fastapi.concurrency import run_in_threadpool

from ..store.edits import newest_draft
from ..store.store import Store
from ..study.design import Design

HOSTED = "soundalike.hosted"
"""The key in a request's scope under which its `Hosted` stands."""
_RECHECK_SECONDS = 1.0


class UnpublishedError(Exception):
    """The page needs a design, and the study has none yet."""


@dataclass(frozen=True)
class Site:
    """A study as one request sees it. A lab's own pages are a site too, with accounts and no design."""

    store: Store
    published: Design | None
    version: int
    public_url: str | None = None
    """The address that listeners use, where a proxy stands in front."""
    lab: "Site | None" = None
    """The lab that the study is in."""
    is_lab: bool = False
    step_html: dict[object, str] = field(default_factory=dict)
    """Steps as already rendered."""

    @property
    def design(self) -> Design:
        """The one that new listeners get."""
        if self.published is None:
            raise UnpublishedError
        return self.published

    @property
    def accounts(self) -> "Site":
        """The site that experimenters sign in to."""
        return self.lab or self

    @cached_property
    def name(self) -> str:
        """Of the study's folder."""
        return self.store.folder.root.absolute().name

    @property
    def title(self) -> str:
        if self.published is None:
            return "Soundalike lab" if self.is_lab else self.name
        return self.published.settings.title[self.published.settings.languages[0]]

    @cached_property
    def prefix(self) -> str:
        """The path that the study is served under, with no final slash."""
        if self.lab:
            return f"{self.lab.prefix}/s/{quote(self.name)}"
        return urlsplit(self.public_url or "").path.rstrip("/")

    def base_url(self, request: Request) -> str:
        if self.lab:
            return f"{self.lab.base_url(request)}s/{quote(self.name)}/"
        return (self.public_url or str(request.base_url)).rstrip("/") + "/"

    @cached_property
    def _cookie_suffix(self) -> str:
        return self.store.sign("cookie")[:8]

    def cookie_name(self, purpose: str) -> str:
        """Named after the study, as two studies on one host share their cookies whatever their ports."""
        return f"{purpose}_{self._cookie_suffix}"

    def cookie(self, request: Request, purpose: str) -> str | None:
        return request.cookies.get(self.cookie_name(purpose))

    def set_cookie(
        self, request: Request, response: Response, purpose: str, value: str, seconds: int
    ) -> None:
        response.set_cookie(
            self.cookie_name(purpose),
            value,
            max_age=seconds,
            path=f"{self.prefix}/",
            secure=request.url.scheme == "https" or self.base_url(request).startswith("https:"),
            httponly=True,
        )

    def draft_key(self, version: int) -> str:
        """With `?draft=VERSION&draft_key=` this, a preview gets an unpublished design."""
        return self.store.sign("draft", str(version))

    def at(self, version: int) -> "Site":
        with self.store.read() as transaction:
            return replace(self, published=transaction.design(version), version=version)


class Hosted:
    """Keeps a site at the newest published design, whichever process published it."""

    def __init__(
        self, store: Store, public_url: str | None, *, lab: Site | None = None, is_lab: bool = False
    ) -> None:
        self.site = Site(store, None, 0, public_url, lab, is_lab)
        self.refresh()

    def refresh(self) -> Site:
        self.checked_at = time.monotonic()
        with self.site.store.read() as transaction:
            version = transaction.latest_version() or 0
        if version > self.site.version:
            self.site = self.site.at(version)
        return self.site

    def for_request(self, request: Request) -> Site:
        site, query = self.refresh(), request.query_params
        if (draft := query.get("draft")) and "preview" in query:
            key = query.get("draft_key", "")
            if hmac.compare_digest(key.encode(), site.store.sign("draft", draft).encode()):
                return site.at(int(draft))
        if site.published is None and "key" in request.path_params:  # Only previews of drafts have attempts.
            with site.store.read() as transaction:
                drafted = newest_draft(transaction)
            return site.at(drafted) if drafted else site
        return site


def site_of(request: Request) -> Site:
    """As last seen, with no query. Routes take a `CurrentSite`."""
    hosted: Hosted = request.scope[HOSTED]
    return hosted.site


async def current_site(request: Request) -> Site:
    hosted: Hosted = request.scope[HOSTED]
    # An attempt has a version of its own, so its answers and sounds need not wait for a look at the newest.
    in_attempt = "key" in request.path_params and hosted.site.published is not None
    if in_attempt and time.monotonic() < hosted.checked_at + _RECHECK_SECONDS:
        return hosted.site
    hosted.checked_at = time.monotonic()
    return await run_in_threadpool(hosted.for_request, request)


CurrentSite = Annotated[Site, Depends(current_site)]
