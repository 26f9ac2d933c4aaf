"""How a run ended, and what its listener is given to take back to the recruiter."""

from dataclasses import dataclass

from ...study.design import Design
from ...study.recruitment import Ending, Receipt
from ...study.wording import Language
from ..tables import Listener, names_in
from ..transaction import Transaction
from .duplicates import lacks_headphones
from .runs import load_run
from .verdicts import listener_row

_MOST_TRIALS = 0.5
"""Reaching the end by passing over more than this share of the trials earns no completion code."""


@dataclass(frozen=True)
class Ended:
    design: Design
    language: Language
    position: int
    ending: Ending
    reasons: list[str]
    receipt: Receipt
    can_fetch_headphones: bool = False


def can_fetch_headphones(transaction: Transaction, listener: Listener) -> bool:
    """The last thing that they did was to say that they have none on."""
    if not lacks_headphones(listener):
        return False
    return load_run(transaction, listener).taken[listener.position - 1].kind == "headphones"


def _ending(transaction: Transaction, listener: Listener) -> Ending:
    if listener.erased:
        return "withdrawn"
    if listener.screened_out:
        return "stopped" if listener.trials and load_run(transaction, listener).begun else "screened_out"
    if listener.finished_at is None:
        return "closed"
    too_few = "incomplete" in names_in(listener.reasons)
    return (
        "unheard" if too_few and load_run(transaction, listener).skipped_share > _MOST_TRIALS else "completed"
    )


def ending_of(transaction: Transaction, listener_id: int) -> Ended:
    listener = listener_row(transaction, listener_id)
    ending, reasons = _ending(transaction, listener), names_in(listener.reasons)
    recruitment = transaction.latest_design().settings.recruitment
    receipt = Receipt() if listener.preview else recruitment.receipt(ending, reasons, listener.recruiter_id)
    design = transaction.design(listener.design_version)
    welcome_back = can_fetch_headphones(transaction, listener)
    return Ended(design, listener.language, listener.position, ending, reasons, receipt, welcome_back)
