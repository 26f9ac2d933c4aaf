"""Which other attempts are, or may be, the same person's.

A recruiter's id names a person, and the first of their attempts to give an answer is the one that counts.
A browser or an address only hints at one. Whatever is found is stored, and outlasts the other's erasure.
"""

from collections.abc import Sequence

from sqlalchemy import ColumnElement, bindparam, or_, select

from ...study.runs.run import Run
from ..store import Store
from ..tables import Listener, listeners, names_in, steps
from ..transaction import Transaction

_RECENT_AT_BROWSER = 200
"""A newcomer is compared with this many of a browser's attempts, the newest, so that joining stays quick."""
_UNDER_ID = (
    select(listeners)
    .where(or_(listeners.c.recruiter_id == bindparam("given"), listeners.c.id_hash == bindparam("hashed")))
    .order_by(listeners.c.id)
)


def id_hash(store: Store, recruiter_id: str | None) -> str | None:
    return store.sign("recruiter id", recruiter_id) if recruiter_id else None


def attempts_under_id(
    transaction: Transaction, recruiter_id: str | None, hashed: str | None
) -> Sequence[Listener]:
    """Oldest first. An erased attempt is known by its hash alone."""
    if recruiter_id is None:
        return []
    return transaction.rows(Listener, _UNDER_ID, {"given": recruiter_id, "hashed": hashed})


def others_under_id(transaction: Transaction, listener: Listener) -> list[Listener]:
    attempts = attempts_under_id(transaction, listener.recruiter_id, listener.id_hash)
    return [other for other in attempts if other.id != listener.id]


def lacks_headphones(listener: Listener) -> bool:
    """They were turned away for that, and are welcome back with a pair."""
    return listener.screened_out and "no_headphones" in names_in(listener.reasons)


def took_part(listener: Listener) -> bool:
    return listener.position > 0 and not lacks_headphones(listener)


def counting_attempt(attempts: Sequence[Listener]) -> Listener | None:
    """Among those under one id."""
    return next((each for each in attempts if took_part(each) and "id" not in each.duplicates), None)


def failed_screening(transaction: Transaction, listener: Listener) -> bool:
    """They were screened out, or left the headphone test once it had gone badly or on their last try."""
    if listener.screened_out:
        return not lacks_headphones(listener)
    if listener.trials:
        return False
    here = (steps.c.listener_id == listener.id, steps.c.position == listener.position)
    if (step := transaction.execute(select(steps.c.kind, steps.c.attempt).where(*here)).first()) is None:
        return False
    tries = transaction.design(listener.design_version).settings.screening.attempts
    return bool(step.attempt > 1 or (step.kind == "headphone_test" and tries == 1))


def _earliest(transaction: Transaction, same: ColumnElement[bool]) -> int | None:
    query = select(listeners.c.id).where(same).order_by(listeners.c.joined_at).limit(1)
    return transaction.execute(query).scalar()


def _recent(transaction: Transaction, *conditions: ColumnElement[bool]) -> list[Listener]:
    """Of those that have an answer. Oldest first."""
    newest = select(listeners).where(*conditions, listeners.c.position > 0).order_by(listeners.c.id.desc())
    return list(reversed(transaction.rows(Listener, newest.limit(_RECENT_AT_BROWSER))))


def at_this_address(transaction: Transaction, address: str | None, signature: str | None) -> dict[str, int]:
    found = {}
    if address and (other := _earliest(transaction, listeners.c.address == address)):
        found["address"] = other
    if signature and (other := _earliest(transaction, listeners.c.signature == signature)):
        found["device"] = other
    return found


def at_this_browser(transaction: Transaction, browser: str, *, has_id: bool) -> dict[str, int]:
    same = listeners.c.browser == browser
    if has_id:  # Only an erased attempt that left no hash could be theirs and not show it.
        same &= listeners.c.erased & listeners.c.id_hash.is_(None)
    if (first := _earliest(transaction, same)) is None:
        return {}
    for other in _recent(transaction, same, listeners.c.screened_out | (listeners.c.trials == 0)):
        if failed_screening(transaction, other):
            return {"browser": first, "screened_out": other.id}
    return {"browser": first}


def shown_by_answers(
    transaction: Transaction, listener: Listener, run: Run, same_id: Sequence[Listener]
) -> dict[str, int]:
    """The listener's `duplicates`, with those that could not be told when they joined."""
    found = dict(listener.duplicates)
    if listener.position > 0 and "id" not in found and (first := counting_attempt(same_id)):
        found["id"] = first.id
    if "browser" in found and "demographics" not in found and (demographics := run.demographics):
        for other in _recent(
            transaction, listeners.c.browser == listener.browser, listeners.c.id < listener.id
        ):
            if other.demographics == demographics and took_part(other):
                return {**found, "demographics": other.id}
    return found
