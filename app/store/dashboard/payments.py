"""Whom to pay. Whoever did the work is paid, whether or not the analysis keeps their answers."""

from typing import Literal, NamedTuple

from sqlalchemy import func, select

from ..tables import answers, invitations, listeners, steps
from ..transaction import Transaction
from .roster import REAL, failed_rule

Advice = Literal["approve", "review", "screened_out", "unfinished"]
_SHORT_STUDY_MINUTES = 5
"""Prolific allows a rejection after two failed attention checks, or one in a study shorter than this."""


class Payment(NamedTuple):
    listener_id: int
    recruiter_id: str | None
    session_id: str | None
    label: str | None
    advice: Advice
    note: str


def _attention_failures(transaction: Transaction) -> dict[int, int]:
    """Of the listeners who failed the study's own attention rule."""
    failed = select(listeners.c.id).where(failed_rule("attention"))
    same_step = (steps.c.listener_id == answers.c.listener_id) & (steps.c.position == answers.c.position)
    wrong = (
        select(steps.c.listener_id, func.count())
        .join_from(steps, answers, same_step)
        .where(
            steps.c.listener_id.in_(failed), steps.c.kind == "attention", answers.c.rating != steps.c.expected
        )
        .group_by(steps.c.listener_id)
    )
    return dict(transaction.execute(wrong).all())


def payments(transaction: Transaction) -> list[Payment]:
    """One for each attempt, oldest first. An erased listener has left no id to pay."""
    failures = _attention_failures(transaction)
    tolerated = 0 if transaction.latest_design().expected_minutes < _SHORT_STUDY_MINUTES else 1
    attempts = (
        select(
            *(listeners.c.id, listeners.c.recruiter_id, listeners.c.session_id, invitations.c.label),
            *(listeners.c.finished_at, listeners.c.screened_out, listeners.c.included, listeners.c.reasons),
        )
        .outerjoin_from(listeners, invitations)
        .where(REAL, ~listeners.c.erased)
        .order_by(listeners.c.id)
    )
    owed: set[str] = set()
    listed = []
    for row in transaction.execute(attempts).all():
        listener_id, recruiter_id, session_id, label, finished_at, screened_out, included, reasons = row
        advice: Advice = "approve"
        note = ""
        if finished_at is None and not included:
            advice = "screened_out" if screened_out else "unfinished"
        elif recruiter_id in owed:
            advice, note = "review", "finished before under the same id"
        elif "duplicate" in reasons and not recruiter_id:
            advice, note = "review", "the same browser and demographics as an earlier listener"
        elif not included and failures.get(listener_id, 0) > tolerated:
            advice, note = "review", f"failed attention checks: {failures[listener_id]}"
        elif "incomplete" in reasons:
            advice, note = "review", "passed over many trials"
        if recruiter_id and advice in ("approve", "review"):
            owed.add(recruiter_id)
        listed.append(Payment(listener_id, recruiter_id, session_id, label, advice, note))
    return listed
