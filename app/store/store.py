"""Opening a study's database."""

import asyncio
import hmac
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Self, TypeVar

from filelock import BaseFileLock, FileLock, Timeout
from sqlalchemy import Engine, select
from sqlalchemy.exc import DBAPIError

from ...stimuli.errors import InputError, UnavailableError
from ..study.design import Design
from ..study.folder import StudyFolder
from .engines import engine_for, postgres_url
from .location import OpenFiles, claim_postgres, require_database, writer_name
from .restores import Eras
from .schema import require_current
from .scrubbing import PostgresScrubber, SqliteScrubber
from .tables import studies
from .transaction import Transaction
from .writer import Writer

T = TypeVar("T")


def sign(secret: bytes, *parts: object) -> str:
    """A hash of `parts` that only this study can make."""
    # `hmac.digest` would hand the interpreter to another thread in the middle of every request.
    return hmac.new(secret, repr(parts).encode(), "sha256").digest()[:16].hex()


@contextmanager
def explained(location: Path | str) -> Iterator[None]:
    """Database failures as a message. A URL is not shown, as it holds a password."""
    try:
        yield
    except DBAPIError as error:
        name = location if isinstance(location, Path) else "The PostgreSQL database"
        raise UnavailableError(f"{name} cannot be used: {error.orig}") from error


def is_locked(lock: BaseFileLock) -> bool:
    try:
        with lock.acquire(timeout=0):
            return False
    except Timeout:
        return True


def writer_lock(folder: StudyFolder) -> BaseFileLock:
    return FileLock(folder.data / "writer.lock", thread_local=False)


@contextmanager
def sole_writer(folder: StudyFolder) -> Iterator[None]:
    """SQLite is written and checkpointed by one process at a time."""
    try:
        lock = writer_lock(folder).acquire(timeout=0)
    except Timeout:
        raise UnavailableError(
            f"{folder.root} is being served by another process. Stop that one first "
            "(`simulate` can go through it instead, with --url)."
        ) from None
    with lock:
        yield


class Store:
    """A database that `setup.create` has made. Any number of processes may read it while one writes."""

    def __init__(self, folder: StudyFolder, *, write: bool = False) -> None:
        self.folder = folder
        self.location = postgres_url(folder) or folder.database
        self.clock: Callable[[], float] = time.time
        require_database(folder, self.location)
        self._files = OpenFiles(folder, self.location)
        self._secret = folder.secret.read_bytes()
        self.eras = Eras(folder)
        self._designs: dict[int, Design] = {}
        with ExitStack() as opened, explained(self.location):
            self._reader = engine_for(self.location, write=False)
            opened.callback(self._reader.dispose)
            with self.read() as transaction:
                require_current(transaction.connection)
                study = transaction.execute(select(studies)).one()
            if study.id != self.sign("study"):
                raise InputError(f"The database belongs to another study than {folder.root}.")
            self.rehearsal: bool = study.rehearsal
            if write:
                self._start_writer(opened)
            self.close = opened.pop_all().close

    def _start_writer(self, opened: ExitStack) -> None:
        engine = engine_for(self.location, write=True, name=writer_name(self.folder))
        self._scrubber: SqliteScrubber | PostgresScrubber
        if isinstance(self.location, Path):
            opened.enter_context(sole_writer(self.folder))
            opened.callback(engine.dispose)
            self._scrubber = SqliteScrubber(engine)
            self._files.include_log()
        else:
            opened.callback(engine.dispose)
            with engine.begin() as connection:
                claim_postgres(self.folder, connection)
            self._scrubber = PostgresScrubber(engine, self.folder)
        opened.callback(self._scrub, closing=True)
        self._writer = Writer(lambda: self._begin(engine), self._scrub)
        opened.callback(self._writer.stop)

    def _scrub(self, *, closing: bool = False) -> None:
        if self._scrubber.pending and not self.replaced:
            self._scrubber.work(closing=closing)

    @property
    def replaced(self) -> bool:
        """Whether the folder no longer holds the files that this store opened."""
        return self._files.replaced()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def sign(self, *parts: object) -> str:
        return sign(self._secret, *parts)

    @contextmanager
    def _begin(self, engine: Engine) -> Iterator[Transaction]:
        with explained(self.location), engine.begin() as connection:
            yield Transaction(connection, self.clock(), self._designs)
        # Checked last, so that nothing is acknowledged that went into a deleted file.
        if self.replaced:
            raise UnavailableError(
                f"{self.folder.root} was moved, deleted or replaced while it was being served, so nothing "
                "more can be saved. Listeners' pages keep their answers. Start the server again."
            )

    @contextmanager
    def read(self) -> Iterator[Transaction]:
        """One consistent view, which never holds up a writer."""
        with self._begin(self._reader) as transaction:
            yield transaction

    def write(self, job: Callable[[Transaction], T]) -> T:
        """Run `job` and return once its changes are on disk. If it raises, nothing changes."""
        return self._writer.submit(job).result()

    async def commit(self, job: Callable[[Transaction], T]) -> T:
        """`write`, for routes."""
        return await asyncio.wrap_future(self._writer.submit(job))

    def scrub(self, transaction: Transaction) -> None:
        """Once `transaction` commits, rid the database's files of all that it deleted."""
        self._scrubber.request(transaction)

    @property
    def scrub_pending(self) -> bool:
        return self._scrubber.pending
