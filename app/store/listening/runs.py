"""Storing a listener's planned steps, and reading them back with their answers."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from sqlalchemy import bindparam, insert, select

from ...study.questions.base import Reply
from ...study.run import Run, Taken
from ...study.steps import Step
from ..tables import answers, steps
from ..transaction import AnyRow, Transaction

STEP_COLUMNS = tuple(
    steps.c[name]
    for name in ("kind", "part", "stimulus", "recording_a", "recording_b", "expected", "attempt", "seed")
)
_STEPS = (
    select(*STEP_COLUMNS, steps.c.answered_at, steps.c.skipped, steps.c.listened_ms, steps.c.elapsed_ms)
    .where(steps.c.listener_id == bindparam("listener"))
    .order_by(steps.c.position)
)
_ANSWERS = (
    select(answers.c.position, answers.c.question, answers.c.rating, answers.c.response)
    .where(answers.c.listener_id == bindparam("listener"))
    .order_by(answers.c.position, answers.c.question, answers.c.slot)
)
_INSERT = insert(steps)


def step_of(row: Sequence[Any]) -> Step:
    """From a row that starts with `STEP_COLUMNS`."""
    kind, part, stimulus, a, b, expected, attempt, seed = row[: len(STEP_COLUMNS)]
    return Step(kind, part, stimulus, (a, b) if b else (a,) if a else (), expected, attempt, seed)


def add_steps(transaction: Transaction, listener_id: int, start: int, planned: Sequence[Step]) -> int:
    """Append steps from position `start`. Returns how many of them count towards progress."""
    rows, number = [], 0
    for position, step in enumerate(planned, start):
        number += step.kind in ("test", "anchor", "attention")
        values = step._asdict()
        del values["recordings"]
        a, b, *_ = (*step.recordings, None, None)
        where = {"listener_id": listener_id, "position": position, "number": number}
        rows.append({**values, **where, "recording_a": a, "recording_b": b})
    transaction.execute(_INSERT, rows)
    return number


def load_run(transaction: Transaction, listener: AnyRow) -> Run:
    replies: defaultdict[int, dict[str, list[Reply]]] = defaultdict(dict)
    for position, question, rating, response in transaction.execute(
        _ANSWERS, {"listener": listener.id}
    ).all():
        replies[position].setdefault(question, []).append(Reply(rating, response))
    taken = []
    for position, row in enumerate(transaction.execute(_STEPS, {"listener": listener.id}).all()):
        answered_at, skipped, listened_ms, elapsed_ms = row[len(STEP_COLUMNS) :]
        done = answered_at is not None
        taken.append(Taken(step_of(row), done, skipped, listened_ms or 0, elapsed_ms or 0, replies[position]))
    return Run(transaction.design(listener.design_version), taken)
