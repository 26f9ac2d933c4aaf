"""A listener's standing: what the rules make of their record, and what they are given next."""

from collections.abc import Collection, Sequence
from random import Random

from sqlalchemy import bindparam, select, update

from ....analysis.listeners import mushra
from ....analysis.listeners.rules import Facts
from ....stimuli.errors import InputError
from ...study.exclusions import assess
from ...study.runs import plan
from ...study.runs.run import Run, Taken
from ...study.runs.steps import Step
from ..dashboard.auditing import record
from ..tables import Listener, listener_code, listeners, names_in
from ..transaction import Transaction
from .duplicates import others_under_id, shown_by_answers
from .mid_anchors import count_anchors, exempt_items
from .runs import add_steps, load_run
from .tallies import ACTIVE_SECONDS, current_tallies, recount

_LISTENER = select(listeners).where(listeners.c.id == bindparam("listener"))
_UPDATE = update(listeners).where(listeners.c.id == bindparam("listener"))


def listener_row(transaction: Transaction, listener_id: int) -> Listener:
    (listener,) = transaction.rows(Listener, _LISTENER, {"listener": listener_id})
    return listener


def _counts_by_hand(attempt: Listener) -> bool:
    """Including a duplicate makes it the person's one attempt, in place of their first."""
    return "duplicate" in names_in(attempt.forgiven)


def _facts(
    transaction: Transaction,
    listener: Listener,
    run: Run,
    duplicates: dict[str, int],
    same_id: Sequence[Listener],
) -> Facts:
    anchors = run.mid_anchors
    known = Facts(
        excluded_by_hand=listener.decision is False,
        repeated_id="id" in duplicates or any(map(_counts_by_hand, same_id)),
        same_browser="browser" in duplicates,
        same_demographics="demographics" in duplicates,
        browser_screened_out="screened_out" in duplicates,
        same_address="address" in duplicates,
        same_device="device" in duplicates,
        fast_run=listener.timed and run.took_too_little(listener.seen_at - listener.joined_at),
        high_anchor_share=mushra.high_anchor_share(anchors, exempt_items(transaction)) if anchors else None,
    )
    return run.facts(known)


def _next_steps(transaction: Transaction, run: Run) -> list[Step]:
    random = Random()
    for test in run.design.settings.screening.headphone_tests:
        if run.passed(test) is None:
            return plan.headphone_test(test, len(run.headphone_scores(test)) + 1, random)
    return plan.trials(run.design, current_tallies(transaction), random)


def _count_mid_anchors(transaction: Transaction, listener: Listener, run: Run) -> None:
    """Once, when they finish."""
    if listener.high_anchors is None and not listener.preview and (anchors := run.mid_anchors):
        affected = count_anchors(transaction, anchors, sign=1)
        too_high = sum(score > mushra.THRESHOLD for score in anchors.values())
        transaction.execute(_UPDATE, {"listener": listener.id, "high_anchors": too_high})
        for other in affected:
            review(transaction, other)


def review(transaction: Transaction, listener_id: int, *, present: bool = False) -> None:
    """Apply the rules to all that is stored of a listener, and plan their next steps if they have none.

    A listener who is `present` is about to be shown the outcome.
    """
    listener = listener_row(transaction, listener_id)
    if listener.erased:
        return
    run = load_run(transaction, listener)
    _count_mid_anchors(transaction, listener, run)
    same_id = others_under_id(transaction, listener)
    duplicates = shown_by_answers(transaction, listener, run, same_id)
    facts = _facts(transaction, listener, run, duplicates, same_id)
    forgiven = set(names_in(listener.forgiven))
    if not run.begun:  # There is nothing yet to retain.
        forgiven.discard("incomplete")
    verdict = assess(facts, transaction.latest_design().settings.exclusions, forgiven)
    # Whoever has given every answer has completed the study, whatever the rules then make of it.
    screened_out = verdict.screen_out and not run.finished

    trials = listener.trials
    if not screened_out and not run.allocated and listener.position == len(run.taken):
        planned = _next_steps(transaction, run)
        trials = add_steps(transaction, listener_id, len(run.taken), planned)
        run = Run(run.design, [*run.taken, *map(Taken, planned)])

    included = verdict.included and not listener.preview
    in_progress = run.allocated and not (run.finished or listener.preview)
    recent = listener.seen_at >= transaction.now - ACTIVE_SECONDS
    if included:
        recount(transaction, listener, run, "retained")
    elif in_progress and recent and verdict.reasons == ("incomplete",):
        recount(transaction, listener, run, "active")
    else:
        recount(transaction, listener, run, None)
    tests = run.design.settings.screening.headphone_tests
    standing = {
        "duplicates": duplicates,
        "finished_at": listener.seen_at if run.finished else None,
        "screened_out": screened_out,
        "sent_away_at": listener.position if screened_out and present else listener.sent_away_at,
        "included": included,
        "reasons": ";".join(verdict.reasons),
        "flags": ";".join(verdict.flags),
        "fast_run": facts.fast_run,
        "trials": trials,
        "demographics": run.demographics,
        "headphone_scores": {test: scores for test in tests if (scores := run.headphone_scores(test))},
        "headphone_test_passed": facts.headphone_test_passed,
    }
    transaction.execute(_UPDATE, {"listener": listener_id, **standing})


def decide(
    transaction: Transaction,
    listener_id: int,
    decision: bool | None,
    account: str,
    reason: str,
    shown: Collection[str] | None = None,
) -> None:
    """Include or exclude by hand, or with None leave it to the rules again.

    Including forgives the reasons that the experimenter was `shown` (by default, all that stand now), and
    no rule that is failed later. A listener who was screened out for those may go on.
    """
    listener = listener_row(transaction, listener_id)
    same_id = others_under_id(transaction, listener)
    forgiven: list[str] = []
    if decision:
        standing = [name for name in names_in(listener.reasons) if name != "by_hand"]
        forgiven = names_in(listener.forgiven) + [name for name in standing if shown is None or name in shown]
    if (decision, forgiven) == (listener.decision, names_in(listener.forgiven)):
        return  # A double click.
    rival = next((other for other in same_id if other.included or _counts_by_hand(other)), None)
    if rival and "duplicate" in forgiven:
        raise InputError(
            f"{listener_code(rival.id)} is the attempt that counts under this id, and a person counts once. "
            "Exclude that one first."
        )
    changes: dict[str, object] = {"decision": decision, "forgiven": ";".join(forgiven)}
    if listener.screened_out and decision:
        changes["sent_away_at"] = listener.position
    transaction.execute(_UPDATE, {"listener": listener_id, **changes})
    action = {True: "include", False: "exclude", None: "undo"}[decision]
    record(transaction, account, action, listener_id, reason)
    for attempt in (listener, *same_id):
        review(transaction, attempt.id)
