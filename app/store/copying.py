"""Copying a whole database, between SQLite and PostgreSQL in either direction."""

from pathlib import Path

from sqlalchemy import MetaData, func, insert, select

from ...stimuli.errors import InputError
from .schema import migrate, revision_of
from .setup import connected, is_empty

_ROWS_AT_ONCE = 20_000


def require_empty(url: str) -> None:
    if not is_empty(url):
        raise InputError("The PostgreSQL database already holds a study. Restore into an empty one.")


def require_only_tables(database: Path) -> None:
    """Triggers and views are programs, which would run inside the server. A study has none."""
    with connected(database, write=False) as reading:
        programs = "SELECT name FROM sqlite_master WHERE lower(type) NOT IN ('table', 'index')"
        if reading.exec_driver_sql(programs).first():
            raise InputError("The database holds a trigger or a view, which Soundalike never writes.")


def copy_database(source: Path | str, target: Path | str) -> None:
    """One consistent snapshot of `source`, at its own schema version, into a new or empty `target`."""
    with connected(source, write=False) as reading:
        revision = revision_of(reading)
        if revision is None:
            raise InputError("The database to be copied is empty.")
        if isinstance(source, Path) and isinstance(target, Path):
            reading.exec_driver_sql("COMMIT")  # VACUUM takes its own snapshot, and allows no other.
            reading.exec_driver_sql("VACUUM INTO ?", (str(target),))
            return
        with connected(target, write=True) as writing:
            if revision_of(writing) is not None:
                raise InputError("The database to be filled already holds a study.")
            migrate(writing, revision)
            theirs, ours = MetaData(), MetaData()
            theirs.reflect(reading)
            ours.reflect(writing)
            for table in ours.sorted_tables:
                if table.name == "alembic_version":
                    continue
                rows = reading.execute(
                    select(theirs.tables[table.name]).execution_options(yield_per=_ROWS_AT_ONCE)
                )
                for batch in rows.mappings().partitions():
                    writing.execute(insert(table), [dict(row) for row in batch])
                if isinstance(target, str) and (serial := table.autoincrement_column) is not None:
                    sequence = func.pg_get_serial_sequence(table.name, serial.name)
                    writing.execute(select(func.setval(sequence, func.max(serial))))
