"""Running long work in one low-priority subprocess at a time for each study, whichever worker was asked.

A job's state is on disk, under the study's `reports` folder:

    making-JOB-XXXX/    its working directory; it counts as running only while the lock is held
    JOB/                the same folder once it has succeeded
    JOB.failed          why it has not

Commands write by relative paths, and nothing can be made in a deleted directory. So once an erasure has
removed a job's folder (`store.copies`), a job that read the erased answers cannot put them back.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil
from filelock import BaseFileLock, FileLock, Timeout
from pydantic import BaseModel, ValidationError

from ....stimuli.errors import InputError, UnavailableError
from ....stimuli.progress import STATUS_FILE_VARIABLE
from ...store.copies import LABEL, Contents, Holds, sweep
from ...store.engines import URL_VARIABLE, postgres_url
from ...store.setup import last_listener
from ...store.store import is_locked
from ...study.folder import StudyFolder

SOUNDALIKE = "soundalike.app.cli.main"
_STOP, _PROGRESS, _MESSAGES = "stop", "progress", "messages"
"""Files in a job's working directory."""
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_LOWEST_PRIORITY = getattr(psutil, "IDLE_PRIORITY_CLASS", 19)
"""Only Windows has classes of priority."""
_WATCH_SECONDS = 0.2


@dataclass(frozen=True)
class Job:
    name: str
    commands: Sequence[Sequence[str]]
    """Each is a Python module and its arguments. They run in turn, in an empty folder."""
    holds: Holds = "nothing"
    """Whose data the job's files hold, and so whose erasure deletes them."""
    own_database: bool = False
    """Whether it makes a study of its own, which must keep out of the served study's PostgreSQL database."""


class JobProgress(BaseModel):
    doing: str
    done: int
    total: int


@dataclass(frozen=True)
class JobStatus:
    running: bool
    progress: JobProgress | None
    began_at: float | None
    """Of the last run that succeeded. Its files hold no later answer."""
    files: dict[str, Path]
    remarks: list[str]
    """What the commands of that run said on the way."""
    failure: str


def _lock(folder: StudyFolder) -> BaseFileLock:
    return FileLock(folder.data / "job.lock", thread_local=False)


def status(folder: StudyFolder, name: str) -> JobStatus:
    work = next(folder.reports.glob(f"making-{name}-*"), None)
    running = work is not None and is_locked(_lock(folder))
    progress, began_at, files, remarks, failure = None, None, {}, [], ""
    if work and running:
        with suppress(OSError, ValidationError):
            progress = JobProgress.model_validate_json((work / _PROGRESS).read_bytes())
    with suppress(FileNotFoundError):
        began_at = (folder.reports / name / LABEL).stat().st_mtime
        made = (path for depth in ("*.*", "*/*.*") for path in sorted((folder.reports / name).glob(depth)))
        files = {path.name: path for path in made}
        remarks = (folder.reports / name / _MESSAGES).read_text("utf-8", "replace").splitlines()
    with suppress(FileNotFoundError):
        failure = (folder.reports / f"{name}.failed").read_text("utf-8")
    return JobStatus(running, progress, began_at, files, remarks, failure)


def forget_failure(folder: StudyFolder, name: str) -> None:
    (folder.reports / f"{name}.failed").unlink(missing_ok=True)


def stop(folder: StudyFolder) -> None:
    """Whichever worker runs the job ends it. Returns when it has, or after a few seconds."""
    for work in folder.reports.glob("making-*"):
        with suppress(FileNotFoundError):
            (work / _STOP).touch()
    with suppress(Timeout), _lock(folder).acquire(timeout=5):
        pass


def _end_with_children(process: psutil.Process) -> None:
    with suppress(psutil.NoSuchProcess):
        process.suspend()  # So that it starts no further worker.
        for member in (*process.children(recursive=True), process):
            with suppress(psutil.NoSuchProcess):
                member.kill()


