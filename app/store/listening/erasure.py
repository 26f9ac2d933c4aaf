"""Erasing a listener, at their own request or by the experimenter's hand."""

from sqlalchemy import delete, update

from ..copies import erase_everywhere
from ..dashboard.auditing import record
from ..store import Store
from ..tables import Listener, answers, audit, invitations, listeners, steps
from ..transaction import Transaction
from .duplicates import failed_screening, id_hash, others_under_id, took_part
from .mid_anchors import count_anchors
from .runs import load_run
from .tallies import recount
from .verdicts import listener_row, review

_NOTHING_PERSONAL: dict[str, object] = {
    **dict.fromkeys(("recruiter_id", "session_id", "address", "signature", "device")),
    **dict.fromkeys(("decision", "headphone_test_passed", "high_anchors")),
    **{name: {} for name in ("demographics", "headphone_scores")},
    "earlier_sessions": [],
    "erased": True,
    "included": False,
    "reasons": "withdrawn",
    "flags": "",
    "forgiven": "",
    "faults": 0,
    "fast_run": False,
}


def _marker(store: Store, transaction: Transaction, listener: Listener) -> dict[str, object]:
    """What a later attempt by the same person must still be judged by, so that erasure buys no second try."""
    failed = failed_screening(transaction, listener)
    return {
        **_NOTHING_PERSONAL,
        "id_hash": id_hash(store, listener.recruiter_id) if took_part(listener) else None,
        "duplicates": {"id": listener.duplicates["id"]} if "id" in listener.duplicates else {},
        "screened_out": failed,
        "sent_away_at": listener.sent_away_at if failed else None,
    }


def _wipe(store: Store, transaction: Transaction, listener: Listener) -> None:
    run, marker = load_run(transaction, listener), _marker(store, transaction, listener)
    affected = [other.id for other in others_under_id(transaction, listener)]
    if listener.recruiter_id:  # Attempts stored by 0.1.0 have no hash by which to find this one.
        same_id = update(listeners).where(listeners.c.recruiter_id == listener.recruiter_id)
        transaction.execute(same_id.values(id_hash=id_hash(store, listener.recruiter_id)))
    recount(transaction, listener, run, None)
    if listener.high_anchors is not None:
        affected += count_anchors(transaction, run.mid_anchors, sign=-1)
    for table in (answers, steps):
        transaction.execute(delete(table).where(table.c.listener_id == listener.id))
    transaction.execute(update(audit).where(audit.c.listener_id == listener.id).values(reason=""))
    transaction.execute(
        update(invitations).where(invitations.c.token == listener.invitation).values(label="")
    )
    transaction.execute(update(listeners).where(listeners.c.id == listener.id), marker)
    for other in affected:
        review(transaction, other)


def erase(store: Store, listener_id: int, account: str) -> list[str]:
    """Only a marker stays, which the funnel counts and which keeps an invitation or an id spent.

    Returns each place that may still hold the listener.
    """

    def wipe(transaction: Transaction) -> None:
        listener = listener_row(transaction, listener_id)
        if listener.erased:
            return
        _wipe(store, transaction, listener)
        if not listener.preview:
            record(transaction, account, "erase", listener_id)

    return erase_everywhere(store, listener_id, wipe)
