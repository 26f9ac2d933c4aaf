"""The database's version, and migrations between versions."""

from pathlib import Path

from sqlalchemy import Connection, func, inspect, select, table, text

from ...stimuli.errors import InputError, UnavailableError

_MIGRATIONS = Path(__file__).parent / "migrations"
REVISIONS = sorted(path.name.split("_")[0] for path in (_MIGRATIONS / "versions").glob("[0-9]*.py"))
"""Oldest first. Each file's name starts with its revision."""


def revision_of(connection: Connection) -> str | None:
    """None for an empty database. One from a newer release is refused before anything is written."""
    if not inspect(connection).has_table("alembic_version"):
        return None
    revision: str | None = connection.execute(text("SELECT version_num FROM alembic_version")).scalar()
    if revision not in (*REVISIONS, None):
        raise InputError(
            "The database was written by a newer Soundalike. Upgrade to open it; it is untouched."
        )
    return revision


def require_current(connection: Connection) -> None:
    if revision_of(connection) != REVISIONS[-1]:
        raise InputError("The database is an older one. `soundalike serve` or `export` upgrades it.")


def _row_counts(connection: Connection) -> dict[str, int]:
    names = set(inspect(connection).get_table_names()) - {"alembic_version"}
    return {
        name: connection.execute(select(func.count()).select_from(table(name))).scalar_one() for name in names
    }


def migrate(connection: Connection, revision: str = "head") -> None:
    """Upgrade within the caller's transaction. On SQLite the caller has turned foreign keys off."""
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(_MIGRATIONS).replace("%", "%%"))
    before = _row_counts(connection)
    command.upgrade(config, revision)
    after = _row_counts(connection)
    dangling = (
        connection.dialect.name == "sqlite" and connection.execute(text("PRAGMA foreign_key_check")).first()
    )
    if dangling or any(after.get(name, 0) < count for name, count in before.items()):
        raise UnavailableError("Upgrading the database would have lost rows, so it was left as it was.")