class Runner(threading.Thread):
    """Holds the lock while a job's commands run, and publishes what they made."""

    def __init__(self, folder: StudyFolder, job: Job) -> None:
        super().__init__(name="job", daemon=True)
        self._folder, self._job, self._lock = folder, job, _lock(folder)
        self._failed = folder.reports / f"{job.name}.failed"
        self._stopped = False

    def start(self) -> None:
        reports = self._folder.reports
        try:
            self._lock.acquire(timeout=_WATCH_SECONDS)
        except Timeout:
            raise InputError("Another job of this study is running. Wait until it is ready.") from None
        try:
            for abandoned in reports.glob("*making-*"):  # By a server that was killed.
                shutil.rmtree(abandoned, ignore_errors=True)
            reports.mkdir(exist_ok=True)
            forget_failure(self._folder, self._job.name)
            # Hidden until it has its label, since a folder without one is swept away.
            new = Path(tempfile.mkdtemp(prefix=f".making-{self._job.name}-", dir=reports)).resolve()
            (new / LABEL).write_text(Contents(holds=self._job.holds).model_dump_json())
            self._work = new.rename(new.with_name(new.name.removeprefix(".")))
            super().start()
        except BaseException:
            self._lock.release()
            raise

    def cancel(self) -> None:
        self._stopped = True
        self.join()

    def _wanted(self) -> bool:
        self._stopped = self._stopped or (self._work / _STOP).exists()
        return not self._stopped and (self._work / LABEL).exists()

    def run(self) -> None:
        try:
            for command in self._job.commands:
                self._run(command)
            self._publish()
        except (InputError, UnavailableError, OSError) as error:
            why = str(error) if self._wanted() else "A listener was erased meanwhile. Make it again."
            if not self._stopped:
                with suppress(OSError):
                    self._failed.write_text(why, "utf-8")
        finally:
            shutil.rmtree(self._work, ignore_errors=True)
            self._lock.release()

    def _publish(self) -> None:
        folder, label = self._folder, self._work / LABEL
        contents = Contents(
            holds=self._job.holds, last_listener=last_listener(postgres_url(folder) or folder.database)
        )
        began = label.stat()
        with label.open("r+") as file:  # Which fails if an erasure has taken the label away.
            file.write(contents.model_dump_json())
            file.truncate()
        os.utime(label, ns=(began.st_atime_ns, began.st_mtime_ns))
        (folder.reports / self._job.name / LABEL).unlink(missing_ok=True)
        sweep(folder)
        self._work.rename(folder.reports / self._job.name)

    def _run(self, command: Sequence[str]) -> None:
        environment = {
            **os.environ,
            **_ONE_THREAD,
            STATUS_FILE_VARIABLE: _PROGRESS,
            # The workbook's temporary files hold answers too, so they belong where an erasure finds them.
            "TMPDIR": str(self._work),
        }
        if self._job.own_database:
            environment.pop(URL_VARIABLE, None)
        # A file, not a pipe, which a worker that outlived the command would keep open.
        with (self._work / _MESSAGES).open("a+", encoding="utf-8", errors="replace") as messages:
            own_start = messages.tell()
            process = subprocess.Popen(
                [sys.executable, "-P", "-m", *command],
                cwd=self._work,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=messages,
            )
            tree = psutil.Process(process.pid)
            with suppress(psutil.Error):
                tree.nice(_LOWEST_PRIORITY)
            while process.poll() is None:
                if not self._wanted():
                    _end_with_children(tree)
                with suppress(subprocess.TimeoutExpired):
                    process.wait(_WATCH_SECONDS)
            if process.returncode:
                messages.seek(own_start)
                raise InputError(messages.read().strip()[-2000:] or "It ended, perhaps for want of memory.")


def cancel_all() -> None:
    """When this process shuts down."""
    for thread in threading.enumerate():
        if isinstance(thread, Runner):
            thread.cancel()
