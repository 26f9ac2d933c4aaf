"""All of the dashboard's routes, and the checks that none of them can do without."""

from fastapi import APIRouter, Depends

from ..editor import recordings_page, settings_page, template_page, trying_page, uploading
from . import (
    accounts,
    downloads,
    listeners,
    members,
    overview,
    payments,
    publishing,
    readiness,
    recruitment,
    sign_in,
    stimuli,
)
from .access import check_form, signed_in

_STUDY_PAGES = (overview, listeners, stimuli, recruitment, payments, downloads, publishing, readiness)
_EDITOR_PAGES = (template_page, uploading, recordings_page, settings_page, trying_page)


def dashboard(*routers: APIRouter, with_accounts: bool) -> APIRouter:
    """`routers` for those who have signed in. With accounts, also the pages to sign in and to manage them."""
    router = APIRouter(dependencies=[Depends(check_form)])
    if with_accounts:
        router.include_router(sign_in.router)
        routers = (*routers, accounts.router)
    for pages in routers:
        router.include_router(pages, dependencies=[Depends(signed_in)])
    return router


def study_dashboard(*, in_lab: bool) -> APIRouter:
    """In a lab a study has members, and its own accounts count for nothing."""
    routers = [pages.router for pages in (*_STUDY_PAGES, *_EDITOR_PAGES)]
    if in_lab:
        routers.append(members.router)
    return dashboard(*routers, with_accounts=not in_lab)
