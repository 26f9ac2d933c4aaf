"""Running counts that spare allocation and the dashboard a pass over every answer."""

from collections import defaultdict
from collections.abc import Iterator

from sqlalchemy import bindparam, select, text, update

from ...study.runs.allocation import Allocated
from ...study.runs.run import Run
from ..tables import Listener, listeners, tallies
from ..transaction import Transaction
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
    "VALUES (:stimulus, :question, :recording, :rating, :answers) "
    "ON CONFLICT (stimulus, question, recording, rating) "
    "DO UPDATE SET answers = rating_count.answers + excluded.answers"
)
_LAPSED = select(listeners).where(listeners.c.counted == "active", listeners.c.seen_at < bindparam("before"))
_SET_COUNTED = update(listeners).where(listeners.c.id == bindparam("listener"))


def _ratings(run: Run) -> Iterator[dict[str, object]]:
    """The key in `rating_count` of each test answer that can be counted."""
    for taken in run.taken:
        if taken.step.kind != "test" or not taken.answered:
            continue
        shown = run.design.presented(taken.step.slots)
        for question in run.design.blocks[taken.step.part].questions:
            for slot, reply in taken.replies.get(question.name, {}).items():
                if (point := question.point(reply)) is not None:
                    yield {
                        "stimulus": taken.step.stimulus,
                        "question": question.name,
                        "recording": "" if slot is None else shown[slot].id,
                        "rating": point,
                    }


def _change(state: str, before: str | None, after: str | None) -> int:
    """+1 for entering `state`, -1 for leaving it."""
    if after == state:
        return 1
    return -1 if before == state else 0


def recount(transaction: Transaction, listener: Listener, run: Run, counted: str | None) -> None:
    """Move a listener's trials from how they are counted now to `counted`."""
    if counted == listener.counted:
        return
    sign = _change("retained", listener.counted, counted)
    active = _change("active", listener.counted, counted)
    rows = []
    for taken in run.taken:
        if (step := taken.step).kind == "test" and step.stimulus:
            # An active listener holds every trial planned, and a retained one those that they answered.
            retained = sign if taken.answered else 0
            held = active + retained
            in_order = run.design.by_id[step.part][step.stimulus].is_in_order(step.recordings)
            where = {"block": step.part, "stimulus": step.stimulus}
            rows.append({**where, "held": held, "retained": retained, "lead": held if in_order else -held})
    if rows:
        transaction.directly(_ADD_TALLY, rows)
    if sign and (ratings := [{**key, "answers": sign} for key in _ratings(run)]):
        transaction.directly(_ADD_RATINGS, ratings)
    transaction.execute(_SET_COUNTED, {"listener": listener.id, "counted": counted})


def current_tallies(transaction: Transaction) -> dict[str, dict[str, Allocated]]:
    """Each block's counts, after taking back the stimuli of listeners who have gone quiet."""
    for listener in transaction.rows(Listener, _LAPSED, {"before": transaction.now - ACTIVE_SECONDS}):
        recount(transaction, listener, load_run(transaction, listener), None)
    counts: defaultdict[str, dict[str, Allocated]] = defaultdict(dict)
    for block, stimulus, held, retained, lead in transaction.execute(select(tallies)).all():
        counts[block][stimulus] = Allocated(held, retained, lead)
    return counts
