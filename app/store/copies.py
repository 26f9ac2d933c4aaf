"""The copies of answers that Soundalike keeps outside the database, and how an erasure reaches them.

A copy that cannot be deleted, as when it is open on Windows, stays marked until `sweep` succeeds: a job's
folder by having no label, and a backup by a `.erase` file beside it.
"""

import logging
import shutil
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Literal
from zipfile import BadZipFile, ZipFile

from filelock import BaseFileLock, FileLock, Timeout
from pydantic import BaseModel, ValidationError
from sqlalchemy import select

from ..study.folder import StudyFolder
from ..study.runs.steps import TRIALS
from .store import Store
from .tables import listeners, steps
from .transaction import Transaction

LABEL = "began"
"""The file in a job's folder that holds its `Contents`. It is as old as the job."""
UNFINISHED_NOTE = "unfinished"
"""The file in `backing_up` that holds the path of the half-written zip."""
_PATIENCE_SECONDS = 1.0

Holds = Literal["listeners", "trials", "nothing"]


class Contents(BaseModel):
    """Whose data a copy may hold: of every listener, of those who have answered a trial, or nobody's."""

    holds: Holds = "listeners"
    last_listener: int | None = None
    """None while the copy is being made."""

    @classmethod
    def read(cls, label: bytes) -> "Contents":
        """A copy that does not say may hold anybody."""
        try:
            return cls.model_validate_json(label)
        except ValidationError:
            return cls()

    def may_hold(self, listener_id: int, *, has_trials: bool) -> bool:
        if self.holds == "nothing" or (self.holds == "trials" and not has_trials):
            return False
        return self.last_listener is None or listener_id <= self.last_listener


def erase_everywhere(store: Store, listener_id: int, wipe: Callable[[Transaction], None]) -> list[str]:
    """Commit `wipe`, scrub the database's files, and delete every copy that may hold the listener.

    Returns, in words, each place that may still hold them.
    """
    folder = store.folder
    with store.read() as transaction:
        listener = transaction.execute(select(listeners).where(listeners.c.id == listener_id)).one()
        answered = (steps.c.listener_id == listener_id, steps.c.answered_at.is_not(None))
        trial = select(steps.c.position).where(*answered, steps.c.kind.in_(TRIALS)).limit(1)
        has_trials = not listener.preview and transaction.execute(trial).first() is not None

    def held_in(contents: Contents) -> bool:
        return not (listener.erased or listener.preview) and contents.may_hold(
            listener_id, has_trials=has_trials
        )

    def wipe_and_scrub(transaction: Transaction) -> None:
        wipe(transaction)
        if not listener.erased:
            store.scrub(transaction)

    _mark(folder, held_in)  # Also beforehand, so that a crash after the commit forgets none.
    store.write(wipe_and_scrub)
    _mark(folder, held_in)
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while (left := sweep(folder)) and time.monotonic() < deadline:
        time.sleep(0.1)  # A job needs a moment to end and let go of its files.
    places = [f"{path}, which could not be deleted and will be tried again" for path in left]
    if folder.backing_up.exists():
        places.append("The backup that is being made just now")
    own_backups = (path for path in folder.backups.glob("*.zip") if path not in left)
    places += [f"{path}, a backup of your own" for path in own_backups if held_in(_of_backup(path))]
    for place in places:
        logging.getLogger("uvicorn.error").warning("An erasure did not reach: %s.", place)
    store.write(lambda transaction: None)  # Waits its turn behind the scrub.
    if store.scrub_pending:
        places.append("The database's own files, until they are rewritten within some minutes")
    if not isinstance(store.location, Path):
        places.append("PostgreSQL's write-ahead log, until PostgreSQL reuses it")
    return places


def _of_backup(archive: Path) -> Contents:
    try:
        with ZipFile(archive) as zipped:
            return Contents.read(zipped.comment)
    except (BadZipFile, OSError):
        return Contents()


def _mark(folder: StudyFolder, held_in: Callable[[Contents], bool]) -> None:
    for label in folder.reports.glob(f"*/{LABEL}"):
        with suppress(FileNotFoundError):
            if held_in(Contents.read(label.read_bytes())):
                label.unlink()
    for archive in folder.backups.glob("before-upgrade-*.zip"):
        if held_in(_of_backup(archive)):
            archive.with_suffix(".erase").touch()


def sweep(folder: StudyFolder) -> list[Path]:
    """Delete the copies that are marked, and what a killed backup left. Returns those that remain."""
    unlabelled = [job for job in folder.reports.glob("[!.]*/") if not (job / LABEL).exists()]
    for job in unlabelled:
        shutil.rmtree(job, ignore_errors=True)
    marked = [mark.with_suffix(".zip") for mark in folder.backups.glob("*.erase")]
    for archive in marked:
        with suppress(OSError):
            archive.unlink(missing_ok=True)
            archive.with_suffix(".erase").unlink()
    if folder.backing_up.exists():
        with suppress(Timeout), backup_lock(folder).acquire(timeout=0):
            clear_unfinished_backup(folder)
            marked.append(folder.backing_up)
    return [path for path in (*unlabelled, *marked) if path.exists()]


def backup_lock(folder: StudyFolder) -> BaseFileLock:
    return FileLock(folder.data / "backup.lock")


def clear_unfinished_backup(folder: StudyFolder) -> None:
    """For whoever holds `backup_lock`."""
    with suppress(OSError):
        if (note := folder.backing_up / UNFINISHED_NOTE).exists():
            Path(note.read_text("utf-8")).unlink(missing_ok=True)
        shutil.rmtree(folder.backing_up)
