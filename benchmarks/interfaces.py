"""Time the commands, the listener's routes and the Python entry points on a study, and on one 100× larger.

    python benchmarks/interfaces.py

Recordings and listeners both grow. The speech is the demo's; the answers are simulated.
Commands that need torch or a vendor are timed by embeddings.py, cloning.py and accent_training.py.
"""

import os
import resource
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import contextmanager
from dataclasses import replace
from itertools import cycle, product
from pathlib import Path

import httpx
import pandas as pd
import psutil
import soundfile

from soundalike.analysis.error_rates import error_rate
from soundalike.analysis.models import bootstrap, clmm, draw_ratings, likelihood_ratio_test, lmm
from soundalike.analysis.pipeline import analyse
from soundalike.analysis.ratings import analyse_ratings
from soundalike.analysis.results import Options, Question
from soundalike.app.exchange.analysis_inputs import read_inputs
from soundalike.app.exchange.dataset import read_dataset
from soundalike.app.exchange.report_files import write_report
from soundalike.app.exchange.tables import write_table
from soundalike.app.rehearsal.behaviour import Behaviour, Opinions
from soundalike.app.study.folder import StudyFolder
from soundalike.app.workspace.study import load_checked

ROOT = Path(__file__).parents[1]
sys.path.append(str(ROOT / "tests"))

from support.command import run  # noqa: E402
from support.server import Server, stored_step  # noqa: E402

LISTENERS, PAIRS_EACH, VISITORS = 7, 8, 10
SIZES = {1: (4, 1), 100: (40, 10)}
"""Speakers and sentences at each scale."""
FORMULA = "rating ~ speaker_set*system + (1|listener) + (1|stimulus)"
MAPPINGS = {
    "table": "listener: listener\nanswers: [{column: rating, question: similarity, stimulus: '{stimulus}'}]",
    "jspsych": "listener: listener\nanswers: [{column: response, question: similarity, stimulus: '{pair}'}]",
    "qualtrics": "answers: [{column: 'Q*', heading: '{stimulus} - *', question: similarity}]",
}


def own_cpu():
    """With that of finished child processes."""
    return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


class Timings:
    def __init__(self):
        self.runs = defaultdict(list)

    @contextmanager
    def of(self, label, cpu=own_cpu):
        before, started = cpu(), time.perf_counter()
        yield
        self.runs[label].append((cpu() - before, time.perf_counter() - started))
        if len(self.runs[label]) == 1:
            print(f"{label}: {self.runs[label][0][0]:.2f} CPU s", file=sys.stderr)

    def command(self, label, *arguments):
        with self.of(f"`{label}`"):
            run(*arguments)

    def call(self, function, *arguments, **options):
        with self.of(f"`{function.__name__}()`"):
            return function(*arguments, **options)

    def mean(self, label):
        return pd.DataFrame(self.runs[label]).mean().tolist()


def write_recordings(folder, speakers, items):
    sources = cycle(sorted((ROOT / "stimuli/demo/audio").iterdir()))
    for speaker, system, item in product(range(speakers), ("original", "elm", "oak"), range(items)):
        file = folder / f"set{speaker % 2}" / f"v{speaker}" / system / f"line{item}.flac"
        file.parent.mkdir(parents=True, exist_ok=True)
        soundfile.write(file, *soundfile.read(next(sources)))


