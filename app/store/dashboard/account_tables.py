"""Who may use the dashboard. Tokens and addresses are stored only as keyed hashes."""

from sqlalchemy import Double
from sqlmodel import Field, SQLModel


class AccountRow(SQLModel, table=True):
    __tablename__ = "account"

    name: str = Field(primary_key=True)
    role: str
    password_hash: str


class SignInLinkRow(SQLModel, table=True):
    __tablename__ = "sign_in_link"

    token: str = Field(primary_key=True)
    expires_at: float = Field(sa_type=Double)


class SessionRow(SQLModel, table=True):
    __tablename__ = "session"

    token: str = Field(primary_key=True)
    account: str | None = Field(default=None, foreign_key="account.name")
    """None for a session that began with the sign-in link."""
    expires_at: float = Field(sa_type=Double)


class GuessRow(SQLModel, table=True):
    """Wrong passwords from one source, until the count lapses."""

    __tablename__ = "guess"

    source: str = Field(primary_key=True)
    guesses: int
    expires_at: float = Field(sa_type=Double)


_tables = SQLModel.metadata.tables
accounts, sign_in_links = _tables["account"], _tables["sign_in_link"]
sessions, guesses = _tables["session"], _tables["guess"]
