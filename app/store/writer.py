"""The one thread that writes. Jobs that arrive together share a commit, and hear back only after it."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import AbstractContextManager
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

from ...stimuli.errors import UnavailableError
from .transaction import Transaction

T = TypeVar("T")
_Job = tuple[Callable[[Transaction], Any], Future[Any]]
_GROUP_LIMIT = 64
_IDLE_SECONDS = 1.0


class Writer:
    def __init__(
        self, begin: Callable[[], AbstractContextManager[Transaction]], between_commits: Callable[[], None]
    ) -> None:
        self._begin = begin
        self._between_commits = between_commits
        self._jobs: SimpleQueue[_Job | None] = SimpleQueue()
        self._stopped = False
        self._submitting = threading.Lock()
        self._thread = threading.Thread(target=self._work, name="writer", daemon=True)
        self._thread.start()

    def submit(self, job: Callable[[Transaction], T]) -> Future[T]:
        """A job may run twice, if one that shared its transaction failed. Only one run is committed."""
        future: Future[T] = Future()
        future.set_running_or_notify_cancel()  # A listener who hangs up does not take an answer back.
        with self._submitting:
            if self._stopped:
                raise UnavailableError("The study's database has been closed.")
            self._jobs.put((job, future))
        return future

    def stop(self) -> None:
        with self._submitting:
            self._stopped = True
            self._jobs.put(None)
        self._thread.join()

    def _work(self) -> None:
        stopping = False
        while not stopping:
            group: list[_Job] = []
            try:
                job = self._jobs.get(timeout=_IDLE_SECONDS)
                while job is not None:
                    group.append(job)
                    if len(group) == _GROUP_LIMIT:
                        break
                    job = self._jobs.get_nowait()
                stopping = job is None
            except Empty:
                pass
            if group:
                self._commit(group)
            self._between_commits()

    def _commit(self, group: list[_Job]) -> None:
        try:
            with self._begin() as transaction:
                results = [job(transaction) for job, _ in group]
        except Exception as error:
            if len(group) == 1:
                group[0][1].set_exception(error)
            else:
                for member in group:
                    self._commit([member])
        else:
            for (_, future), result in zip(group, results, strict=True):
                future.set_result(result)
