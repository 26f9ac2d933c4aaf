"""The approximation for very large crossed designs beside the exact fit, on 20 varied simulated tables.

    python benchmarks/clmm_approximation.py

The tables are smaller than those that are approximated by default, and some are denser, which is harder for
the approximation. Exits with an error if an estimate moves by 0.1 SE, or a standard error by 5%.
"""

import sys

import numpy as np
import pandas as pd

from soundalike.analysis.models import clmm, lmm
from soundalike.analysis.models.factorisation import ordering

TABLES = 20
GROUPS = (
    "(1|listener) + (1|listener:system) + (1|listener:speaker_set) + (0+speaker_set||speaker) "
    "+ (1|speaker:system) + (1|stimulus) + (1|item)"
)


def table(seed):
    random = np.random.default_rng(seed)
    speakers, systems, items = random.choice([30, 45, 80]), random.choice([2, 3]), random.choice([3, 5])
    listeners, stimuli = random.choice([120, 250, 400]), speakers * systems * items
    answers = random.poisson(random.choice([6, 12, 30]), listeners) + 1
    listener = np.repeat(np.arange(listeners), answers)
    stimulus = random.choice(
        stimuli, len(listener), p=random.dirichlet(np.full(stimuli, random.choice([2, 50])))
    )
    speaker, system, item = np.unravel_index(stimulus, (speakers, systems, items))
    accented = speaker < random.choice([0.25, 0.5]) * speakers

    def varying(sds, *levels):
        return random.choice(sds) * random.standard_t(6, [level.max() + 1 for level in levels])[levels]

    score = 0.5 * system - 0.7 * accented + varying([0.5, 1.1, 2], listener) + random.logistic(size=len(item))
    score += varying([0, 0.5, 1], listener, system) + varying([0, 0.6], listener, accented.astype(int))
    score += varying([0.2, 0.6, 1], speaker) * np.where(accented, random.choice([1, 2]), 1)
    score += varying([0, 0.4], speaker, system) + varying([0, 0.4, 0.8], stimulus) + varying([0, 0.4], item)
    cuts = [[-2, -0.7, 0.7, 2], [-4.5, -3.5, -2.5, -1], [0]][seed % 3]  # Even, near the ceiling, or binary.
    names = {"listener": listener, "stimulus": stimulus, "speaker": speaker, "system": system, "item": item}
    rows = pd.DataFrame({**names, "speaker_set": accented}).astype(str)
    return rows.assign(score=score, rating=np.digitize(score, cuts))


def results(fit):
    means = fit.means("system", "speaker_set")
    parts = [
        fit.effects,
        means,
        means.contrast("speaker_set"),
        fit.means("speaker_set").contrast("speaker_set"),
    ]
    return pd.concat([part.table() for part in parts], ignore_index=True)


def main():
    ordering.APPROXIMATE_FROM = ordering.APPROXIMATE_OVERHEAD = 0
    print("| Model | Rows | Listeners | Speakers | Largest shift, in SE | Largest change of an SE |")
    print("|---|--:|--:|--:|--:|--:|")
    shifts, changes = [], []
    for seed in range(TABLES):
        rows = table(seed)
        model, response = (lmm, "score") if seed % 4 == 3 else (clmm, "rating")
        formula = f"{response} ~ speaker_set*system + {GROUPS}"
        exact, near = (model(rows, formula, reml=True, exact=exact) for exact in (True, False))
        assert near.approximate
        right, ours = results(exact), results(near)
        shifts.append(((ours.estimate - right.estimate) / right.se).abs().max(skipna=False))
        changes.append((ours.se / right.se - 1).abs().max(skipna=False))
        sizes = f"{exact.rows:,} | {exact.groups['listener']} | {exact.groups['speaker']}"
        print(f"| {exact.model} | {sizes} | {shifts[-1]:.3f} | {changes[-1]:.1%} |", flush=True)
    print(f"\nAt most {np.max(shifts):.3f} SE and {np.max(changes):.1%}.")
    sys.exit(0 if np.max(shifts) < 0.1 and np.max(changes) < 0.05 else "Outside the limits.")


if __name__ == "__main__":
    main()
