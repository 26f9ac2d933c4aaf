"""Storing a listener's planned steps, and reading them back with their answers."""

import json
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from sqlalchemy import bindparam, insert, select

from ...study.questions.base import Reply
from ...study.runs.run import Run, Taken
from ...study.runs.steps import COUNTED, Step
from ...study.slots import Slot
from ..tables import WHOLE_STEP, Listener, answers, steps
from ..transaction import Transaction

STEP_COLUMNS = tuple(steps.c[name] for name in Step._fields)
_OUTCOME = ("number", "answered_at", "skipped", "listened_ms", "elapsed_ms", "plays", "faults")
_STEPS = (
    select(*STEP_COLUMNS, *(steps.c[name] for name in _OUTCOME))
    .where(steps.c.listener_id == bindparam("listener"))
    .order_by(steps.c.position)
)
_ANSWERS = (
    select(*answers.c["position", "question", "slot", "rating", "response", "number", "responses"])
    .where(answers.c.listener_id == bindparam("listener"))
    .order_by(answers.c.position, answers.c.question, answers.c.slot)
)
_INSERT = insert(steps)


@lru_cache(maxsize=4096)
def slots_of(stored: str) -> tuple[Slot, ...]:
    return tuple(Slot(*slot) for slot in json.loads(stored))


@lru_cache(maxsize=4096)
def plays_of(stored: str) -> tuple[int, ...]:
    return tuple(json.loads(stored))


def step_of(row: Sequence[Any]) -> Step:
    """From a row that starts with `STEP_COLUMNS`."""
    kind, part, stimulus, slots, expected, attempt, seed, *_ = row
    return Step(kind, part, stimulus, slots_of(slots), expected, attempt, seed)


def reply_columns(reply: Reply) -> dict[str, object]:
    return {**vars(reply), "responses": json.dumps(reply.responses) if reply.responses else None}


def add_steps(transaction: Transaction, listener_id: int, start: int, planned: Sequence[Step]) -> int:
    """Append steps from position `start`. Returns how many of them count towards progress."""
    rows, number = [], 0
    for position, step in enumerate(planned, start):
        if step.kind in COUNTED:
            number += 1
        where = {"listener_id": listener_id, "position": position, "number": number}
        rows.append({**step._asdict(), **where, "slots": json.dumps(step.slots)})
    transaction.execute(_INSERT, rows)
    return number


def load_run(transaction: Transaction, listener: Listener) -> Run:
    own = {"listener": listener.id}
    replies: defaultdict[int, dict[str, dict[int | None, Reply]]] = defaultdict(dict)
    for position, question, slot, rating, response, number, responses in transaction.directly(_ANSWERS, own):
        reply = Reply(rating, response, number, tuple(json.loads(responses)) if responses else ())
        replies[position].setdefault(question, {})[None if slot == WHOLE_STEP else slot] = reply
    taken = []
    for position, row in enumerate(transaction.directly(_STEPS, own)):
        *_, number, answered_at, skipped, listened_ms, elapsed_ms, plays, faults = row
        taken.append(
            Taken(
                step_of(row),
                number=number,
                answered_at=answered_at,
                skipped=bool(skipped),
                listened_ms=listened_ms or 0,
                elapsed_ms=elapsed_ms or 0,
                plays=plays_of(plays),
                faults=faults.split(";") if faults else (),
                replies=replies[position],
            )
        )
    return Run(transaction.design(listener.design_version), taken)
