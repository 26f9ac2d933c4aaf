"""The tabs of the dashboard."""

from typing import NamedTuple

from .access import Visit

FIRST_PAGE = "/edit"
"""Where the dashboard of a study that has no published design opens."""


class Tab(NamedTuple):
    label: str
    path: str
    for_analysts: bool = True
    needs_design: bool = True


_STUDY_TABS = (
    Tab("Overview", ""),
    Tab("Listeners", "/listeners"),
    Tab("Stimuli", "/stimuli"),
    Tab("Results", "/results"),
    Tab("Recruitment", "/recruitment", for_analysts=False),
    Tab("Payments", "/payments", for_analysts=False),
    Tab("Downloads", "/downloads"),
    Tab("Edit", "/edit", for_analysts=False, needs_design=False),
    Tab("Publish", "/publish", for_analysts=False, needs_design=False),
    Tab("Ready?", "/ready", for_analysts=False),
    Tab("Audit", "/audit", needs_design=False),
)
_MEMBERS = Tab("Members", "/members", needs_design=False)
_LAB_TABS = (Tab("Studies", ""), Tab("Accounts", "/accounts"))


def tabs_of(visit: Visit) -> list[Tab]:
    site = visit.site
    if site.is_lab:
        return list(_LAB_TABS)
    return [
        tab
        for tab in ((*_STUDY_TABS, _MEMBERS) if site.lab else _STUDY_TABS)
        if (tab.for_analysts or visit.user.is_experimenter) and (site.published or not tab.needs_design)
    ]


def current_tab(visit: Visit) -> str:
    """The path of the tab that the page belongs to."""
    within: str = visit.request.scope["path"].removeprefix("/dashboard/")
    return "" if within == "/dashboard" else "/" + within.partition("/")[0]
