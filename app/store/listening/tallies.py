"""Running counts that spare allocation and the dashboard a pass over every answer."""

from collections import defaultdict

from sqlalchemy import bindparam, select, text, update

from ...study.allocation import Tally
from ...study.run import Run
from ..tables import listeners, tallies
from ..transaction import AnyRow, Transaction
from .runs import load_run

ACTIVE_SECONDS = 30 * 60
"""An unfinished listener holds their stimuli for this long after their last answer."""

_ADD_TALLY = text(
    "INSERT INTO tally (block, stimulus, held, retained, lead) "
    "VALUES (:block, :stimulus, :held, :retained, :lead) "
    "ON CONFLICT (block, stimulus) DO UPDATE SET held = tally.held + excluded.held, "
    "retained = tally.retained + excluded.retained, lead = tally.lead + excluded.lead"
)
_ADD_RATINGS = text(
    "INSERT INTO rating_count (stimulus, question, recording, rating, answers) "
    "SELECT step.stimulus, answer.question, "
    "CASE answer.slot WHEN 0 THEN step.recording_a WHEN 1 THEN step.recording_b ELSE '' END, "
    "answer.rating, :sign * count(*) "
    "FROM answer JOIN step USING (listener_id, position) "
    "WHERE answer.listener_id = :listener AND step.kind = 'test' AND answer.rating IS NOT NULL "
    "GROUP BY 1, 2, 3, 4 ON CONFLICT (stimulus, question, recording, rating) "
    "DO UPDATE SET answers = rating_count.answers + excluded.answers"
)
_LAPSED = select(listeners).where(listeners.c.counted == "active", listeners.c.seen_at < bindparam("before"))
_SET_COUNTED = update(listeners).where(listeners.c.id == bindparam("listener"))


def recount(transaction: Transaction, listener: AnyRow, run: Run, counted: str | None) -> None:
    """Move a listener's trials from how they are counted now to `counted`."""
    if counted == listener.counted:
        return
    sign = (counted == "retained") - (listener.counted == "retained")
    active = (counted == "active") - (listener.counted == "active")
    rows = []
    for taken in run.taken:
        if (step := taken.step).kind == "test" and step.stimulus:
            # An active listener holds every trial planned, and a retained one those that they answered.
            retained = sign * taken.answered
            held = active + retained
            in_order = run.design.by_id[step.part][step.stimulus].recordings == step.recordings
            where = {"block": step.part, "stimulus": step.stimulus}
            rows.append({**where, "held": held, "retained": retained, "lead": held if in_order else -held})
    if rows:
        transaction.execute(_ADD_TALLY, rows)
    if sign:
        transaction.execute(_ADD_RATINGS, {"listener": listener.id, "sign": sign})
    transaction.execute(_SET_COUNTED, {"listener": listener.id, "counted": counted})


def current_tallies(transaction: Transaction) -> dict[str, dict[str, Tally]]:
    """Each block's counts, after taking back the stimuli of listeners who have gone quiet."""
    for listener in transaction.execute(_LAPSED, {"before": transaction.now - ACTIVE_SECONDS}).all():
        recount(transaction, listener, load_run(transaction, listener), None)
    counts: defaultdict[str, dict[str, Tally]] = defaultdict(dict)
    for block, stimulus, held, retained, lead in transaction.execute(select(tallies)).all():
        counts[block][stimulus] = Tally(held, retained, lead)
    return counts
