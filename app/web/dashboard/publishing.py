"""Publishing the folder's design without a restart, previewing it first, and explaining earlier edits."""

from typing import Annotated
from urllib.parse import urlencode

from fastapi import Depends, Form, Response
from fastapi.responses import RedirectResponse

from ....stimuli.errors import InputError
from ...store.edits import choose, stored_edits
from ...study.checking.going_live import require_own_consent
from ...workspace.publishing import Draft, draft_of, publish, store_draft
from ...workspace.study import load_checked
from ..listener.visitors import preview_token
from .access import Experimenter, Visit
from .fields import Line
from .rendering import go_to, page, page_router

router = page_router()


def _draft(visit: Visit) -> Draft:
    return draft_of(visit.store, load_checked(visit.store.folder.root))


@router.get("/publish")
def publishing_page(visit: Experimenter) -> Response:
    draft, problems = None, []
    try:
        draft = _draft(visit)
        require_own_consent(draft.study.settings)
    except InputError as error:
        problems = list(map(str, error.problems))
    with visit.store.read() as transaction:
        earlier = stored_edits(transaction, asked_only=True)
    return page(visit, "publish.html", draft=draft, problems=problems, earlier=earlier)


async def _choices(visit: Experimenter) -> dict[str, bool]:
    """Each change is a field of the form, named by its key."""
    form = await visit.request.form()
    return {name: value == "correction" for name, value in form.items() if value in ("correction", "new")}


@router.post("/publish")
def publish_draft(
    visit: Experimenter,
    fingerprint: Annotated[Line, Form()],
    choices: Annotated[dict[str, bool], Depends(_choices)],
) -> Response:
    draft = _draft(visit)
    if draft.differs:  # Otherwise this is the second of two clicks.
        if draft.fingerprint != fingerprint:
            raise InputError("The study has changed since you saw that page. Reload it, and look again.")
        require_own_consent(draft.study.settings)
        if any(change.correctable and change.key not in choices for change in draft.changes):
            raise InputError("Say of each change whether it is a correction or something new.")
        publish(visit.store, draft, choices, visit.user.name)
    return go_to(visit, "/ready?published=1")


@router.post("/publish/earlier")
def explain_earlier(
    visit: Experimenter,
    version: Annotated[int, Form(ge=0, lt=2**31)],
    choices: Annotated[dict[str, bool], Depends(_choices)],
) -> Response:
    visit.store.write(lambda transaction: choose(transaction, version, choices, visit.user.name))
    return go_to(visit, "/publish#earlier")


@router.get("/publish/preview")
def preview_draft(visit: Experimenter) -> Response:
    site = visit.site
    version = store_draft(visit.store, load_checked(visit.store.folder.root))
    query = {"preview": preview_token(site), "draft": version, "draft_key": site.draft_key(version), "new": 1}
    return RedirectResponse(f"{site.prefix}/?{urlencode(query)}", 303)
