"""Time the commands, the routes and the Python entry points on a study, and on one 100× larger.

    python benchmarks/interfaces.py [paired] [standard] [lab]        by default, all three

Recordings and listeners both grow. The speech is the demo's; the answers are simulated.
Commands that need torch or a vendor are timed by embeddings.py, cloning.py and accent_training.py.
"""

import sys
import tempfile
from contextlib import chdir
from dataclasses import replace
from pathlib import Path

import pandas as pd
from interface_parts.common import LISTENERS, PATTERN, SIZES, Timings, write_recordings
from interface_parts.importers import time_drafted_imports, time_imports
from interface_parts.lab_pages import time_lab
from interface_parts.listener_routes import time_routes
from interface_parts.standard_tests import time_standard_tests

from soundalike.analysis.error_rates import error_rate
from soundalike.analysis.models import bootstrap, clmm, draw_ratings, likelihood_ratio_test, lmm
from soundalike.analysis.pipeline import analyse
from soundalike.analysis.ratings import analyse_ratings
from soundalike.analysis.results import Options, Question
from soundalike.app.exchange.analysis_inputs import read_inputs
from soundalike.app.exchange.dataset import read_dataset
from soundalike.app.exchange.report_files import write_report
from soundalike.app.exchange.tables import write_table

PAIRS_EACH, VISITORS = 8, 10
FORMULA = "rating ~ speaker_set*system + (1|listener) + (1|stimulus)"


def time_study(timings, scale):
    write_recordings(Path("recordings"), scale)
    timings.command("--help", "--help")
    timings.command("init", "init", "study", "--stimuli", "recordings", "--pattern", PATTERN, "--rehearsal")
    settings = Path("study/study.yaml")
    settings.write_text(settings.read_text().replace("per_listener: all", f"per_listener: {PAIRS_EACH}"))
    timings.command("check", "check", "study")
    timings.command("simulate", "simulate", "study", "--listeners", LISTENERS * scale)
    timings.command("export", "export", "study", "--out", "answers")
    timings.command("export --out NAME.xlsx", "export", "study", "--out", "answers.xlsx")
    timings.command("backup", "backup", "study", "--out", "backup.zip")
    timings.command("restore", "restore", "backup.zip", "restored")
    timings.command("analyze", "analyze", "study", "--out", "results")
    timings.command("fit", "fit", "answers/trials.csv", FORMULA, "--where", "question=similarity")
    per_set = max(3, SIZES[scale][0] // 2)
    one_point = ("--listeners", LISTENERS * scale, "--speakers", per_set, "--studies", 5)
    timings.command("power --studies 5", "power", "study", *one_point)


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


def time_paired(timings, scale):
    time_study(timings, scale)
    ratings = time_python(timings, scale)
    time_imports(timings, ratings)
    time_drafted_imports(timings, ratings)
    time_routes(timings, Path("study"), VISITORS)


PARTS = {"paired": time_paired, "standard": time_standard_tests, "lab": time_lab}


def measure(part, scale):
    timings = Timings()
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        part(timings, scale)
    return timings


if __name__ == "__main__":
    print("| Interface | Small, CPU s | Small, wall s | Large, CPU s | Large, wall s |")
    print("|---|--:|--:|--:|--:|")
    for name in sys.argv[1:] or PARTS:
        small, large = (measure(PARTS[name], scale) for scale in SIZES)
        for label in small.runs:
            figures = (*small.mean(label), *large.mean(label))
            print("|", label, *(f"| {seconds:.{2 if seconds > 0.1 else 3}f}" for seconds in figures), "|")
