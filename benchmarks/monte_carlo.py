"""Error rates of tests and intervals over simulated studies, each with its 99% Monte Carlo interval.

A scenario is a function from a random generator to the outcomes of one study, by name:

    def coin(random):
        test = scipy.stats.ttest_1samp(random.normal(size=10), 0)
        return {"t test": rejects(test.pvalue), "t interval": covers(*test.confidence_interval(), 0)}

    main({"coin": coin}, seed=1, studies=500)

A figure fails when its whole interval lies outside the band: 3% to 7% for a test, 92% to 98% for an interval.
"""

import argparse
import json
import sys
import time
import traceback
import zlib
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats

BANDS = {
    "rejects": (0.03, 0.07),
    "rejects at most": (0.0, 0.07),
    "covers": (0.92, 0.98),
    "covers at least": (0.92, 1.0),
}
CONFIDENCE = 0.99


def rejects(p, *, may_be_conservative=False):
    """The share of these true null hypotheses that were rejected at 5%. One without a p is left out."""
    p = np.atleast_1d(np.asarray(p, dtype=float))
    return _outcome("rejects at most" if may_be_conservative else "rejects", p[~np.isnan(p)] < 0.05)


def covers(lower, upper, truth, *, may_be_conservative=False):
    """The share of these intervals that hold their true value. One without limits is left out."""
    lower, upper, truth = np.broadcast_arrays(*np.atleast_1d(lower, upper, truth))
    held = ((lower <= truth) & (truth <= upper))[~np.isnan(lower)]
    return _outcome("covers at least" if may_be_conservative else "covers", held)


def _outcome(band, hits):
    return {"band": band, "share": float(hits.mean()) if len(hits) else None}


def monte_carlo_interval(shares):
    """Exact where each study gave one outcome. Otherwise the studies are the independent units."""
    if shares.isin([0, 1]).all():
        return tuple(stats.binomtest(int(shares.sum()), len(shares)).proportion_ci(CONFIDENCE))
    return tuple(np.clip(stats.t.interval(CONFIDENCE, len(shares) - 1, shares.mean(), shares.sem()), 0, 1))


def summarise(studies):
    """A row for each scenario and outcome."""
    outcomes = pd.DataFrame(
        {"scenario": study["scenario"], "outcome": name, **outcome}
        for study in studies
        for name, outcome in study["outcomes"].items()
    )
    rows = []
    for (scenario, name, band), own in outcomes.groupby(["scenario", "outcome", "band"], sort=False):
        shares = own["share"].dropna().astype(float)
        lower, upper = monte_carlo_interval(shares) if len(shares) > 1 else (0, 1)
        lowest, highest = BANDS[band]
        rows.append(
            {
                "scenario": scenario,
                "outcome": name,
                "band": band,
                "rate": f"{shares.mean():.1%}",
                "99% interval": f"{lower:.1%} to {upper:.1%}",
                "studies": len(shares),
                "no result": len(own) - len(shares),
                "verdict": "FAILS" if upper < lowest or lower > highest else "holds",
            }
        )
    return pd.DataFrame(rows)


def simulate(name, scenario, seed, index):
    """One study, which depends on nothing but these arguments."""
    started = time.process_time()
    outcomes = scenario(np.random.default_rng([seed, zlib.crc32(name.encode()), index]))
    seconds = time.process_time() - started
    return {"scenario": name, "seed": seed, "index": index, "seconds": seconds, "outcomes": outcomes}


def main(scenarios, *, seed, studies, description=None):
    """Run from the command line, a study of each scenario in turn. Exits with an error if a figure fails."""
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("scenarios", nargs="*", help=f"any of {', '.join(scenarios)}; all by default")
    parser.add_argument("--studies", type=int, default=studies, help="of each scenario")
    parser.add_argument("--seed", type=int, default=seed)
    parser.add_argument(
        "--log", type=Path, help="keeps each study's outcomes, so that a run can be continued"
    )
    arguments = parser.parse_args()
    names = arguments.scenarios or list(scenarios)
    log = arguments.log
    earlier = [json.loads(line) for line in log.read_text().splitlines()] if log and log.is_file() else []
    done = [study for study in earlier if study["seed"] == arguments.seed and study["scenario"] in names]
    known = {(study["scenario"], study["index"]) for study in done}
    crashed = []
    for index in range(arguments.studies):
        for name in names:
            if (name, index) in known:
                continue
            try:
                done.append(simulate(name, scenarios[name], arguments.seed, index))
            except Exception:  # A long run goes on, and ends by naming the study.
                traceback.print_exc()
                crashed.append(f"{name} {index}")
                continue
            if log:
                with log.open("a") as file:
                    print(json.dumps(done[-1]), file=file)
    table = summarise(sorted(done, key=lambda study: names.index(study["scenario"])))
    print(table.to_string(index=False))
    seconds = pd.DataFrame(done).groupby("scenario", sort=False)["seconds"].sum()
    print(f"\nCPU seconds: {seconds.round().astype(int).to_dict()}")
    if crashed:
        sys.exit(f"These studies raised an error: {', '.join(crashed)}.")
    failed = table[table["verdict"] == "FAILS"]
    sys.exit(f"{len(failed)} of {len(table)} figures fail." if len(failed) else 0)
