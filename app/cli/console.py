"""Progress and warnings, on standard error. Results go to standard output."""

import json
import os
import sys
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
        yield _as_lines(description)


def _at_intervals(report: Progress, *, first: float, then: float) -> Progress:
    """Passes a report on after `first` seconds, and from there on at most once in `then` seconds."""
    due = time.monotonic() + first

    def when_due(done: int, total: int) -> None:
        nonlocal due
        if time.monotonic() >= due:
            due = time.monotonic() + then
            report(done, total)

    return when_due


def _as_lines(description: str) -> Progress:
    def line(done: int, total: int) -> None:
        warn(f"{time.strftime('%H:%M:%S')} {description}: {done:,} of {total:,}")

    return _at_intervals(line, first=_FIRST_LINE_SECONDS, then=_LINE_SECONDS)


def _in_a_status_file(description: str, path: Path) -> Progress:
    def write(done: int, total: int) -> None:
        with suppress(OSError):
            path.write_text(json.dumps({"doing": description, "done": done, "total": total}))

    write(0, 0)
    return _at_intervals(write, first=0, then=_STATUS_SECONDS)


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
