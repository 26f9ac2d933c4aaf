"""Publishing a design, and what the experimenter said of the edits in it."""

from collections.abc import Mapping, Sequence

from pydantic import TypeAdapter
from sqlalchemy import func, insert, select, update
from sqlmodel import Field, SQLModel

from ...stimuli.errors import InputError
from ..study.design import Design
from ..study.edits.changes import Change, changes_between
from ..study.edits.history import History
from .dashboard.auditing import record
from .listening.verdicts import review
from .tables import designs, listeners
from .transaction import Transaction

Choices = Mapping[str, bool]
"""Whether a change, by its key, is a correction."""
_FIRST_DRAFT = -(10**9)
"""A draft that has been previewed is stored as a version below 0, which no listener can get."""
_CHANGES = TypeAdapter(list[Change])


class EditRow(SQLModel, table=True):
    __tablename__ = "edit"

    version: int = Field(primary_key=True, foreign_key="design.version")
    changes: str
    """The version's `Change`s, as JSON."""
    bears_on_answers: bool
    """False if nobody had begun the study, and so nothing was asked."""


edits = SQLModel.metadata.tables["edit"]


def has_listeners(transaction: Transaction) -> bool:
    real = select(listeners.c.id).where(~listeners.c.preview, ~listeners.c.erased).limit(1)
    return transaction.execute(real).first() is not None


def stored_edits(transaction: Transaction, *, asked_only: bool = False) -> dict[int, list[Change]]:
    rows = transaction.execute(select(edits).order_by(edits.c.version))
    return {
        row.version: _CHANGES.validate_json(row.changes)
        for row in rows
        if row.bears_on_answers or not asked_only
    }


def history_of(transaction: Transaction) -> History:
    published = select(designs.c.version).where(designs.c.version > 0).order_by(designs.c.version)
    versions = transaction.execute(published).scalars().all()
    return History({version: transaction.design(version) for version in versions}, stored_edits(transaction))


def newest_draft(transaction: Transaction) -> int | None:
    return transaction.execute(select(func.max(designs.c.version)).where(designs.c.version < 0)).scalar()


def add_draft(transaction: Transaction, design: Design) -> int:
    version, snapshot = newest_draft(transaction), design.model_dump_json()
    if version is None or not design.is_same_as(transaction.design(version)):
        version = _FIRST_DRAFT if version is None else version + 1
        transaction.execute(insert(designs), {"version": version, "created_at": 0, "snapshot": snapshot})
    return version


def add_version(transaction: Transaction, design: Design, choices: Choices, account: str) -> int:
    """Returns the design's version, which is new if anything has changed."""
    version = transaction.latest_version() or 0
    previous = transaction.design(version) if version else None
    snapshot = design.model_dump_json()
    if previous and design.is_same_as(previous):
        return version
    version += 1
    transaction.execute(
        insert(designs), {"version": version, "created_at": transaction.now, "snapshot": snapshot}
    )
    if previous is None:
        return version
    changes, asked = changes_between(previous, design), has_listeners(transaction)
    for change in changes:
        if not asked:
            change.correction = True
        elif not change.correctable:
            change.correction = False
        else:
            change.correction = choices.get(change.key)
    transaction.execute(
        insert(edits), {"version": version, "changes": _json(changes), "bears_on_answers": asked}
    )
    if asked:
        record(transaction, account, "publish", reason=f"Version {version}")
        for change in changes:
            _audit(transaction, version, change, account)
    if previous.settings.exclusions != design.settings.exclusions:
        for listener_id in transaction.execute(select(listeners.c.id)).scalars().all():
            review(transaction, listener_id)
    return version


def choose(transaction: Transaction, version: int, choices: Choices, account: str) -> None:
    """Say, or say again, what the changes of a published version are. No stored answer is touched."""
    changes = stored_edits(transaction, asked_only=True).get(version, [])
    if not choices.keys() <= {change.key for change in changes if change.correctable}:
        raise InputError(f"Version {version} has no such change to decide.")
    for change in changes:
        if change.key in choices and change.correction != choices[change.key]:
            change.correction = choices[change.key]
            _audit(transaction, version, change, account)
    if changes:
        transaction.execute(update(edits).where(edits.c.version == version).values(changes=_json(changes)))


def _json(changes: Sequence[Change]) -> str:
    return _CHANGES.dump_json(list(changes)).decode()


def _audit(transaction: Transaction, version: int, change: Change, account: str) -> None:
    unasked = " Nobody was there to ask." if change.correction is None else ""
    action = "correct" if change.correction else "keep_apart"
    record(transaction, account, action, reason=f"Version {version}. {change.summary}{unasked}")
