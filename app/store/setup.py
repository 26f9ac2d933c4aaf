"""Making a study's database ready. This runs once, before any worker starts."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from sqlalchemy import Connection, func, insert, select, text

from ...stimuli.errors import InputError, UnavailableError
from ...stimuli.files import write_atomically
from ..study.folder import StudyFolder
from .engines import URL_VARIABLE, engine_for, postgres_url
from .location import claim_postgres, refuse_if_served, writers
from .schema import REVISIONS, migrate, revision_of
from .store import Store, explained, is_locked, sign, sole_writer, writer_lock
from .tables import listeners, studies

_NAMELESS_CLIENTS = text(
    "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() "
    "AND backend_type = 'client backend' AND usename = current_user AND application_name = ''"
)


@contextmanager
def connected(location: Path | str, *, write: bool) -> Iterator[Connection]:
    """One transaction, outside any `Store`."""
    engine = engine_for(location, write=write)
    try:
        with explained(location), engine.connect() as connection:
            if write and isinstance(location, Path):
                # Rebuilding a table with foreign keys on would empty the tables that refer to it.
                connection.connection.cursor().execute("PRAGMA foreign_keys=OFF")
            with connection.begin():
                yield connection
    finally:
        engine.dispose()


def _stored_revision(location: Path | str) -> str | None:
    if isinstance(location, Path) and not location.exists():
        return None
    with connected(location, write=False) as connection:
        return revision_of(connection)


def is_empty(location: Path | str) -> bool:
    return _stored_revision(location) is None


def needs_upgrade(folder: StudyFolder) -> bool:
    return _stored_revision(postgres_url(folder) or folder.database) not in (None, REVISIONS[-1])


def last_listener(database: Path | str) -> int:
    """The highest listener number, or 0."""
    if is_empty(database):
        return 0
    with connected(database, write=False) as connection:
        return connection.execute(select(func.max(listeners.c.id))).scalar() or 0


@contextmanager
def _changing_the_schema(folder: StudyFolder) -> Iterator[Connection]:
    url = postgres_url(folder)
    with nullcontext() if url else sole_writer(folder), connected(url or folder.database, write=True) as db:
        if url:
            claim_postgres(folder, db)
        yield db


def is_served(folder: StudyFolder) -> bool:
    if url := postgres_url(folder):
        with connected(url, write=False) as connection:
            return writers(connection) != set()
    return is_locked(writer_lock(folder))


def require_unserved(folder: StudyFolder) -> None:
    """An older server cannot go on with an upgraded database. Release 0.1.0 gave its connections no name."""
    if url := postgres_url(folder):
        with connected(url, write=False) as connection:
            served = bool(connection.execute(_NAMELESS_CLIENTS).scalar())
    else:
        served = is_locked(writer_lock(folder))
    if served:
        raise UnavailableError(
            f"{folder.root} must be upgraded, but an older Soundalike is using it. Stop that one first."
        )


def upgrade(folder: StudyFolder) -> None:
    with _changing_the_schema(folder) as connection:
        if connection.execute(select(studies.c.id)).scalar() != sign(folder.secret.read_bytes(), "study"):
            raise InputError(f"The database belongs to another study than {folder.root}.")
        migrate(connection)


def create(folder: StudyFolder, *, rehearsal: bool) -> None:
    """Make the database if there is none, and hold the study to being real or a rehearsal."""
    folder.data.mkdir(exist_ok=True)
    folder.data.chmod(0o700)
    url = postgres_url(folder)
    revision = _stored_revision(url or folder.database)
    if revision is None and url and (folder.database_url.exists() or last_listener(folder.database)):
        raise InputError(
            f"{URL_VARIABLE} names an empty database, but {folder.root} keeps its answers in another. "
            "Unset it, or move the study with `soundalike backup` and `soundalike restore`."
        )
    if revision is None:
        refuse_if_served(folder)
    if revision is None and not folder.secret.exists():
        write_atomically(folder.secret, secrets.token_hex(32).encode())
    if not folder.secret.exists():
        raise InputError(
            f"The database belongs to another study, or {folder.secret} is lost. Restore a backup."
        )
    if revision is None:
        with _changing_the_schema(folder) as connection:
            migrate(connection)
            own_id = sign(folder.secret.read_bytes(), "study")
            connection.execute(insert(studies).values(id=own_id, rehearsal=rehearsal))
    require_kind(folder, rehearsal=rehearsal)
    if url:
        write_atomically(folder.database_url, url.encode())


def require_kind(folder: StudyFolder, *, rehearsal: bool) -> None:
    with Store(folder) as store:
        if store.rehearsal != rehearsal:
            raise InputError(
                f"study.yaml, rehearsal: this study is {'a rehearsal' if store.rehearsal else 'real'} "
                "for good, so that simulated and real answers never mix. Change it back. "
                "`soundalike init NEW --copy-of DIR` makes a real copy, or with --rehearsal a rehearsal."
            )
