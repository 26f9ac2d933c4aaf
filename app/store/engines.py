"""Connections to SQLite and PostgreSQL, set up so that a commit is durable and writers take turns."""

import os
import sqlite3
from pathlib import Path

from sqlalchemy import Connection, Engine, QueuePool, StaticPool, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError

from ...stimuli.errors import InputError
from ..study.folder import StudyFolder

URL_VARIABLE = "SOUNDALIKE_DATABASE_URL"
_WRITER_LOCK = 0x536F756E64
_WRITER_PRAGMAS = (
    "journal_mode=WAL",
    "synchronous=FULL",
    "fullfsync=ON",  # A plain sync on macOS leaves the data in the disk's own cache.
    "foreign_keys=ON",
    "secure_delete=ON",
)


def postgres_url(folder: StudyFolder) -> str | None:
    """The environment's database, else the one that the study last used. None means SQLite."""
    remembered = folder.database_url.read_text().strip() if folder.database_url.exists() else None
    return os.environ.get(URL_VARIABLE) or remembered


def _sqlite(path: Path, *, write: bool) -> Engine:
    def connect() -> sqlite3.Connection:
        address = f"{path.resolve().as_uri()}?mode={'rwc' if write else 'ro'}"
        connection = sqlite3.connect(address, uri=True, isolation_level=None, check_same_thread=False)
        for pragma in _WRITER_PRAGMAS if write else ():
            connection.execute(f"PRAGMA {pragma}")
        return connection

    pool = {"poolclass": StaticPool} if write else {"poolclass": QueuePool, "max_overflow": -1}
    engine = create_engine("sqlite://", creator=connect, hide_parameters=True, **pool)

    @event.listens_for(engine, "begin")
    def begin(connection: Connection) -> None:
        connection.exec_driver_sql("BEGIN IMMEDIATE" if write else "BEGIN")

    return engine


def _postgres(url: str, *, write: bool, name: str) -> Engine:
    try:
        address = make_url(url)
    except (ArgumentError, ValueError):
        address = None
    if address is None or not address.drivername.startswith("postgres"):
        raise InputError(f"{URL_VARIABLE} must look like postgresql://user:password@host/database.")
    engine = create_engine(
        address.set(drivername="postgresql+psycopg"),
        hide_parameters=True,
        pool_pre_ping=True,
        isolation_level="READ COMMITTED" if write else "REPEATABLE READ",
        connect_args={"connect_timeout": 5, "application_name": name},
    )
    if write:

        @event.listens_for(engine, "begin")
        def take_turns(connection: Connection) -> None:
            # One writer at a time across all processes, as on SQLite, keeps allocation and duplicates exact.
            connection.exec_driver_sql(
                f"SELECT set_config('synchronous_commit', 'on', true), pg_advisory_xact_lock({_WRITER_LOCK})"
            )

    return engine


def engine_for(location: Path | str, *, write: bool, name: str = "soundalike") -> Engine:
    """For an SQLite file or a PostgreSQL URL. A reader sees one snapshot for the whole of a transaction.

    PostgreSQL shows its other clients the connection's `name`.
    """
    if isinstance(location, Path):
        return _sqlite(location, write=write)
    return _postgres(location, write=write, name=name)
