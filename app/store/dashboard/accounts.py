"""Dashboard accounts, the sign-in link, and the sessions that either one opens."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from sqlalchemy import Row, delete, insert, select, update

from ....stimuli.errors import InputError
from ..store import Store
from ..transaction import Transaction
from .account_tables import accounts, sessions, sign_in_links
from .auditing import record
from .members import end_memberships

LINK_SECONDS = 12 * 3600
SESSION_SECONDS = 14 * 24 * 3600
_DOUBLE_CLICK_SECONDS = 30

Role = Literal["experimenter", "analyst", "administrator", "member"]
"""The first two in a study, and the others in a lab."""


@dataclass(frozen=True)
class User:
    account: str | None
    """None for whoever used the sign-in link."""
    role: Role

    @property
    def name(self) -> str:
        return self.account or "sign-in link"

    @property
    def is_experimenter(self) -> bool:
        return self.role == "experimenter"

    @property
    def manages_accounts(self) -> bool:
        """Of the site that they have signed in to."""
        return self.role in ("experimenter", "administrator")


def sign_in_token(store: Store) -> str:
    """For `/dashboard/sign-in?token=`. It works once, and replaces any earlier one."""
    token = secrets.token_urlsafe(24)

    def replace(transaction: Transaction) -> None:
        transaction.execute(delete(sign_in_links))
        row = {"token": store.sign("link", token), "expires_at": transaction.now + LINK_SECONDS}
        transaction.execute(insert(sign_in_links), row)

    store.write(replace)
    return token


def link_works(transaction: Transaction, link: str) -> bool:
    """`link`, like `session` below, is a token's keyed hash."""
    current = (sign_in_links.c.token == link, sign_in_links.c.expires_at > transaction.now)
    return transaction.execute(select(sign_in_links).where(*current)).first() is not None


def just_opened(transaction: Transaction, session: str) -> bool:
    since = transaction.now + SESSION_SECONDS - _DOUBLE_CLICK_SECONDS
    recent = select(sessions).where(sessions.c.token == session, sessions.c.expires_at > since)
    return transaction.execute(recent).first() is not None


def open_by_link(transaction: Transaction, link: str, session: str) -> bool:
    if not link_works(transaction, link):
        return just_opened(transaction, session)
    transaction.execute(delete(sign_in_links))
    _open(transaction, session, None)
    return True


def open_by_password(transaction: Transaction, name: str, checked_hash: str, session: str) -> bool:
    """False if the account was changed or removed while its password was being checked."""
    if password_hash(transaction, name) != checked_hash:
        return False
    _open(transaction, session, name)
    return True


def _open(transaction: Transaction, session: str, account: str | None) -> None:
    transaction.execute(delete(sessions).where(sessions.c.expires_at <= transaction.now))
    row = {"token": session, "account": account, "expires_at": transaction.now + SESSION_SECONDS}
    transaction.execute(insert(sessions), row)


def close_session(transaction: Transaction, session: str) -> None:
    transaction.execute(delete(sessions).where(sessions.c.token == session))


def close_other_sessions(transaction: Transaction, session: str, by: User) -> None:
    transaction.execute(delete(sessions).where(sessions.c.token != session))
    record(transaction, by.name, "sign_out_others")


def void_sessions(transaction: Transaction) -> None:
    for table in (sessions, sign_in_links):
        transaction.execute(delete(table))


def user_of(transaction: Transaction, session: str, link_role: Role = "experimenter") -> User | None:
    row = transaction.execute(
        select(sessions.c.account, accounts.c.role)
        .outerjoin_from(sessions, accounts)
        .where(sessions.c.token == session, sessions.c.expires_at > transaction.now)
    ).first()
    return None if row is None else User(row.account, row.role if row.account else link_role)


def password_hash(transaction: Transaction, name: str) -> str | None:
    return transaction.execute(select(accounts.c.password_hash).where(accounts.c.name == name)).scalar()


def all_accounts(transaction: Transaction) -> Sequence[Row[Any]]:
    return transaction.execute(select(accounts.c.name, accounts.c.role).order_by(accounts.c.name)).all()


def add_account(transaction: Transaction, name: str, role: Role, hashed: str, by: User) -> None:
    # The audit log uses this name for listeners who withdraw.
    if name == "listener" or password_hash(transaction, name):
        raise InputError(f"The name {name} is taken. Choose another.")
    transaction.execute(insert(accounts), {"name": name, "role": role, "password_hash": hashed})
    record(transaction, by.name, "add_account", reason=f"{name} ({role})")


def add_first_account(transaction: Transaction, link: str, name: str, hashed: str) -> None:
    """Spends the sign-in link on a new lab's administrator."""
    if link_works(transaction, link):
        transaction.execute(delete(sign_in_links))
        add_account(transaction, name, "administrator", hashed, User(None, "administrator"))


def set_password(transaction: Transaction, name: str, hashed: str, session: str, by: User) -> None:
    """Also signs the account out everywhere but in `session`."""
    changed = update(accounts).where(accounts.c.name == name).values(password_hash=hashed)
    if not transaction.execute(changed).rowcount:
        raise InputError(f"There is no account named {name}.")
    transaction.execute(delete(sessions).where(sessions.c.account == name, sessions.c.token != session))
    record(transaction, by.name, "set_password", reason=name)


def remove_account(transaction: Transaction, name: str, by: User) -> None:
    if name == by.account:
        raise InputError("You cannot remove the account that you are signed in with.")
    transaction.execute(delete(sessions).where(sessions.c.account == name))
    end_memberships(transaction, name)
    if transaction.execute(delete(accounts).where(accounts.c.name == name)).rowcount:
        record(transaction, by.name, "remove_account", reason=name)
