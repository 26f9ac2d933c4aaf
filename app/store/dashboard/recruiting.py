"""Opening and closing the study, and its single-use invitations."""

import secrets
from collections.abc import Sequence
from typing import Any, Literal

from sqlalchemy import Row, Select, delete, insert, select, update

from ....stimuli.errors import InputError
from ..tables import invitations, listeners, studies
from ..transaction import Transaction
from .auditing import record
from .paging import Page, page_of_query
from .roster import status

State = Literal["open", "paused", "closed"]
_APART_SECONDS = 0.001
"""Between the times of invitations that are made together, which keeps them in the order given."""


def study_state(transaction: Transaction) -> State:
    state: State = transaction.execute(select(studies.c.state)).scalar_one()
    return state


def set_state(transaction: Transaction, state: State, account: str) -> None:
    if transaction.execute(update(studies).where(studies.c.state != state).values(state=state)).rowcount:
        record(transaction, account, {"open": "open", "paused": "pause", "closed": "close"}[state])


def invite(
    transaction: Transaction, labels: Sequence[str], account: str, tokens: Sequence[str] | None = None
) -> None:
    """One invitation for each label. Labels name people, so the audit log gets only their number.

    A form that is sent twice gives the same `tokens`, and makes nothing the second time.
    """
    tokens = tokens or [secrets.token_hex(12) for _ in labels]
    if transaction.execute(select(invitations).where(invitations.c.token == tokens[0])).first():
        return
    first_at = transaction.now - (len(labels) - 1) * _APART_SECONDS
    rows = [
        {"token": token, "label": label, "created_at": first_at + place * _APART_SECONDS}
        for place, (token, label) in enumerate(zip(tokens, labels, strict=True))
    ]
    transaction.execute(insert(invitations), rows)
    record(transaction, account, "invite", reason=f"{len(rows)} made")


def revoke(transaction: Transaction, token: str, account: str) -> None:
    if transaction.execute(select(listeners.c.id).where(listeners.c.invitation == token)).first():
        raise InputError("This invitation has been used. Exclude or erase its listener instead.")
    if transaction.execute(delete(invitations).where(invitations.c.token == token)).rowcount:
        record(transaction, account, "revoke_invitation")


def _invitations(now: float) -> Select[Any]:
    used_by = (listeners.c.id.label("listener_id"), status(now).label("status"))
    return select(invitations, *used_by).outerjoin_from(invitations, listeners)


def invitation_page(transaction: Transaction, page: int) -> Page[Row[Any]]:
    """Newest first."""
    ordered = _invitations(transaction.now).order_by(invitations.c.created_at.desc(), invitations.c.token)
    return page_of_query(transaction, ordered, page)


def all_invitations(transaction: Transaction) -> Sequence[Row[Any]]:
    return transaction.execute(_invitations(transaction.now).order_by(invitations.c.created_at)).all()
