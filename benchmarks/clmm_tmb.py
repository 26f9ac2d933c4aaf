"""`clmm` beside the same model in R's TMB, in CPU seconds on one thread each.

    python benchmarks/clmm_tmb.py REFERENCE_DATA PEER WORK

PEER is a folder with `fit.R TABLE FIXED GROUPS`, which prints TMB's log-likelihood and CPU seconds. It
compiles its model into WORK on the first run. `Rscript` on the PATH needs TMB and RcppEigen, of which
conda-forge's builds are the quickest.
"""

import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import geometric_mean, median

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from soundalike.analysis.models import clmm

REFERENCE_TABLES = {
    "ratings/adank_clarity.csv": ("type", "listener,stimulus,listener:type"),
    "ratings/vcc2020_sim_jp_6000.csv": ("task*target_sex", "listener,system,stimulus"),
    "speech/trials.csv": ("speaker_set*system", "listener,speaker,stimulus,listener:system,speaker:system"),
    "ratings/simulated_sparse.csv": (
        "source*speaker_set*system",
        "listener,speaker,stimulus,recording,item,listener:source",
    ),
}


def paper_sized():
    """Simulated: 67 listeners rate 20 speakers, nested in two sets and three systems."""
    random = np.random.default_rng(1)
    listener, speaker = np.indices((67, 20)).reshape(2, -1)
    speaker_set, system = speaker // 10, np.repeat([0, 1, 2], [4, 3, 3])[speaker % 10]
    latent = random.normal(0, 1.1, 67)[listener] + random.normal(0, 0.6, 20)[speaker] + system - speaker_set
    latent += random.normal(0, 0.5, (67, 2))[listener, speaker_set] + random.logistic(size=len(latent))
    names = {"listener": listener, "speaker": speaker, "speaker_set": speaker_set, "system": system}
    return (
        pd.DataFrame(names).astype(str).radd("n").assign(rating=np.digitize(latent, [-2, -0.5, 1, 2.5]) + 1)
    )


def challenge(reference):
    """The naturalness ratings of the Voice Conversion Challenge 2020."""
    rows = pd.read_csv(reference / "tests/vcc2020_intra_english.csv").query(
        "valid == 1 and question == 'naturalness'"
    )
    rows["stimulus"] = "n" + rows.groupby(
        ["system", "source_speaker", "target_speaker", "sentence"], dropna=False
    ).ngroup().astype(str)
    return rows[["listener", "system", "stimulus"]].assign(rating=rows.score)


def jobs(reference, work):
    for name, model in REFERENCE_TABLES.items():
        yield reference / name, *model
    paper_sized().to_csv(work / "simulated_paper_size.csv", index=False)
    yield (
        work / "simulated_paper_size.csv",
        "speaker_set*system",
        "listener,speaker,listener:speaker_set,listener:system",
    )
    challenge(reference).to_csv(work / "vcc2020_naturalness.csv", index=False)
    yield work / "vcc2020_naturalness.csv", "system", "listener,stimulus,listener:system"


def ours(table, fixed, groups):
    """From the table in memory to the coefficients with their standard errors: the median of three."""
    formula = " + ".join([f"rating ~ {fixed}", *(f"(1|{group})" for group in groups.split(","))])
    data, times = pd.read_csv(table), []
    for _ in range(3):
        started = time.process_time()
        fit = clmm(data, formula)
        assert len(fit.coefficients)
        times.append(time.process_time() - started)
    return fit, median(times)


def main(reference, peer, work):
    work.mkdir(exist_ok=True)
    one_thread = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    print("| Table | Rows | TMB, CPU s | Soundalike, CPU s | Ratio | Log-likelihood minus TMB's |")
    print("|---|--:|--:|--:|--:|--:|")
    ratios = []
    for table, *model in jobs(reference, work):
        output = subprocess.check_output(["Rscript", peer / "fit.R", table, *model], cwd=work, env=one_thread)
        loglik, theirs = map(float, output.split()[-2:])
        with threadpool_limits(1):
            fit, seconds = ours(table, *model)
        ratios.append(theirs / seconds)
        figures = f"{theirs:.2f} | {seconds:.3f} | {ratios[-1]:.0f} | {fit.loglik - loglik:z.4f}"
        print(f"| {table.stem} | {fit.rows:,} | {figures} |", flush=True)
    print(f"\nSmallest ratio {min(ratios):.0f}; geometric mean {geometric_mean(ratios):.0f}.")


if __name__ == "__main__":
    main(*(Path(argument).resolve() for argument in sys.argv[1:]))
