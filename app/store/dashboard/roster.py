"""Finding listeners, and reading one listener's whole record. Previews are not among them."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from sqlalchemy import ColumnElement, Row, Select, case, false, or_, select

from ..listening.runs import STEP_COLUMNS
from ..listening.tallies import ACTIVE_SECONDS
from ..tables import answers, invitations, listeners, steps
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
) -> Page[Row[Any]]:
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
    return page_of_query(transaction, query, page)


def find_listener(transaction: Transaction, listener_id: int) -> Row[Any] | None:
    return transaction.execute(_listeners(transaction.now).where(listeners.c.id == listener_id)).first()


def answered_steps(transaction: Transaction, listener_id: int) -> list[tuple[Row[Any], list[Row[Any]]]]:
    """Each step that the listener has passed, with its answers."""
    given = defaultdict(list)
    own_answers = select(answers).where(answers.c.listener_id == listener_id)
    for answer in transaction.execute(own_answers.order_by(answers.c.question, answers.c.slot)):
        given[answer.position].append(answer)
    how = (column for column in steps.c if column not in set(STEP_COLUMNS))
    done = select(*STEP_COLUMNS, *how).where(
        steps.c.listener_id == listener_id, steps.c.answered_at.is_not(None)
    )
    return [(step, given[step.position]) for step in transaction.execute(done.order_by(steps.c.position))]


def other_attempts(transaction: Transaction, listener: Row[Any]) -> Sequence[Row[Any]]:
    """Earlier or later: under the same recruiter id or, on an open link, from the same browser."""
    if listener.recruiter_id:
        same = listeners.c.recruiter_id == listener.recruiter_id
    elif listener.invitation or transaction.latest_design().settings.recruitment.mode == "lab":
        return []
    else:
        same = listeners.c.browser == listener.browser
    others = _listeners(transaction.now).where(same, listeners.c.id != listener.id, ~listeners.c.erased)
    return transaction.execute(others.order_by(listeners.c.id).limit(20)).all()
