"""Whom to pay, as a page, as lists of ids for the recruiter, and as a table."""

from collections import Counter
from typing import Literal

from fastapi import Response

from ...store.dashboard.paging import page_of_list
from ...store.dashboard.payments import Advice, Payment, payments
from ...store.tables import listener_code
from . import rendering
from .access import Experimenter, Visit

router = rendering.page_router()
IdKind = Literal["submission", "participant", "without-submission"]
"""The last is the participant ids of those whose link had no submission id."""


def _payments(visit: Visit) -> list[Payment]:
    with visit.store.read() as transaction:
        return payments(transaction)


def _ids(listed: list[Payment], ids: IdKind) -> list[str]:
    if ids == "submission":
        return [payment.session_id for payment in listed if payment.session_id]
    if ids == "without-submission":
        listed = [payment for payment in listed if not payment.session_id]
    return [payment.recruiter_id for payment in listed if payment.recruiter_id]


@router.get("/payments")
def payments_page(visit: Experimenter, advice: Advice = "approve", page: int = 1) -> Response:
    everyone = _payments(visit)
    listed = [payment for payment in everyone if payment.advice == advice]
    return rendering.page(
        visit,
        "payments.html",
        advice=advice,
        counts=Counter(payment.advice for payment in everyone),
        found=page_of_list(listed, page),
        without_submission=_ids(listed, "without-submission"),
    )


@router.get("/payments.txt")
def id_list(visit: Experimenter, advice: Advice, ids: IdKind) -> Response:
    """One id to a line, as Prolific's bulk approval reads them."""
    listed = [payment for payment in _payments(visit) if payment.advice == advice]
    text = "".join(f"{id}\n" for id in dict.fromkeys(_ids(listed, ids)))
    return rendering.attachment(f"{advice}-{ids}-ids.txt", text.encode(), "text/plain")


@router.get("/payments.csv")
def payments_file(visit: Experimenter) -> Response:
    rows = ((listener_code(listener_id), *rest) for listener_id, *rest in _payments(visit))
    columns = ("listener", "participant_id", "submission_id", "invitation", "advice", "note")
    return rendering.csv_file("payments.csv", columns, rows)
