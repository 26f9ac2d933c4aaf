"""The sizes of the two studies, and the clock."""

import resource
import sys
import time
from collections import defaultdict
from contextlib import contextmanager, redirect_stdout
from io import BytesIO, StringIO
from itertools import cycle, product
from pathlib import Path

import pandas as pd
import psutil
import soundfile

from soundalike.app.cli.main import cli
from support.command import run

ROOT = Path(__file__).parents[2]
LISTENERS = 7
SIZES = {1: (4, 1), 100: (40, 10)}
"""Speakers and sentences at each scale."""
PATTERN = "{speaker_set}/{speaker}/{system}/{item}.flac"


def server_cpu(server):
    """With that of its finished jobs. The system counts it in ticks of 10 ms, so only a mean is exact."""
    return sum(psutil.Process(server.process.pid).cpu_times()[:4]) if hasattr(server, "process") else 0


def own_cpu():
    """With that of finished child processes."""
    return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


class Timings:
    def __init__(self, *, quiet=False):
        self.runs, self.quiet = defaultdict(list), quiet

    @contextmanager
    def of(self, label, cpu=own_cpu):
        before, started = cpu(), time.perf_counter()
        yield
        self.runs[label].append((cpu() - before, time.perf_counter() - started))
        if len(self.runs[label]) == 1 and not self.quiet:
            print(f"{label}: {self.runs[label][0][0]:.2f} CPU s", file=sys.stderr)

    def command(self, label, *arguments):
        with self.of(f"`{label}`"):
            run(*arguments)

    def started_command(self, label, *arguments):
        """In this process, and so without the second or so that Python and its imports take to start."""
        with self.of(label), redirect_stdout(StringIO()):
            status = cli([*map(str, arguments)], standalone_mode=False)
        assert not status, arguments

    def call(self, function, *arguments, **options):
        with self.of(f"`{function.__name__}()`"):
            return function(*arguments, **options)

    def mean(self, label):
        return pd.DataFrame(self.runs[label]).mean().tolist()


def as_flac(source):
    soundfile.write(encoded := BytesIO(), *soundfile.read(source), format="FLAC")
    return encoded.getvalue()


def write_recordings(folder, scale):
    speakers, items = SIZES[scale]
    sources = cycle(map(as_flac, sorted((ROOT / "stimuli/demo/audio").iterdir())))
    for speaker, system, item in product(range(speakers), ("original", "elm", "oak"), range(items)):
        file = folder / f"set{speaker % 2}" / f"v{speaker}" / system / f"line{item}.flac"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(next(sources))
