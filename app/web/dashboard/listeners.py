"""Listeners: the list, one listener's record, decisions by hand, erasure, and the audit log."""

import hmac
from typing import Annotated, Literal
from urllib.parse import urlencode

from fastapi import Form, HTTPException, Query, Response

from ....stimuli.errors import InputError
from ...store.dashboard import roster
from ...store.dashboard.auditing import audit_log
from ...store.listening.erasure import erase
from ...store.listening.runs import load_run
from ...store.listening.verdicts import decide
from ...store.tables import listener_code
from ...store.transaction import Transaction
from ...study.screening import HEADPHONE_QUESTIONS
from . import rendering
from .access import Experimenter, SignedIn
from .answers import answered_steps
from .fields import Line, ListenerId

router = rendering.page_router()


def _listener(transaction: Transaction, listener_id: int) -> roster.ListedListener:
    if (listener := roster.find_listener(transaction, listener_id)) is None:
        raise HTTPException(404, f"There is no listener {listener_code(listener_id)}.")
    return listener


@router.get("/listeners")
def listeners_page(
    visit: SignedIn,
    text: Line = "",
    status: Line = "",
    rule: Line = "",
    device: Line = "",
    faults: bool = False,
    page: int = 1,
) -> Response:
    search = roster.Search(text, status, rule, device, faults)
    with visit.store.read() as transaction:
        found = roster.find_listeners(transaction, search, page, by_identity=visit.user.is_experimenter)
    return rendering.page(visit, "listeners.html", search=search, found=found, shown=roster.reasons_shown)


@router.get("/listeners/{listener_id}")
def listener_page(
    visit: SignedIn,
    listener_id: ListenerId,
    page: int = 1,
    unreached: Annotated[list[str] | None, Query()] = None,
    proof: str = "",
) -> Response:
    """An erasure names the places that it left `unreached`, with `proof` that the words are its own."""
    genuine = hmac.compare_digest(proof.encode(), visit.store.sign("unreached", unreached).encode())
    with visit.store.read() as transaction:
        listener = _listener(transaction, listener_id)
        return rendering.page(
            visit,
            "listener.html",
            listener=listener,
            unreached=unreached if genuine else None,
            shown=roster.reasons_shown(listener),
            steps=answered_steps(load_run(transaction, listener)),
            headphone_questions=HEADPHONE_QUESTIONS,
            others=roster.other_attempts(transaction, listener),
            audit=audit_log(transaction, page, listener_id),
        )


@router.post("/listeners/{listener_id}/decision")
def decide_by_hand(
    visit: Experimenter,
    listener_id: ListenerId,
    decision: Annotated[Literal["include", "exclude", "undo"], Form()],
    reason: Annotated[Line, Form()] = "",
    shown: Annotated[list[Line] | None, Form()] = None,
) -> Response:
    """`shown` holds the reasons that stood on the page, which may be fewer than there are by now."""
    if not reason:
        raise InputError("Give a reason. It goes into the audit log.")

    def apply(transaction: Transaction) -> None:
        listener = _listener(transaction, listener_id)
        if listener.erased:
            raise InputError("This listener has been erased, so there is nothing to decide.")
        included = None if decision == "undo" else decision == "include"
        decide(
            transaction,
            listener_id,
            included,
            visit.user.name,
            reason,
            shown or roster.reasons_shown(listener),
        )

    visit.store.write(apply)
    return rendering.go_to(visit, f"/listeners/{listener_id}")


@router.post("/listeners/{listener_id}/erase")
def erase_on_request(visit: Experimenter, listener_id: ListenerId, code: Annotated[Line, Form()]) -> Response:
    with visit.store.read() as transaction:
        _listener(transaction, listener_id)
    if code.upper() != listener_code(listener_id):
        raise InputError(f"Nothing was erased. Type {listener_code(listener_id)} to confirm.")
    path = f"/listeners/{listener_id}"
    if unreached := erase(visit.store, listener_id, visit.user.name):
        path += "?" + urlencode(
            {"unreached": unreached, "proof": visit.store.sign("unreached", unreached)}, doseq=True
        )
    return rendering.go_to(visit, path)


@router.get("/audit")
def audit_page(visit: SignedIn, page: int = 1) -> Response:
    with visit.store.read() as transaction:
        return rendering.page(visit, "audit.html", audit=audit_log(transaction, page))
