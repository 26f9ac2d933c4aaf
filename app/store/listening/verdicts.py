"""A listener's standing: what the rules make of their record, and what they are given next."""

from random import Random

from sqlalchemy import bindparam, select, update

from ...study import plan
from ...study.exclusions import Facts, assess
from ...study.run import Run, Taken
from ...study.steps import Step
from ..dashboard.auditing import record
from ..tables import Listener, listeners
from ..transaction import Transaction
from .runs import add_steps, load_run
from .tallies import ACTIVE_SECONDS, current_tallies, recount

_LISTENER = select(listeners).where(listeners.c.id == bindparam("listener"))
_UPDATE = update(listeners).where(listeners.c.id == bindparam("listener"))


def listener_row(transaction: Transaction, listener_id: int) -> Listener:
    (listener,) = transaction.rows(Listener, _LISTENER, {"listener": listener_id})
    return listener


def _duplicates(transaction: Transaction, listener: Listener, run: Run) -> dict[str, int]:
    found = dict(listener.duplicates)
    if "browser" in found and "demographics" not in found and run.demographics:
        earlier = select(listeners.c.id, listeners.c.demographics).where(
            listeners.c.browser == listener.browser, listeners.c.id < listener.id
        )
        for other, demographics in transaction.execute(earlier.order_by(listeners.c.id)):
            if demographics == run.demographics:
                return {**found, "demographics": other}
    return found


def _next_steps(transaction: Transaction, run: Run) -> list[Step]:
    random = Random()
    for test in run.design.settings.screening.headphone_tests:
        if run.passed(test) is None:
            return plan.headphone_test(test, len(run.headphone_scores(test)) + 1, random)
    return plan.trials(run.design, current_tallies(transaction), random)


def review(transaction: Transaction, listener_id: int) -> None:
    """Apply the rules to all that is stored of a listener, and plan their next steps if they have none."""
    listener = listener_row(transaction, listener_id)
    if listener.erased:
        return
    run = load_run(transaction, listener)
    duplicates = _duplicates(transaction, listener, run)
    known = Facts(
        repeated_id="id" in duplicates,
        same_browser="browser" in duplicates,
        same_demographics="demographics" in duplicates,
        browser_screened_out="screened_out" in duplicates,
        same_address="address" in duplicates,
        same_device="device" in duplicates,
    )
    facts = run.facts(known)
    verdict = assess(facts, transaction.latest_design().settings.exclusions)
    # Whoever has given every answer has completed the study, whatever the rules then make of it.
    screened_out = listener.screened_out or (verdict.screen_out and not run.finished)
    reasons = verdict.reasons
    if listener.decision:
        screened_out, reasons = False, () if run.begun else ("incomplete",)
    elif listener.decision is False:
        reasons = (*reasons, "by_hand")

    trials = listener.trials
    if not screened_out and not run.allocated and listener.position == len(run.taken):
        planned = _next_steps(transaction, run)
        trials = add_steps(transaction, listener_id, len(run.taken), planned)
        run = Run(run.design, [*run.taken, *map(Taken, planned)])

    included = not reasons and not listener.preview
    in_progress = run.allocated and not (run.finished or screened_out or listener.preview)
    active = (
        in_progress and reasons == ("incomplete",) and listener.seen_at >= transaction.now - ACTIVE_SECONDS
    )
    recount(transaction, listener, run, "retained" if included else "active" if active else None)
    tests = run.design.settings.screening.headphone_tests
    standing = {
        "duplicates": duplicates,
        "finished_at": listener.seen_at if run.finished else None,
        "screened_out": screened_out,
        "included": included,
        "reasons": ";".join(reasons),
        "flags": ";".join(verdict.flags),
        "trials": trials,
        "demographics": run.demographics,
        "headphone_scores": {test: scores for test in tests if (scores := run.headphone_scores(test))},
        "headphone_test_passed": facts.headphone_test_passed,
    }
    transaction.execute(_UPDATE, {"listener": listener_id, **standing})


def decide(
    transaction: Transaction, listener_id: int, decision: bool | None, account: str, reason: str
) -> None:
    """Include or exclude by hand, or with None leave it to the rules again.

    Including a listener who was screened out lets them go on.
    """
    transaction.execute(_UPDATE, {"listener": listener_id, "decision": decision})
    record(
        transaction, account, {True: "include", False: "exclude", None: "undo"}[decision], listener_id, reason
    )
    review(transaction, listener_id)
