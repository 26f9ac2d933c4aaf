"""How recruitment is going. All of it comes from the listeners' cached standing, never from the answers."""

import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import BigInteger, Row, String, cast, func, select

from ..listening.tallies import ACTIVE_SECONDS
from ..tables import audit, designs, listeners, names_in, steps
from ..transaction import Transaction
from .paging import Page, page_of_query
from .roster import READMITTED, REAL, UNFINISHED, answering, status

NOW_SECONDS = 5 * 60
"""A listener who answered this recently is listening now."""
FAULTY_LISTENERS = 200
"""Faults are itemised for this many listeners, the newest that had any."""
PERIODS = {
    60: "a minute",
    600: "ten minutes",
    3600: "an hour",
    6 * 3600: "six hours",
    24 * 3600: "a day",
    7 * 24 * 3600: "a week",
}
_MOST_PERIODS = 60
_CURRENT_STEP = (steps.c.listener_id == listeners.c.id) & (steps.c.position == listeners.c.position)


@dataclass(frozen=True)
class Funnel:
    statuses: Counter[str]
    first_reasons: Counter[str]
    """Of those who are excluded or erased."""
    reasons: Counter[str]
    flags: Counter[str]
    """Of those who are retained."""


def funnel(transaction: Transaction) -> Funnel:
    each = select(status(transaction.now), listeners.c.reasons, listeners.c.flags).where(REAL).subquery()
    counts = Funnel(Counter(), Counter(), Counter(), Counter())
    for standing, reasons, flags, count in transaction.execute(select(each, func.count()).group_by(*each.c)):
        counts.statuses[standing] += count
        if standing == "retained":
            counts.flags.update(dict.fromkeys(names_in(flags), count))
        elif standing in ("excluded", "erased"):
            counts.first_reasons[names_in(reasons)[0]] += count
            counts.reasons.update(dict.fromkeys(names_in(reasons), count))
    return counts


def still_answering(transaction: Transaction) -> int:
    """Those whom closing the study would cut off: the underway, and anyone retained by hand in mid-run."""
    count: int = transaction.execute(
        select(func.count()).where(REAL, answering(transaction.now))
    ).scalar_one()
    return count


@dataclass(frozen=True)
class Period:
    start: int
    seconds: int
    arrived: int
    retained: int


def arrivals(transaction: Transaction) -> list[Period]:
    """In equal periods, from the first arrival to the last."""
    joined = cast(listeners.c.joined_at, BigInteger)
    first, last = transaction.execute(select(func.min(joined), func.max(joined)).where(REAL)).one()
    if first is None:
        return []
    seconds = next((length for length in PERIODS if last - first < length * _MOST_PERIODS), max(PERIODS))
    each = select(joined // seconds, listeners.c.included).where(REAL).subquery()
    counts: defaultdict[int, Counter[bool]] = defaultdict(Counter)
    for period, included, count in transaction.execute(select(each, func.count()).group_by(*each.c)):
        counts[period][included] = count
    return [
        Period(period * seconds, seconds, counts[period].total(), counts[period][True])
        for period in range(first // seconds, last // seconds + 1)
    ]


def listening_now(transaction: Transaction) -> Page[Row[Any]]:
    recent = (
        select(listeners.c.id, listeners.c.device, listeners.c.trials, steps.c.kind, steps.c.number)
        .join_from(listeners, steps, _CURRENT_STEP)
        .where(REAL, UNFINISHED, listeners.c.seen_at >= transaction.now - NOW_SECONDS)
    )
    return page_of_query(transaction, recent.order_by(listeners.c.id.desc()), 1)


def drop_outs(transaction: Transaction) -> Sequence[Row[Any]]:
    """How many `listeners` went quiet at each `kind` of step, by its `number` among their `trials`."""
    place = (steps.c.kind, steps.c.number, listeners.c.trials)
    return transaction.execute(
        select(*place, func.count().label("listeners"))
        .join_from(listeners, steps, _CURRENT_STEP)
        .where(REAL, UNFINISHED, listeners.c.seen_at < transaction.now - ACTIVE_SECONDS)
        .where(READMITTED.is_not(True))
        .group_by(*place)
    ).all()


def devices(transaction: Transaction) -> Sequence[Row[Any]]:
    return transaction.execute(
        select(
            listeners.c.device,
            func.count().label("listeners"),
            func.count(listeners.c.headphone_test_passed).label("tested"),
            func.count().filter(listeners.c.headphone_test_passed).label("passed"),
            func.count().filter(listeners.c.faults > 0).label("faulty"),
        )
        .where(REAL, listeners.c.device.is_not(None))
        .group_by(listeners.c.device)
        .order_by(listeners.c.device)
    ).all()


def faults(transaction: Transaction) -> Counter[tuple[str, str]]:
    """By what was playing (a stimulus, or else the kind of step) and the kind of fault."""
    faulty = select(listeners.c.id).where(REAL, listeners.c.faults > 0).order_by(listeners.c.id.desc())
    rows = transaction.execute(
        select(func.coalesce(steps.c.stimulus, steps.c.kind), steps.c.faults).where(
            steps.c.listener_id.in_(faulty.limit(FAULTY_LISTENERS)), steps.c.faults.is_not(None)
        )
    )
    return Counter((sound, fault) for sound, kinds in rows for fault in dict.fromkeys(kinds.split(";")))


def demographics(transaction: Transaction) -> dict[str, Counter[str]]:
    """The retained listeners' answers, by question."""
    given = cast(listeners.c.demographics, String)
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for answers, count in transaction.execute(
        select(given, func.count()).where(listeners.c.included).group_by(given)
    ):
        for question, answer in json.loads(answers).items():
            counts[question][answer] += count
    return counts


def last_change(transaction: Transaction) -> float:
    """When an export's content last changed: by an answer, a decision by hand or an edit of the study."""
    latest = (
        select(func.max(listeners.c.seen_at)).where(REAL),
        select(func.max(audit.c.at)),
        select(func.max(designs.c.created_at)),
    )
    return max(transaction.execute(query).scalar() or 0.0 for query in latest)