def time_study(timings, scale):
    write_recordings(Path("recordings"), *SIZES[scale])
    pattern = "{speaker_set}/{speaker}/{system}/{item}.flac"
    timings.command("--help", "--help")
    timings.command("init", "init", "study", "--stimuli", "recordings", "--pattern", pattern, "--rehearsal")
    settings = Path("study/study.yaml")
    settings.write_text(settings.read_text().replace("per_listener: all", f"per_listener: {PAIRS_EACH}"))
    timings.command("check", "check", "study")
    timings.command("simulate", "simulate", "study", "--listeners", LISTENERS * scale)
    timings.command("export", "export", "study", "--out", "answers")
    timings.command("export --out NAME.xlsx", "export", "study", "--out", "answers.xlsx")
    timings.command("backup", "backup", "study", "--out", "backup.zip")
    timings.command("restore", "restore", "backup.zip", "restored")
    timings.command("analyze --bootstrap 0", "analyze", "study", "--out", "results", "--bootstrap", 0)
    timings.command("fit", "fit", "answers/trials.csv", FORMULA, "--where", "question=similarity")
    one_point = ("--listeners", LISTENERS * scale, "--speakers", SIZES[scale][0] // 2, "--studies", 5)
    timings.command("power --studies 5", "power", "study", *one_point)


def time_imports(timings, ratings):
    long = ratings[["listener", "stimulus", "rating"]]
    long.to_csv("table.csv", index=False)
    events = long.rename(columns={"stimulus": "pair", "rating": "response"})
    events = events.assign(
        trial_type="audio-button-response", trial_index=long.groupby("listener").cumcount()
    )
    events.to_csv("jspsych.csv", index=False)
    wide = long.pivot_table("rating", "listener", "stimulus").astype("Int64")
    names = [f"Q{number}" for number in range(wide.shape[1])]
    header = [
        ["ResponseId", *names],
        ["Response ID", *(f"{pair} - How similar?" for pair in wide.columns)],
        [f'{{"ImportId":"{name}"}}' for name in ("_recordId", *names)],
    ]
    wide.reset_index().set_axis(header, axis=1).to_csv("qualtrics.csv", index=False)
    for tool, mapping in MAPPINGS.items():
        Path(tool).mkdir()
        Path(tool, "mapping.yaml").write_text(mapping + "\nquestions: {similarity: {scale: [1, 2, 3, 4, 5]}}")
        timings.command(f"import {tool}", "import", tool, f"{tool}.csv", "--out", tool)


def time_routes(timings):
    """The CPU time is the server's, which the system counts in ticks of 10 ms: only the mean is exact."""
    folder = StudyFolder(Path("study"))
    opinions = Opinions(load_checked(folder.root).design, seed=2)
    server = Server(folder)
    with timings.of("`serve`, until it answers", lambda: server_cpu(server)):
        server.start()
    try:
        for number in range(VISITORS):
            with httpx.Client(base_url=server.url) as browser:
                visit(timings, server, browser, Behaviour(opinions, "careful", number, f"visitor {number}"))
    finally:
        server.stop()


def server_cpu(server):
    return sum(psutil.Process(server.process.pid).cpu_times()[:2]) if hasattr(server, "process") else 0


def visit(timings, server, browser, behaviour):
    def ask(label, url, body=None):
        method, route, *note = label.split(" ", 2)
        with timings.of(" ".join([f"`{method} {route}`", *note]), lambda: server_cpu(server)):
            return browser.request(method, url, json=body).raise_for_status()

    ask("GET /health", "health")
    ask("GET /", "")
    ask("GET /static/…", "static/listener/main.js")
    state = ask("POST /api/consent", "api/consent", {"agreed": True, "language": "en", "version": 1}).json()
    attempt = f"api/{state['key']}"
    while state["steps"]:
        view = state["steps"][0]
        step = stored_step(server.folder, state["key"], view["position"])
        for sound in view["audio"]:
            ask(f"GET /audio/… of {'a recording' if step.recordings else 'screening'}", sound)
        ask("GET /api/KEY", attempt)
        state = ask("PUT /api/KEY/STEP", f"{attempt}/{view['position']}", behaviour.answer(step).model_dump())
        state = state.json()
    ask("DELETE /api/KEY", attempt)


def time_python(timings, scale):
    """Returns the similarity ratings."""
    trials = timings.call(read_dataset, Path("answers/trials.csv")).trials
    timings.call(write_table, trials, Path("copy.csv"))
    ratings = trials[(trials["question"] == "similarity") & (trials["kind"] == "test")]
    inputs = timings.call(read_inputs, Path("study"))
    with timings.of("`analyse()`, similarity alone"):
        similarity = inputs.trials[inputs.trials["question"] == "similarity"]
        report = analyse(replace(inputs, trials=similarity), Options(bootstrap=0))
    timings.call(write_report, report, Path("again"))
    answers = ratings[ratings["listener"].isin(pd.read_csv("answers/trials.csv", dtype=str)["listener"])]
    timings.call(analyse_ratings, answers, Question("similarity"), Options(bootstrap=0))
    fit = timings.call(clmm, answers, FORMULA)
    timings.call(lmm, answers, FORMULA)
    with timings.of("`means().contrast().table()`"):
        fit.means("system", "speaker_set").contrast("speaker_set").table(family="sets")
    timings.call(fit.predict, answers)
    timings.call(likelihood_ratio_test, fit, clmm(answers, FORMULA.replace("*", "+")))
    timings.call(draw_ratings, answers, FORMULA, fit.parameters, seed=1)
    with timings.of("`bootstrap()`, 10 draws"):
        bootstrap(fit, 10, workers=1)
    error_rate("1 boat", "one boat")  # The first call loads the normaliser.
    timings.call(error_rate, "twenty grey boats left the quay " * scale, "20 gray goats left a key " * scale)
    return answers


def measure(scale):
    timings = Timings()
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        time_study(timings, scale)
        time_imports(timings, time_python(timings, scale))
        time_routes(timings)
        os.chdir(ROOT)
    return timings


if __name__ == "__main__":
    small, large = map(measure, SIZES)
    print(
        "| Interface | Small, CPU s | Small, wall s | Large, CPU s | Large, wall s |\n|---|--:|--:|--:|--:|"
    )
    for label in small.runs:
        figures = (*small.mean(label), *large.mean(label))
        print("|", label, *(f"| {seconds:.{2 if seconds > 0.1 else 3}f}" for seconds in figures), "|")
