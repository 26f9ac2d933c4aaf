"""Where a listener is: the steps that come next, or how their run ended."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import bindparam, literal_column, select

from ...study.design import Design
from ...study.runs.steps import Step
from ...study.wording import Language
from ..tables import listeners, steps, studies
from ..transaction import Transaction
from .endings import Ended, ending_of
from .runs import STEP_COLUMNS, step_of


class Ahead(NamedTuple):
    """An unanswered step, with what saving its answer needs to know of the listener and the study."""

    step: Step
    number: int
    position: int
    """Of the listener's first unanswered step."""
    design_version: int
    language: Language
    trials: int
    counted: str | None
    screened_out: bool
    sent_away_at: int | None
    preview: bool
    decision: bool | None
    state: str


_AHEAD = (
    select(
        *STEP_COLUMNS,
        steps.c.number,
        *listeners.c["position", "design_version", "language", "trials", "counted"],
        *listeners.c["screened_out", "sent_away_at", "preview", "decision"],
        select(studies.c.state).scalar_subquery().label("state"),
    )
    .join_from(listeners, steps)
    .where(
        listeners.c.id == bindparam("listener"),
        steps.c.position.between(listeners.c.position, listeners.c.position + literal_column("2")),
    )
    .order_by(steps.c.position)
)
_SHOWN = (
    select(*STEP_COLUMNS, listeners.c.design_version)
    .join_from(listeners, steps)
    .where(
        listeners.c.id == bindparam("listener"),
        steps.c.position == bindparam("at"),
        steps.c.position <= listeners.c.position + 1,
    )
)
GATES = ("eligibility", "about", "headphones")
"""Their answers can end the run, so the page waits for the reply instead of going on."""


@dataclass(frozen=True)
class Underway:
    """The step to answer now and, where it is already certain, the one after."""

    design: Design
    version: int
    language: Language
    position: int
    steps: list[tuple[Step, int]]
    """Each with its number among the trials."""
    trials: int


def steps_ahead(transaction: Transaction, listener_id: int) -> Sequence[Ahead]:
    """The first three unanswered steps, each with the listener's standing."""
    rows = transaction.directly(_AHEAD, {"listener": listener_id})
    return [Ahead(step_of(row), *row[len(STEP_COLUMNS) :]) for row in rows]


def place_from(
    transaction: Transaction, listener_id: int, ahead: Sequence[Ahead], moved: int
) -> Underway | Ended:
    """`moved` steps have been answered since `ahead` was read, and left out of it."""
    if not ahead or ahead[0].screened_out or (ahead[0].state == "closed" and not ahead[0].preview):
        return ending_of(transaction, listener_id)
    listener = ahead[0]
    certain = ahead[:1] if listener.step.kind in GATES else ahead[:2]
    shown = [(each.step, each.number) for each in certain]
    version = listener.design_version
    design = transaction.design(version)
    return Underway(design, version, listener.language, listener.position + moved, shown, listener.trials)


def place_of(transaction: Transaction, listener_id: int) -> Underway | Ended:
    return place_from(transaction, listener_id, steps_ahead(transaction, listener_id), 0)


def step_at(transaction: Transaction, listener_id: int, position: int) -> tuple[Design, Step] | None:
    """A step that the listener has been shown, or is about to be."""
    row = transaction.execute(_SHOWN, {"listener": listener_id, "at": position}).first()
    return None if row is None else (transaction.design(row.design_version), step_of(row))
