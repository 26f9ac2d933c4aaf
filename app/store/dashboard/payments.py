"""Whom to pay. Whoever did the work is paid once, whether or not the analysis keeps their answers."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Literal, NamedTuple

from sqlalchemy import func, select

from ..tables import answers, invitations, listener_code, listeners, names_in, steps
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


class _Work(NamedTuple):
    """What one attempt came to."""

    id: int
    recruiter_id: str | None
    id_hash: str | None
    session_id: str | None
    finished_at: float | None
    erased: bool
    decision: bool | None
    included: bool
    reasons: str
    fast_run: bool
    sent_away: bool | None
    label: str | None
    trials_answered: int


_LAST_STEP = (steps.c.listener_id == listeners.c.id) & (steps.c.position == listeners.c.position - 1)
_WORK = (
    select(
        *listeners.c["id", "recruiter_id", "id_hash", "session_id", "finished_at", "erased", "decision"],
        *listeners.c["included", "reasons", "fast_run"],
        (listeners.c.screened_out | (listeners.c.sent_away_at == listeners.c.position)).label("sent_away"),
        invitations.c.label,
        func.coalesce(steps.c.number, 0).label("trials_answered"),
    )
    .outerjoin_from(listeners, invitations)
    .outerjoin(steps, _LAST_STEP)
    .where(REAL)
    .order_by(listeners.c.id)
)


def _rejectable_inattention(transaction: Transaction) -> dict[int, int]:
    """The failed checks of those who failed both the study's attention rule and Prolific's."""
    tolerated = 0 if transaction.latest_design().expected_minutes < _SHORT_STUDY_MINUTES else 1
    failed = select(listeners.c.id).where(failed_rule("attention"))
    same_step = (steps.c.listener_id == answers.c.listener_id) & (steps.c.position == answers.c.position)
    wrong = (
        select(steps.c.listener_id, func.count())
        .join_from(steps, answers, same_step)
        .where(
            steps.c.listener_id.in_(failed), steps.c.kind == "attention", answers.c.rating != steps.c.expected
        )
        .group_by(steps.c.listener_id)
        .having(func.count() > tolerated)
    )
    return dict(transaction.execute(wrong).all())


def _by_person(attempts: Sequence[_Work]) -> list[list[_Work]]:
    """Attempts under one id are one person's, erased ones included. Any other attempt is a person."""
    ids = {work.id_hash: work.recruiter_id for work in attempts if work.id_hash and work.recruiter_id}
    people: defaultdict[str | int, list[_Work]] = defaultdict(list)
    for work in attempts:
        people[work.recruiter_id or ids.get(work.id_hash or "") or work.id].append(work)
    return list(people.values())


def _to_pay(attempts: Sequence[_Work]) -> _Work:
    """The first that was finished, or else one that was sent away, or else the newest.

    Among the finished, and likewise among the rest, one that was included by hand goes first.
    """
    if finished := [work for work in attempts if work.finished_at is not None]:
        return min(finished, key=lambda work: (not work.decision, work.finished_at))
    return max(attempts, key=lambda work: (bool(work.decision), bool(work.sent_away), work.id))


def _doubt(work: _Work, attempts: Sequence[_Work], failed_checks: int) -> str:
    """Why a finished attempt should not be approved unseen, if there is a reason."""
    reasons = names_in(work.reasons)
    if _to_pay(attempts).erased:
        return "finished before under the same id, in an attempt that was erased"
    if any(attempt.included for attempt in attempts):
        return ""
    if any(other.sent_away and not other.decision and other.finished_at is None for other in attempts):
        return "came back under the same id after being screened out"
    if "duplicate" in reasons and not work.recruiter_id:
        return "the same browser and demographics as an earlier listener"
    if work.fast_run:
        return "finished in less time than the recordings take to play"
    if failed_checks:
        return f"failed attention checks: {failed_checks}"
    return "passed over many trials" if "incomplete" in reasons else ""


def _advice(work: _Work, attempts: Sequence[_Work], failed_checks: int) -> tuple[Advice, str]:
    if work.finished_at is not None:
        if doubt := _doubt(work, attempts, failed_checks):
            return "review", doubt
        again = [listener_code(other.id) for other in attempts if other.finished_at and other != work]
        return "approve", f"also finished as {', '.join(again)}" if again else ""
    if work.decision:
        return "approve", "included by hand, and has not finished"
    if work.sent_away and work.trials_answered:
        return "review", "sent away during the trials"
    return "screened_out" if work.sent_away else "unfinished", ""


def payments(transaction: Transaction) -> list[Payment]:
    """One for each person, by their first arrival. Whoever is wholly erased has left no id to pay."""
    inattention = _rejectable_inattention(transaction)
    listed = []
    for attempts in _by_person(transaction.rows(_Work, _WORK)):
        if remaining := [work for work in attempts if not work.erased]:
            work = _to_pay(remaining)
            advice, note = _advice(work, attempts, inattention.get(work.id, 0))
            listed.append(Payment(work.id, work.recruiter_id, work.session_id, work.label, advice, note))
    return listed
