"""The page "Ready to recruit?"."""

from fastapi import Response

from ....stimuli.errors import InputError
from ...store.dashboard.overview import funnel
from ...store.dashboard.recruiting import study_state
from ...study.checking.going_live import RECRUITERS, Check, can_recruit, going_live_checks
from ...workspace.publishing import draft_of
from ...workspace.study import load_checked
from .access import Experimenter, Visit
from .rendering import page, page_router

router = page_router()


def _has_unpublished_edits(visit: Visit) -> bool:
    try:
        return draft_of(visit.store, load_checked(visit.store.folder.root)).differs
    except InputError:
        return True


@router.get("/ready")
def readiness_page(visit: Experimenter) -> Response:
    settings, url = visit.site.design.settings, visit.site.base_url(visit.request)
    with visit.store.read() as transaction:
        state, retained = study_state(transaction), funnel(transaction).statuses["retained"]
    checks = going_live_checks(settings, url, state=state, retained=retained)
    if _has_unpublished_edits(visit):
        checks.append(Check("Edits", "advice", "Some are not published, and listeners do not get them."))
    mode = settings.recruitment.mode
    return page(
        visit,
        "ready.html",
        checks=checks,
        link=url + settings.recruitment.link_query if can_recruit(url, mode) else None,
        own_link=url,
        recruiter=RECRUITERS.get(mode),
    )
