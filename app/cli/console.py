"""Progress and warnings, on standard error. Results go to standard output."""

import json
import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ...stimuli.progress import STATUS_FILE_VARIABLE, Progress

_FIRST_LINE_SECONDS = 2
_LINE_SECONDS = 10
_STATUS_SECONDS = 0.5


def warn(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


@contextmanager
def progress(description: str) -> Iterator[Progress]:
    """A bar in a terminal, a line now and then in a log, or a status file for the dashboard."""
    if status_file := os.environ.get(STATUS_FILE_VARIABLE):
        yield _in_a_status_file(description, Path(status_file))
    elif sys.stderr.isatty():
        with _as_a_bar(description) as report:
            yield report
    else:
        with _as_lines(description) as report:
            yield report


@contextmanager
def _as_lines(description: str) -> Iterator[Progress]:
    """A thread writes them, so that one long step, such as a large fit, still shows that it goes on."""
    latest, finished = description, threading.Event()

    def report(done: int, total: int) -> None:
        nonlocal latest
        latest = f"{description}: {done:,} of {total:,}"

    def write_lines() -> None:
        wait = _FIRST_LINE_SECONDS
        while not finished.wait(wait):
            warn(f"{time.strftime('%H:%M:%S')} {latest}")
            wait = _LINE_SECONDS

    writer = threading.Thread(target=write_lines, daemon=True)
    writer.start()
    try:
        yield report
    finally:
        finished.set()
        writer.join()


def _in_a_status_file(description: str, path: Path) -> Progress:
    due = 0.0

    def write(done: int, total: int) -> None:
        nonlocal due
        if time.monotonic() >= due:
            due = time.monotonic() + _STATUS_SECONDS if total else 0.0
            with suppress(OSError):
                path.write_text(json.dumps({"doing": description, "done": done, "total": total}))

    write(0, 0)
    return write


@contextmanager
def _as_a_bar(description: str) -> Iterator[Progress]:
    """It appears with the first report."""
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress as Bar

    bar = Bar(console=Console(stderr=True))
    task = bar.add_task(escape(description))

    def report(done: int, total: int) -> None:
        bar.update(task, completed=done, total=total)
        bar.start()

    try:
        yield report
    finally:
        if bar.live.is_started:
            bar.stop()
