"""The audit log: who changed what by hand, and why."""

from typing import Any

from sqlalchemy import Row, insert, select

from ..tables import audit
from ..transaction import Transaction
from .paging import Page, page_of_query


def record(
    transaction: Transaction, account: str, action: str, listener_id: int | None = None, reason: str = ""
) -> None:
    row = {
        "at": transaction.now,
        "account": account,
        "action": action,
        "listener_id": listener_id,
        "reason": reason,
    }
    transaction.execute(insert(audit), row)


def audit_log(transaction: Transaction, page: int, listener_id: int | None = None) -> Page[Row[Any]]:
    entries = select(audit).order_by(audit.c.id.desc())
    if listener_id is not None:
        entries = entries.where(audit.c.listener_id == listener_id)
    return page_of_query(transaction, entries, page)
