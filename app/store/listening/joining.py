"""Who a visitor is: the attempt that is theirs, and whether they may start one."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from random import Random
from typing import Literal

from sqlalchemy import ColumnElement, func, insert, select, update

from ...study.recruitment import Identity
from ...study.runs import plan
from ...study.wording import Language
from ..dashboard.recruiting import study_state
from ..tables import Listener, invitations, listeners
from ..transaction import Transaction
from .duplicates import at_this_address, at_this_browser, attempts_under_id, counting_attempt
from .runs import add_steps
from .verdicts import review

JOINS_PER_MINUTE = 1200
"""From one address."""
ATTEMPTS_PER_ID = 20
OFFERED_ATTEMPTS = 6
"""At a shared browser, this many of the newest can be taken up again."""

Obstacle = Literal["paused", "closed", "full", "bad_link", "taken", "busy"]


@dataclass(frozen=True)
class Visitor:
    """`browser`, `address`, `signature`, `id_hash` and `visit` are keyed hashes: see `tables.Listener`."""

    browser: str
    identity: Identity = field(default_factory=Identity)
    address: str | None = None
    signature: str | None = None
    device: str | None = None
    preview: bool = False
    id_hash: str | None = None
    visit: str | None = None
    timed: bool = True


def _under_id(transaction: Transaction, visitor: Visitor) -> Sequence[Listener]:
    return attempts_under_id(transaction, visitor.identity.recruiter_id, visitor.id_hash)


def _sessions(attempt: Listener) -> list[str]:
    return [*attempt.earlier_sessions, attempt.session_id] if attempt.session_id else []


def attempt_of(transaction: Transaction, visitor: Visitor) -> Listener | None:
    """The attempt that the visitor's link names.

    A recruiter's id can be guessed, so it also takes that attempt's cookie or its submission id.
    """
    identity = visitor.identity
    if identity.invitation:
        invited = select(listeners).where(listeners.c.invitation == identity.invitation)
        return transaction.first(Listener, invited)
    own = [
        attempt
        for attempt in _under_id(transaction, visitor)
        if not attempt.erased
        and (attempt.browser == visitor.browser or identity.session_id in _sessions(attempt))
    ]
    return max(own, key=lambda attempt: (attempt.position, attempt.id), default=None)


def attempts_here(transaction: Transaction, visitor: Visitor) -> Sequence[Listener]:
    """For a link that names nobody: this browser's attempts, of which one may be the visitor's. Newest first.

    A lab's listeners are done with the browser once their run has ended.
    """
    if visitor.identity.names_somebody:
        return []
    here = select(listeners).where(listeners.c.browser == visitor.browser, ~listeners.c.erased)
    if transaction.latest_design().settings.recruitment.mode == "lab":
        here = here.where(listeners.c.finished_at.is_(None), ~listeners.c.screened_out)
    return transaction.rows(Listener, here.order_by(listeners.c.id.desc()).limit(OFFERED_ATTEMPTS))


def _count(transaction: Transaction, *conditions: ColumnElement[bool]) -> int:
    count: int = transaction.execute(
        select(func.count()).select_from(listeners).where(*conditions)
    ).scalar_one()
    return count


def is_shared(transaction: Transaction, browser: str) -> bool:
    return _count(transaction, listeners.c.browser == browser) > 1


def has_new_submission(transaction: Transaction, attempt: Listener, visitor: Visitor) -> bool:
    """Prolific gives whoever starts again a new submission, and pays only that one.

    An old link opened later does not bring the abandoned one back, and an ended run keeps its own.
    """
    session = visitor.identity.session_id
    ended = attempt.finished_at is not None or attempt.screened_out
    if not session or attempt.recruiter_id is None or attempt.recruiter_id != visitor.identity.recruiter_id:
        return False
    if ended and attempt.session_id:
        return False
    so_far = [each for each in _under_id(transaction, visitor) if each.id <= attempt.id]
    return not any(session in _sessions(each) for each in so_far)


def note_submission(transaction: Transaction, visitor: Visitor) -> None:
    attempt = attempt_of(transaction, visitor)
    if attempt and has_new_submission(transaction, attempt, visitor):
        moved = {"session_id": visitor.identity.session_id, "earlier_sessions": _sessions(attempt)}
        transaction.execute(update(listeners).where(listeners.c.id == attempt.id), moved)


def obstacle(transaction: Transaction, visitor: Visitor) -> Obstacle | None:
    """What keeps a new listener from starting."""
    if visitor.preview:
        return None
    earlier = _under_id(transaction, visitor)
    first = counting_attempt(earlier)
    if len(earlier) >= ATTEMPTS_PER_ID or (first and (first.erased or first.screened_out)):
        return "taken"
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


def _resemblances(transaction: Transaction, visitor: Visitor) -> dict[str, int]:
    if visitor.preview or transaction.latest_design().settings.recruitment.mode == "lab":
        return {}
    found = at_this_address(transaction, visitor.address, visitor.signature)
    if visitor.identity.invitation:
        return found
    return at_this_browser(transaction, visitor.browser, has_id=bool(visitor.identity.recruiter_id)) | found


def join(
    transaction: Transaction, visitor: Visitor, language: Language, version: int, *, new: bool = False
) -> int | Obstacle | Literal["who"]:
    """Record consent to design `version` and plan the screening. Returns the listener's id.

    A visitor whose link names an attempt gets that one, and so does a consent that is sent twice. At a
    browser with attempts to take up, anyone else is first asked `who` they are, unless they have said
    that they are `new`.
    """
    if attempt := attempt_of(transaction, visitor):
        note_submission(transaction, visitor)
        return attempt.id
    if visitor.visit:
        same_page = (listeners.c.browser == visitor.browser, listeners.c.visit == visitor.visit)
        if repeated := transaction.first(Listener, select(listeners).where(*same_page)):
            return repeated.id
    if not new and attempts_here(transaction, visitor):
        return "who"
    if refusal := obstacle(transaction, visitor):
        return refusal
    row = {
        **{name: value for name, value in vars(visitor).items() if name != "identity"},
        **vars(visitor.identity),
        "design_version": version,
        "language": language,
        "joined_at": transaction.now,
        "seen_at": transaction.now,
        "duplicates": _resemblances(transaction, visitor),
    }
    listener_id: int = transaction.execute(insert(listeners).returning(listeners.c.id), row).scalar_one()
    add_steps(
        transaction, listener_id, 0, plan.opening(transaction.design(version).settings.screening, Random())
    )
    review(transaction, listener_id, present=True)
    return listener_id


def arrivals(transaction: Transaction) -> int:
    return _count(transaction, ~listeners.c.preview)


def unused_invitations(transaction: Transaction) -> list[str]:
    unused = select(invitations.c.token).outerjoin(listeners).where(listeners.c.id.is_(None))
    return list(transaction.execute(unused).scalars())
