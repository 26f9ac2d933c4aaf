"""Removing what deleted rows leave behind in the database's own files.

All of it runs on the writer's thread, between commits. A scrub that is due is noted on disk, so a crash does
not forget it, and one that a full disk or a long reader prevents is tried again later.
"""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from sqlalchemy import Engine, text
from sqlalchemy.exc import DBAPIError

from ..study.folder import StudyFolder
from .transaction import Transaction

_REST_FACTOR = 200
"""Answers wait during a VACUUM, and anyone can withdraw, so the writer rests this many times as long."""
_SAVED_REST_SECONDS = 120
"""Rest that can be saved up, which lets a small database be scrubbed several times in a row."""


class _Pace:
    def __init__(self) -> None:
        self._rested_at = time.monotonic() - _SAVED_REST_SECONDS

    @property
    def rested(self) -> bool:
        return time.monotonic() >= self._rested_at

    @contextmanager
    def working(self) -> Iterator[None]:
        began = time.monotonic()
        try:
            yield
        finally:
            rest = _REST_FACTOR * (time.monotonic() - began)
            self._rested_at = max(self._rested_at, began - _SAVED_REST_SECONDS) + rest


class SqliteScrubber:
    """`secure_delete` zeroes a row where it stands, but not the copies that it left in pages that were split
    earlier. Only VACUUM removes those, and only a truncating checkpoint empties the log.
    """

    def __init__(self, engine: Engine) -> None:
        self._engine, self._pace = engine, _Pace()
        self._log_pending = True
        self._vacuum_pending = bool(self._run("PRAGMA user_version"))

    @property
    def pending(self) -> bool:
        return self._vacuum_pending or self._log_pending

    def request(self, transaction: Transaction) -> None:
        transaction.execute(text("PRAGMA user_version=1"))
        self._vacuum_pending = self._log_pending = True

    def work(self, *, closing: bool) -> None:
        with suppress(sqlite3.Error, DBAPIError):
            if self._vacuum_pending and (closing or self._pace.rested):
                with self._pace.working():
                    self._run("VACUUM")
                    self._run("PRAGMA user_version=0")
                self._vacuum_pending, self._log_pending = False, True
            if self._log_pending:
                self._empty_log()

    def _empty_log(self) -> None:
        patience = self._run("PRAGMA busy_timeout")
        self._run("PRAGMA busy_timeout=0")
        try:
            self._log_pending = bool(self._run("PRAGMA wal_checkpoint(TRUNCATE)"))
        finally:
            self._run(f"PRAGMA busy_timeout={patience}")

    def _run(self, statement: str) -> int | None:
        """On the driver's own cursor, since none of these may run inside a transaction."""
        with self._engine.connect() as connection:
            cursor = connection.connection.cursor()
            cursor.execute(statement)
            return next((row[0] for row in cursor.fetchall()), None)


_OLDER_READERS = (
    "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid() "
    "AND backend_xmin IS NOT NULL AND xact_start < now() - make_interval(secs => %s)"
)
_OWN_TABLES = (
    "SELECT string_agg(quote_ident(tablename), ', ') FROM pg_tables WHERE schemaname = current_schema"
)


class PostgresScrubber:
    """PostgreSQL keeps a deleted row in its table's file until VACUUM FULL writes the table anew."""

    def __init__(self, engine: Engine, folder: StudyFolder) -> None:
        self._engine, self._pace = engine, _Pace()
        self._note = folder.data / "scrub-due"
        self.pending = self._note.exists()
        self._committed_by: float | None = None

    def request(self, transaction: Transaction) -> None:
        self._note.touch()
        self.pending, self._committed_by = True, None

    def work(self, *, closing: bool) -> None:
        import psycopg

        self._committed_by = self._committed_by or time.monotonic()
        if closing or self._pace.rested:
            with suppress(psycopg.Error, DBAPIError, OSError):
                self._rewrite_tables(time.monotonic() - self._committed_by)

    def _rewrite_tables(self, seconds_since_commit: float) -> None:
        with self._engine.connect() as connection:
            driver = connection.connection.driver_connection
            assert driver is not None
            driver.autocommit = True  # VACUUM runs in no transaction.
            try:
                # The new files would keep the rows for any reader who may still see them.
                if driver.execute(_OLDER_READERS, [seconds_since_commit]).fetchone()[0]:
                    return
                driver.execute("SET lock_timeout = '200ms'")
                with self._pace.working():
                    driver.execute(f"VACUUM (FULL, ANALYZE) {driver.execute(_OWN_TABLES).fetchone()[0]}")
                self.pending = False
                self._note.unlink(missing_ok=True)
            finally:
                driver.execute("RESET lock_timeout")
                driver.autocommit = False
