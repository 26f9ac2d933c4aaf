"""Each standard test, from its template to its report, with a tenth of the large study's listeners."""

from pathlib import Path

from soundalike.app.workspace.starter import copy_study
from soundalike.app.workspace.workspace import Workspace

from .common import LISTENERS, PATTERN, Timings, write_recordings
from .listener_routes import time_routes

TEMPLATES = ("mos", "smos", "cmos", "ab", "abx", "mushra", "same-different", "real-fake")
ROUTES = ("`PUT /api/KEY/STEP`", "`GET /audio/…` of a recording")


def time_standard_tests(timings, scale):
    write_recordings(Path("recordings"), scale)
    making = ("init", "source", "--stimuli", "recordings", "--pattern", PATTERN)
    timings.started_command("`init --template mos`", *making, "--template", "mos")
    listeners = max(LISTENERS, LISTENERS * scale // 10)
    for template in TEMPLATES:
        study = Path(template)
        copy_study(Path("source"), study, rehearsal=True)
        workspace = Workspace(study)
        workspace.use_template(template, revision=workspace.read_settings().revision)
        for command, *options in (
            ("check",),
            ("simulate", "--listeners", listeners),
            ("export", "--out", f"{template}-answers"),
            ("analyze", "--out", f"{template}-report"),
            ("power", "--listeners", listeners, "--studies", 5, "--out", f"{template}-power"),
        ):
            timings.started_command(f"{template}: `{command}`", command, study, *options)
        routes = Timings(quiet=True)
        time_routes(routes, study, visitors=1)
        for label in ROUTES:
            timings.runs[f"{template}: {label}"] = routes.runs[label]
