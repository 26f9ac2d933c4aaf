"""The CPU time and peak memory of `soundalike analyze` as a command, imports and figures included.

    python benchmarks/analyze.py REFERENCE_DATA [JOB ...] [--command "soundalike"] [--keep FOLDER]

Studies other than the reference data are simulated. `--command` times another installation on the same
tables, and `--keep` saves the tables and reports.
"""

import argparse
import os
import shlex
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.command import SOUNDALIKE
from support.simulated_results import distances, noise, paper_study, ratings, saved, speakers


def paper(folder, reference, listeners=67):
    cells = speakers()
    saved(folder, paper_study(cells, listeners, round(listeners * 71 / 67)), distances=distances(cells))
    return [folder, "--distances", folder / "distances.csv"]


def written(rows, folder):
    folder.mkdir(parents=True, exist_ok=True)
    rows.to_csv(folder / "ratings.csv", index=False)
    return [folder / "ratings.csv"]


def vcc2020(folder, reference):
    rows = pd.read_csv(reference / "tests/vcc2020_intra_english.csv", keep_default_na=False).query(
        "valid == 1"
    )
    rows = rows.rename(columns={"target_speaker": "speaker", "sentence": "item", "score": "rating"})
    stimulus = rows[["system", "speaker", "source_speaker", "item"]].agg("/".join, axis=1)
    return written(
        rows[["listener", "question", "system", "speaker", "item", "rating"]].assign(stimulus=stimulus),
        folder,
    )


def many_systems(folder, reference, *, systems, recordings, listeners, each, voices=20):
    """Each recording is rated by `each` listeners drawn at random."""
    random = np.random.default_rng(1)
    numbers = np.arange(recordings)
    line = numbers // systems
    stimuli = pd.DataFrame(
        {"stimulus": numbers, "system": numbers % systems, "speaker": line % voices, "item": line}
    ).apply(lambda column: column.name[:2] + column.astype(str))
    rows = stimuli.iloc[np.repeat(numbers, each)].reset_index(drop=True)
    raters = np.concatenate([random.choice(listeners, each, replace=False) for _ in numbers])
    rows["listener"] = [f"L{number}" for number in raters]
    latent = noise(random, rows, 1.2, "system") + noise(random, rows, 0.9, "listener")
    latent += noise(random, rows, 0.5, "stimulus") + noise(random, rows, 0.3, "speaker")
    latent += noise(random, rows, 0.3, "listener", "system") + noise(random, rows, 0.2, "speaker", "system")
    return written(rows.assign(question="naturalness", rating=ratings(random, latent)), folder)


def sparse_pairs(folder, reference, *, voices, items, listeners, each):
    """The paper's two questions, on pairs of which each listener hears a few; a tenth more are excluded."""
    random = np.random.default_rng(1)
    cells = speakers(per_set=voices // 2, crossed=True)
    pairs = cells.merge(pd.DataFrame({"item": [f"line{number}" for number in range(items)]}), how="cross")
    pairs["stimulus"] = pairs["speaker"] + "/" + pairs["system"] + "/" + pairs["item"]
    study = paper_study(cells.head(1), listeners, listeners // 10)
    people = study.listeners["listener"]
    dealt = np.concatenate([random.choice(len(pairs), each, replace=False) for _ in people])
    rows = pairs.iloc[dealt].assign(listener=np.repeat(people.to_numpy(), each), kind="test", rehearsal=True)

    def rated(rows, latent):
        latent = latent + noise(random, rows, 1.1, "listener") + noise(random, rows, 0.5, "speaker")
        return rows.assign(rating=ratings(random, latent + noise(random, rows, 0.4, "recording")))

    similarity = rated(rows.assign(recording=rows["stimulus"]), 1.0 * (rows["system"] != "alder").to_numpy())
    rows["heard_first"] = random.choice(["original", "clone"], len(rows))
    rows = rows.merge(pd.DataFrame({"source": ["original", "clone"]}), how="cross")
    clone = rows["source"] == "clone"
    rows["recording"] = rows["stimulus"].where(clone, rows["speaker"] + "/original/" + rows["item"])
    rows["sentence_exposure"] = 1.0 + (rows["source"] != rows["heard_first"])
    parts = {"similarity": similarity.assign(recording=""), "intelligibility": rated(rows, clone.to_numpy())}
    trials = pd.concat([part.assign(question=name) for name, part in parts.items()], ignore_index=True)
    return [saved(folder, type(study)(trials.fillna({"source": ""}), study.listeners, study.codebook))]


MEDIUM = {"systems": 12, "recordings": 1200, "listeners": 60, "each": 4}
JOBS = {
    "paper": paper,
    "vcc2020": vcc2020,
    "60000-ratings": partial(many_systems, systems=26, recordings=20_000, listeners=270, each=3),
    "800-pairs": lambda folder, reference: [reference / "ratings/simulated_sparse.csv"],
    "4500-pairs": partial(sparse_pairs, voices=300, items=5, listeners=1200, each=20),
    "120-systems": partial(many_systems, systems=120, recordings=1000, listeners=40, each=4),
    "paper-10x-listeners": partial(paper, listeners=670),
    "medium": partial(many_systems, **MEDIUM),
    "medium-10x-listeners": partial(many_systems, **MEDIUM | {"listeners": 600, "each": 40}),
    "medium-10x-stimuli": partial(many_systems, **MEDIUM | {"recordings": 12_000}),
    "medium-10x-systems": partial(many_systems, **MEDIUM | {"systems": 120, "recordings": 12_000}),
}


def measure(command):
    """CPU seconds, with those of its workers, and the main process's peak memory in MB."""
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"analyze failed: {command}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("reference", type=Path)
    parser.add_argument("jobs", nargs="*", help=f"any of {', '.join(JOBS)}; all by default")
    parser.add_argument("--command", type=shlex.split, default=SOUNDALIKE)
    parser.add_argument("--keep", type=Path)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for name in arguments.jobs or JOBS:
            folder = (arguments.keep or Path(scratch)) / name
            inputs = JOBS[name](folder, arguments.reference)
            cpu, memory = measure([*arguments.command, "analyze", *inputs, "--out", folder / "report"])
            print(f"{name:22} {cpu:6.1f} CPU s {memory:6.0f} MB", flush=True)


if __name__ == "__main__":
    main()
