"""Finding listeners. Previews are not among them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, cast

from sqlalchemy import ColumnElement, Integer, Select, bindparam, case, false, or_, select

from ..listening.tallies import ACTIVE_SECONDS
from ..tables import Listener, invitations, listeners, names_in
from ..transaction import Transaction
from .paging import Page, page_of_query
from .searching import folded

Status = Literal["retained", "underway", "readmitted", "excluded", "erased"]
_CODE = re.compile(r"l?0*([0-9]{1,9})", re.IGNORECASE)
REAL = ~listeners.c.preview
UNFINISHED = listeners.c.finished_at.is_(None) & ~listeners.c.screened_out & ~listeners.c.erased
READMITTED = (
    UNFINISHED & (listeners.c.sent_away_at == listeners.c.position) & (listeners.c.reasons == "incomplete")
)
"""They were sent away, and may go on now that they are included by hand or the rule is relaxed."""


def answering(now: float) -> ColumnElement[bool]:
    """More answers may come, whatever the rules will make of them."""
    return UNFINISHED & (listeners.c.seen_at >= now - ACTIVE_SECONDS)


def status(now: float) -> ColumnElement[Status]:
    return case(
        (listeners.c.erased, "erased"),
        (listeners.c.included, "retained"),
        (answering(now), "underway"),
        (READMITTED, "readmitted"),
        else_="excluded",
    )


def failed_rule(rule: str) -> ColumnElement[bool]:
    """Whether the rule excludes or only flags."""
    return (";" + listeners.c.reasons + ";" + listeners.c.flags + ";").contains(f";{rule};", autoescape=True)


class ListedListener(Listener):
    status: Status
    label: str | None
    """Of their invitation."""


def reasons_shown(listener: ListedListener) -> list[str]:
    """Not having finished is not held against someone who is still expected."""
    expected = listener.status in ("underway", "readmitted")
    return [name for name in names_in(listener.reasons) if not (expected and name == "incomplete")]


def _listeners(now: float) -> Select[Any]:
    return (
        select(listeners, status(now).label("status"), invitations.c.label)
        .outerjoin_from(listeners, invitations)
        .where(REAL)
    )


@dataclass(frozen=True)
class Search:
    text: str = ""
    status: str = ""
    rule: str = ""
    device: str = ""
    faults: bool = False


def _named(transaction: Transaction, text: str) -> ColumnElement[bool]:
    """Labels are compared here, because SQLite knows the case of no letter but A to Z."""
    labelled = select(listeners.c.id, invitations.c.label).join_from(listeners, invitations)
    wanted = folded(text)
    found = [listener_id for listener_id, label in transaction.execute(labelled) if wanted in folded(label)]
    return or_(
        listeners.c.id.in_(bindparam("labelled", found, Integer, expanding=True, literal_execute=True)),
        listeners.c.recruiter_id.icontains(text, autoescape=True),
        listeners.c.session_id.icontains(text, autoescape=True),
    )


def find_listeners(
    transaction: Transaction, search: Search, page: int, *, by_identity: bool
) -> Page[ListedListener]:
    """Newest first. The text is a code or, if `by_identity`, part of a recruiter's id or of a label."""
    query = _listeners(transaction.now).order_by(listeners.c.id.desc())
    if search.text:
        code = _CODE.fullmatch(search.text)
        numbered = listeners.c.id == int(code[1]) if code else false()
        query = query.where(or_(numbered, _named(transaction, search.text)) if by_identity else numbered)
    if search.status:
        query = query.where(status(transaction.now) == search.status)
    if search.rule:
        query = query.where(failed_rule(search.rule))
    if search.device:
        query = query.where(listeners.c.device == search.device)
    if search.faults:
        query = query.where(listeners.c.faults > 0)
    return cast(Page[ListedListener], page_of_query(transaction, query, page))


def find_listener(transaction: Transaction, listener_id: int) -> ListedListener | None:
    return transaction.first(ListedListener, _listeners(transaction.now).where(listeners.c.id == listener_id))


def other_attempts(transaction: Transaction, listener: Listener) -> Sequence[ListedListener]:
    """Earlier or later: under the same recruiter id or, on an open link, from the same browser."""
    if listener.recruiter_id:
        same = listeners.c.recruiter_id == listener.recruiter_id
    elif listener.invitation or transaction.latest_design().settings.recruitment.mode == "lab":
        return []
    else:
        same = listeners.c.browser == listener.browser
    others = _listeners(transaction.now).where(same, listeners.c.id != listener.id, ~listeners.c.erased)
    return transaction.rows(ListedListener, others.order_by(listeners.c.id).limit(20))
