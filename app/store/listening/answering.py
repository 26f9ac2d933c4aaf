"""Saving an answer. Every answer takes this path."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from sqlalchemy import bindparam, delete, insert, update

from ....stimuli.errors import InputError
from ...study.design import Design
from ...study.runs.run import too_fast
from ...study.runs.steps import HEARD, Step, read_form
from ..tables import WHOLE_STEP, answers, listeners, steps
from ..transaction import Transaction
from .endings import Ended, can_fetch_headphones
from .progress import GATES, Ahead, Underway, place_from, place_of, steps_ahead
from .runs import load_run, reply_columns
from .tallies import recount
from .verdicts import listener_row, review

_SAVE_ANSWERS = insert(answers)
_CHANGE_STEP = update(steps).where(
    steps.c.listener_id == bindparam("listener"), steps.c.position == bindparam("at")
)
_HOW = ("answered_at", "elapsed_ms", "listened_ms", "plays", "faults", "skipped")
_SAVE_STEP = _CHANGE_STEP.values({name: bindparam(name) for name in _HOW})
_ADVANCE = (
    update(listeners)
    .where(listeners.c.id == bindparam("listener"))
    .values(
        position=bindparam("next"), seen_at=bindparam("now"), faults=listeners.c.faults + bindparam("fault")
    )
)


@dataclass(frozen=True)
class Submission:
    values: Mapping[str, str] = field(default_factory=dict)
    plays: Sequence[int] = ()
    listened_ms: int = 0
    elapsed_ms: int = 0
    faults: Sequence[str] = ()
    skipped: bool = False


def submit(
    transaction: Transaction, listener_id: int, position: int, submission: Submission
) -> Underway | Ended:
    """Save the answers to one step. The first submission for a step counts; a repeat changes nothing."""
    ahead = steps_ahead(transaction, listener_id)
    if not ahead or _was_sent_away(ahead[0]) or position < ahead[0].position:
        return place_from(transaction, listener_id, ahead, 0)
    listener, step = ahead[0], ahead[0].step
    if position > listener.position:
        raise InputError(f"Step {listener.position} must be answered before step {position}.")
    design = transaction.design(listener.design_version)
    if submission.skipped and not (submission.faults and (step.kind in HEARD or step.seed is not None)):
        raise InputError("Only a step whose sound failed can be passed over.")
    try:
        replies = [] if submission.skipped else read_form(design, step, submission.values)
    except ValueError as error:
        raise InputError(f"Step {position}: {error}.") from error

    if listener.counted == "retained":  # Included by hand before the end: their counted ratings are changing.
        row = listener_row(transaction, listener_id)
        recount(transaction, row, load_run(transaction, row), None)
    if replies:
        where = {"listener_id": listener_id, "position": position}
        rows = [
            {
                **where,
                "question": f.question.name,
                "slot": WHOLE_STEP if f.slot is None else f.slot,
                **reply_columns(reply),
            }
            for f, reply in replies
        ]
        transaction.directly(_SAVE_ANSWERS, rows)
    how = {
        "answered_at": transaction.now,
        "elapsed_ms": submission.elapsed_ms,
        "listened_ms": submission.listened_ms,
        "plays": json.dumps(submission.plays),
        "faults": ";".join(submission.faults) or None,
        "skipped": submission.skipped,
    }
    transaction.directly(_SAVE_STEP, {"listener": listener_id, "at": position, **how})
    advance = {"next": position + 1, "now": transaction.now, "fault": int(bool(submission.faults))}
    transaction.directly(_ADVANCE, {"listener": listener_id, **advance})

    if len(ahead) > 1 and not _may_change_standing(design, step, submission, listener):
        return place_from(transaction, listener_id, ahead[1:], 1)
    review(transaction, listener_id, present=True)
    return place_of(transaction, listener_id)


def _was_sent_away(listener: Ahead) -> bool:
    """One whom a changed rule screens out has not been told yet, and the step that they hold is saved."""
    return listener.screened_out and listener.sent_away_at == listener.position


def _may_change_standing(design: Design, step: Step, submission: Submission, listener: Ahead) -> bool:
    """Most answers cannot, and skip the review, which reads the whole run."""
    if step.kind in (*GATES, "anchor", "attention", "gold"):
        return True
    if listener.position == 0 or listener.screened_out:  # A first answer shows which attempt counts.
        return True
    if listener.trials and (listener.counted != "active" or listener.decision):
        return True
    return too_fast(design, step, submission.listened_ms, submission.elapsed_ms)


def ask_again_about_headphones(transaction: Transaction, listener_id: int) -> Underway | Ended:
    """Someone whose run has just ended for lack of headphones may fetch a pair, and answer anew."""
    listener = listener_row(transaction, listener_id)
    if can_fetch_headphones(transaction, listener):
        position = listener.position - 1
        transaction.execute(
            delete(answers).where(answers.c.listener_id == listener_id, answers.c.position == position)
        )
        transaction.execute(_CHANGE_STEP, {"listener": listener_id, "at": position, "answered_at": None})
        back = {"position": position, "seen_at": transaction.now, "sent_away_at": None}
        transaction.execute(update(listeners).where(listeners.c.id == listener_id), back)
        review(transaction, listener_id, present=True)
    return place_of(transaction, listener_id)
