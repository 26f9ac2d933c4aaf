"""Limits on wrong passwords. A guess is counted before it is checked, and taken back if it was right."""

from collections.abc import Mapping

from sqlalchemy import delete, insert, select, update

from ..transaction import Transaction
from .account_tables import guesses

WINDOW_SECONDS = 15 * 60

Limits = Mapping[str, int]
"""How many wrong guesses each source may make in one window."""


def exhausted(transaction: Transaction, limits: Limits) -> bool:
    counts = transaction.execute(
        select(guesses).where(guesses.c.source.in_(limits), guesses.c.expires_at > transaction.now)
    )
    return any(count.guesses >= limits[count.source] for count in counts.all())


def count_guess(transaction: Transaction, limits: Limits) -> bool:
    """False past a limit. A refused guess is not counted, so it cannot prolong the wait."""
    if exhausted(transaction, limits):
        return False
    transaction.execute(delete(guesses).where(guesses.c.expires_at <= transaction.now))
    for source in limits:
        one_more = update(guesses).where(guesses.c.source == source).values(guesses=guesses.c.guesses + 1)
        if not transaction.execute(one_more).rowcount:
            row = {"source": source, "guesses": 1, "expires_at": transaction.now + WINDOW_SECONDS}
            transaction.execute(insert(guesses), row)
    return True


def take_back_guess(transaction: Transaction, limits: Limits) -> None:
    transaction.execute(
        update(guesses).where(guesses.c.source.in_(limits)).values(guesses=guesses.c.guesses - 1)
    )
