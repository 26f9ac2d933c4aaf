"""Finding listeners. Previews are not among them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, cast

from sqlalchemy import ColumnElement, Select, case, false, or_, select

from ..listening.tallies import ACTIVE_SECONDS
from ..tables import Listener, invitations, listeners
from ..transaction import Transaction
from .paging import Page, page_of_query

Status = Literal["retained", "underway", "excluded", "erased"]
REAL = ~listeners.c.preview
UNFINISHED = listeners.c.finished_at.is_(None) & ~listeners.c.screened_out & ~listeners.c.erased
_CODE = re.compile(r"l?0*([0-9]{1,9})", re.IGNORECASE)


def status(now: float) -> ColumnElement[Status]:
    """A listener is underway while only their missing answers count against them, and more may come."""
    may_finish = (
        UNFINISHED & (listeners.c.reasons == "incomplete") & (listeners.c.seen_at >= now - ACTIVE_SECONDS)
    )
    return case(
        (listeners.c.erased, "erased"),
        (listeners.c.included, "retained"),
        (may_finish, "underway"),
        else_="excluded",
    )


def failed_rule(rule: str) -> ColumnElement[bool]:
    """Whether the rule excludes or only flags."""
    return (";" + listeners.c.reasons + ";" + listeners.c.flags + ";").contains(f";{rule};", autoescape=True)


class ListedListener(Listener):
    status: Status
    label: str | None
    """Of their invitation."""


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


def find_listeners(
    transaction: Transaction, search: Search, page: int, *, by_identity: bool
) -> Page[ListedListener]:
    """Newest first. The text is a code or, if `by_identity`, part of a recruiter's id or of a label."""
    query = _listeners(transaction.now).order_by(listeners.c.id.desc())
    if search.text:
        code = _CODE.fullmatch(search.text)
        identities = (listeners.c.recruiter_id, listeners.c.session_id, invitations.c.label)
        query = query.where(
            or_(
                listeners.c.id == int(code[1]) if code else false(),
                *(column.icontains(search.text, autoescape=True) for column in identities if by_identity),
            )
        )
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
