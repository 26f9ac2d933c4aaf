"""Who a visitor is, whether they may start, and which earlier listeners they resemble."""

from dataclasses import dataclass, field
from random import Random
from typing import Literal

from sqlalchemy import ColumnElement, func, insert, or_, select

from ...study import plan
from ...study.recruitment import Identity, Recruitment
from ...study.wording import Language
from ..dashboard.recruiting import study_state
from ..tables import invitations, listeners
from ..transaction import AnyRow, Transaction
from .runs import add_steps
from .verdicts import review

JOINS_PER_MINUTE = 1200
"""From one address."""

Obstacle = Literal["paused", "closed", "full", "bad_link", "busy"]


@dataclass(frozen=True)
class Visitor:
    """`browser`, `address` and `signature` are keyed hashes."""

    browser: str
    identity: Identity = field(default_factory=Identity)
    address: str | None = None
    signature: str | None = None
    device: str | None = None
    preview: bool = False


def attempt_of(transaction: Transaction, visitor: Visitor) -> AnyRow | None:
    """The attempt that a visitor may resume: by invitation, by both Prolific ids, or by cookie."""
    identity = visitor.identity
    match = listeners.c.browser == visitor.browser
    if identity.invitation:
        match = listeners.c.invitation == identity.invitation
    elif identity.recruiter_id:
        if identity.session_id:
            match = or_(match, listeners.c.session_id == identity.session_id)
        match = match & (listeners.c.recruiter_id == identity.recruiter_id)
    return transaction.execute(
        select(listeners).where(match).order_by(listeners.c.id.desc()).limit(1)
    ).first()


def _count(transaction: Transaction, *conditions: ColumnElement[bool]) -> int:
    count: int = transaction.execute(
        select(func.count()).select_from(listeners).where(*conditions)
    ).scalar_one()
    return count


def obstacle(transaction: Transaction, visitor: Visitor) -> Obstacle | None:
    """What keeps a new listener from starting."""
    if visitor.preview:
        return None
    recruitment = transaction.latest_design().settings.recruitment
    if (state := study_state(transaction)) != "open":
        return state
    if recruitment.target and _count(transaction, listeners.c.counted == "retained") >= recruitment.target:
        return "full"
    token = visitor.identity.invitation
    unknown = (
        token and not transaction.execute(select(invitations).where(invitations.c.token == token)).first()
    )
    if unknown or not recruitment.admits(visitor.identity):
        return "bad_link"
    recent = (listeners.c.address == visitor.address, listeners.c.joined_at > transaction.now - 60)
    return "busy" if visitor.address and _count(transaction, *recent) >= JOINS_PER_MINUTE else None


def _resemblances(transaction: Transaction, visitor: Visitor, recruitment: Recruitment) -> dict[str, int]:
    identity = visitor.identity
    tests: dict[str, ColumnElement[bool]] = {}
    if identity.recruiter_id:
        tests["id"] = listeners.c.recruiter_id == identity.recruiter_id
    if recruitment.mode != "lab":
        if not identity.invitation:
            tests["browser"] = listeners.c.browser == visitor.browser
            if identity.recruiter_id:  # An erased attempt has no id left to show that it was another's.
                tests["browser"] &= listeners.c.erased
            tests["screened_out"] = tests["browser"] & listeners.c.screened_out
        if visitor.address:
            tests["address"] = listeners.c.address == visitor.address
        if visitor.signature:
            tests["device"] = listeners.c.signature == visitor.signature
    earliest = select(listeners.c.id).order_by(listeners.c.joined_at).limit(1)
    found = {name: transaction.execute(earliest.where(test)).scalar() for name, test in tests.items()}
    return {name: other for name, other in found.items() if other is not None}


def join(
    transaction: Transaction, visitor: Visitor, language: Language, version: int, *, new: bool = False
) -> int | Obstacle:
    """Record consent to design `version` and plan the screening. Returns the listener's id.

    A visitor with an attempt gets that one back, unless they say that they are `new` to a used browser.
    """
    identity = visitor.identity
    if (attempt := attempt_of(transaction, visitor)) is not None:
        used = attempt.position > 0 or attempt.erased or attempt.screened_out
        if identity.recruiter_id or identity.invitation or not (new and used):
            return int(attempt.id)
    if refusal := obstacle(transaction, visitor):
        return refusal
    recruitment = transaction.latest_design().settings.recruitment
    row = {
        **vars(identity),
        "design_version": version,
        "preview": visitor.preview,
        "language": language,
        "joined_at": transaction.now,
        "seen_at": transaction.now,
        "browser": visitor.browser,
        "address": visitor.address,
        "signature": visitor.signature,
        "device": visitor.device,
        "duplicates": {} if visitor.preview else _resemblances(transaction, visitor, recruitment),
    }
    listener_id: int = transaction.execute(insert(listeners).returning(listeners.c.id), row).scalar_one()
    add_steps(
        transaction, listener_id, 0, plan.opening(transaction.design(version).settings.screening, Random())
    )
    review(transaction, listener_id)
    return listener_id


def arrivals(transaction: Transaction) -> int:
    return _count(transaction, ~listeners.c.preview)


def unused_invitations(transaction: Transaction) -> list[str]:
    unused = select(invitations.c.token).outerjoin(listeners).where(listeners.c.id.is_(None))
    return list(transaction.execute(unused).scalars())
