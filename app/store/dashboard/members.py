"""In a lab's own database: the studies that it has taken in, and who is a member of which."""

from typing import Literal

from sqlalchemy import delete, insert, select, update
from sqlmodel import Field, SQLModel

from ....stimuli.errors import InputError
from ..transaction import Transaction
from .account_tables import accounts

MemberRole = Literal["experimenter", "analyst"]


class LabStudyRow(SQLModel, table=True):
    __tablename__ = "lab_study"

    name: str = Field(primary_key=True)
    """Of its folder."""
    study_id: str | None = None
    """So that another study put in the folder's place inherits no members. None until it could be opened."""
    archived: bool = False


class MemberRow(SQLModel, table=True):
    __tablename__ = "member"

    study: str = Field(primary_key=True, foreign_key="lab_study.name")
    account: str = Field(primary_key=True, foreign_key="account.name")
    role: str


lab_studies, members = SQLModel.metadata.tables["lab_study"], SQLModel.metadata.tables["member"]


def enrolled(transaction: Transaction) -> dict[str, bool]:
    """Each study's name, and whether it is archived."""
    return {row.name: row.archived for row in transaction.execute(select(lab_studies))}


def enrol(transaction: Transaction, study: str, *, anew: bool = False) -> None:
    if anew:
        transaction.execute(delete(members).where(members.c.study == study))
        transaction.execute(delete(lab_studies).where(lab_studies.c.name == study))
    if study not in enrolled(transaction):
        transaction.execute(insert(lab_studies), {"name": study, "archived": False})


def study_id_of(transaction: Transaction, study: str) -> str | None:
    return transaction.execute(select(lab_studies.c.study_id).where(lab_studies.c.name == study)).scalar()


def identify(transaction: Transaction, study: str, study_id: str) -> None:
    enrol(transaction, study, anew=study_id_of(transaction, study) not in (None, study_id))
    transaction.execute(update(lab_studies).where(lab_studies.c.name == study).values(study_id=study_id))


def set_archived(transaction: Transaction, study: str, *, archived: bool) -> None:
    transaction.execute(update(lab_studies).where(lab_studies.c.name == study).values(archived=archived))


def roles_of(transaction: Transaction, account: str | None) -> dict[str, MemberRole]:
    """By study."""
    rows = transaction.execute(select(members).where(members.c.account == account).order_by(members.c.study))
    return {row.study: row.role for row in rows}


def members_of(transaction: Transaction, study: str) -> dict[str, MemberRole]:
    rows = transaction.execute(select(members).where(members.c.study == study).order_by(members.c.account))
    return {row.account: row.role for row in rows}


def with_an_experimenter(transaction: Transaction) -> set[str]:
    return set(transaction.execute(select(members.c.study).where(members.c.role == "experimenter")).scalars())


def set_member(transaction: Transaction, study: str, account: str, role: MemberRole | None) -> None:
    """A role of None removes the member."""
    if transaction.execute(select(accounts).where(accounts.c.name == account)).first() is None:
        raise InputError(f"There is no account named {account}. The lab's administrator makes accounts.")
    transaction.execute(delete(members).where(members.c.study == study, members.c.account == account))
    if role:
        transaction.execute(insert(members), {"study": study, "account": account, "role": role})
    if "experimenter" not in members_of(transaction, study).values():
        raise InputError("A study needs an experimenter. Make somebody else one first.")


def end_memberships(transaction: Transaction, account: str) -> None:
    transaction.execute(delete(members).where(members.c.account == account))
