"""How all who finished scored MUSHRA's mid anchors, which decides the items that count against anyone."""

from sqlalchemy import select, text

from ....analysis.listeners.mushra import THRESHOLD, Scores, is_exempt
from ..tables import anchor_counts, listeners
from ..transaction import Transaction

_ADD = text(
    "INSERT INTO anchor_count (item, listeners, too_high) VALUES (:item, :listeners, :too_high) "
    "ON CONFLICT (item) DO UPDATE SET listeners = anchor_count.listeners + excluded.listeners, "
    "too_high = anchor_count.too_high + excluded.too_high"
)


def exempt_items(transaction: Transaction) -> set[str]:
    counts = transaction.execute(select(anchor_counts))
    return {row.item for row in counts if is_exempt(row.too_high, row.listeners)}


def count_anchors(transaction: Transaction, anchors: Scores, sign: int) -> list[int]:
    """Add one listener's scores, or with a `sign` of -1 take them back.

    Returns the listeners whose verdict may have changed, because an item's exemption did.
    """
    before = exempt_items(transaction)
    rows = [
        {"item": item, "listeners": sign, "too_high": sign if score > THRESHOLD else 0}
        for item, score in anchors.items()
    ]
    transaction.execute(_ADD, rows)
    if exempt_items(transaction) == before:
        return []
    return list(transaction.execute(select(listeners.c.id).where(listeners.c.high_anchors > 0)).scalars())
