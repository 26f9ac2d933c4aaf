"""Erasing a listener, at their own request or by the experimenter's hand."""

import shutil

from sqlalchemy import delete, update

from ..dashboard.auditing import record
from ..store import Store
from ..tables import answers, audit, invitations, listeners, steps
from ..transaction import Transaction
from .runs import load_run
from .tallies import recount
from .verdicts import listener_row

_NOTHING_PERSONAL: dict[str, object] = {
    **dict.fromkeys(("recruiter_id", "session_id", "address", "signature", "device")),
    **dict.fromkeys(("finished_at", "decision", "headphone_test_passed")),
    **{name: {} for name in ("duplicates", "demographics", "headphone_scores")},
    "erased": True,
    "included": False,
    "reasons": "withdrawn",
    "flags": "",
    "faults": 0,
}


def erase(store: Store, listener_id: int, account: str) -> None:
    """Only a marker stays, which the funnel counts and which keeps a used invitation spent."""

    def wipe(transaction: Transaction) -> None:
        listener = listener_row(transaction, listener_id)
        if listener.erased:
            return
        recount(transaction, listener, load_run(transaction, listener), None)
        for table in (answers, steps):
            transaction.execute(delete(table).where(table.c.listener_id == listener_id))
        transaction.execute(update(audit).where(audit.c.listener_id == listener_id).values(reason=""))
        transaction.execute(
            update(invitations).where(invitations.c.token == listener.invitation).values(label="")
        )
        transaction.execute(update(listeners).where(listeners.c.id == listener_id), _NOTHING_PERSONAL)
        if not listener.preview:
            record(transaction, account, "erase", listener_id)
        store.scrub(transaction)

    with store.read() as transaction:
        listener = listener_row(transaction, listener_id)
    if listener.erased or listener.preview:  # No report holds their answers.
        store.write(wipe)
        return
    _remove_reports(store)  # Also beforehand, so that a crash after the commit leaves none behind.
    store.write(wipe)
    _remove_reports(store)
    store.write(lambda transaction: None)  # Waits its turn behind the scrub.


def _remove_reports(store: Store) -> None:
    """A running job works in a folder in here, and can write nothing more once that is gone.

    Until then it may add a file just as its folder is being emptied, hence the further passes.
    """
    for _ in range(3):
        shutil.rmtree(store.folder.reports, ignore_errors=True)
