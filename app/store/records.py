"""Everything that an export needs, from one snapshot of the database."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sqlalchemy import Select, select

from ..study.design import Design
from .dashboard.roster import REAL, status
from .store import Store
from .tables import answers, audit, designs, listeners, steps
from .transaction import Transaction


@dataclass(frozen=True)
class Records:
    """Previews are not among the listeners."""

    designs: dict[int, Design]
    listeners: pd.DataFrame
    steps: pd.DataFrame
    """Those answered, in each listener's order."""
    answers: pd.DataFrame
    audit: pd.DataFrame


def _frame(transaction: Transaction, query: Select[*tuple[Any, ...]]) -> pd.DataFrame:
    """In batches and straight from the driver: a million `Row`s would cost seconds and a gigabyte."""
    result = transaction.execute(query)
    batches = [np.empty((0, len(result.keys())), object)]
    while rows := result.cursor.fetchmany(500):
        batches.append(np.array(rows, object))
    return pd.DataFrame(np.concatenate(batches), columns=list(result.keys())).infer_objects()


def read_records(store: Store) -> Records:
    with store.read() as transaction:
        versions = transaction.execute(select(designs.c.version).order_by(designs.c.version)).scalars().all()
        everyone = select(listeners, status(transaction.now).label("status")).where(REAL)
        people = transaction.execute(everyone.order_by(listeners.c.id))
        done = select(steps).where(steps.c.answered_at.is_not(None))
        return Records(
            listeners=pd.DataFrame(people.all(), columns=list(people.keys())),
            designs={version: transaction.design(version) for version in versions},
            steps=_frame(transaction, done.order_by(steps.c.listener_id, steps.c.position)),
            answers=_frame(transaction, select(answers).order_by(*answers.primary_key)),
            audit=_frame(transaction, select(audit).order_by(audit.c.id)),
        )
