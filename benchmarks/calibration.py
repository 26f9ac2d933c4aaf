"""How often the report's concluding test and the paper's test reject when there is no effect.

    python benchmarks/calibration.py [SCENARIO ...] [--studies 2000] [--seed 20270102] [--jobs -1]

Exits with an error if a concluding test's rate falls outside 3% to 8%. Holm's adjustment over correlated
cells is conservative by construction, so `divergence-any-cell` is held to the upper limit alone.
"""

import argparse
import sys
import time
from dataclasses import replace
from functools import partial

import numpy as np
from joblib import Parallel, delayed

from soundalike.analysis.clones.distances import divergence_tests
from soundalike.analysis.clones.published import published_fit
from soundalike.analysis.clones.published_distances import as_published
from soundalike.analysis.inference.cells import Cells
from soundalike.analysis.inference.model_plan import plan_model
from soundalike.analysis.layout import Layout
from soundalike.analysis.power import binomial_interval
from soundalike.analysis.ratings import concluded_effects
from soundalike.analysis.results import ALPHA, Options, Question
from soundalike.analysis.simulation import INTELLIGIBILITY, SIMILARITY

SEED = 20270102
"""Fixed before the first run, and used for nothing else."""
LISTENERS = 67
NO_ACCENT_EFFECT = np.array([[[0, 3.34, 3.51]] * 2])
NO_INTERACTION = np.array([[[0], [-2.12]], [[2.02], [-0.10]]])


def rating_study(layout, truth, term, generator, slope=0.0):
    """The concluding and the published p-value of one null study."""
    answers = layout.answers(LISTENERS, generator)
    # A true slope, on the second set alone: not the symmetric form that the model fits.
    slopes = generator.normal(0, slope, LISTENERS)[answers["listener"].cat.codes]
    answers["rating"] = truth.draw(answers, generator, shift=slopes * answers["speaker_set"].cat.codes)
    effects = concluded_effects(answers, Question("rating"), Options())
    sound = next((e.p for e in effects if e.term == ":".join(term) and not e.within), np.nan)
    design = plan_model(answers)
    return sound, Cells(published_fit(design), design).family(term).rows["p"].iloc[0]


def distance_study(generator, *, test):
    """A crossed design, in which clones lie as far from the originals as those do from each other.

    The report leads with the overall divergence, then names cells after Holm's adjustment over all six.
    """
    rows = Layout(crossed=True, trials=60).answers(1, generator)
    speaker = rows["speaker"].cat.codes
    spread = generator.normal(0.25, 0.06, 20)[speaker]
    baseline = spread + generator.normal(0, 0.03, 20)[speaker]
    distances = rows[["speaker", "speaker_set", "system"]].assign(
        d_oo=baseline, d_oo_disjoint=baseline, d_oc=spread + generator.normal(0, 0.02, len(rows))
    )
    sound, published = divergence_tests(distances), as_published(distances)
    if test == "overall":
        overall = published.models[0].fit.means("distance_type").contrast("distance_type").table()
        return sound.overall_mean()["p"].iloc[0], overall["p"].iloc[0]
    tables = sound.cell_means(), published.tables[0].rows
    return [table["p_holm"].min() if test == "any cell" else table["p"].iloc[0] for table in tables]


SCENARIOS = {
    "nested": partial(
        rating_study,
        Layout(),
        replace(SIMILARITY, means=NO_ACCENT_EFFECT, sds={("listener",): 1.1, ("stimulus",): 0.6}),
        ("speaker_set",),
    ),
    "crossed": partial(
        rating_study,
        Layout(crossed=True, items=5, trials=30),
        replace(
            SIMILARITY,
            means=NO_ACCENT_EFFECT,
            sds={("listener",): 1.1, ("speaker",): 0.5, ("speaker", "system"): 0.3, ("stimulus",): 0.4},
        ),
        ("speaker_set",),
        slope=0.8,
    ),
    "intelligibility": partial(
        rating_study,
        Layout(originals=True),
        replace(
            INTELLIGIBILITY,
            means=NO_INTERACTION,
            sds={("listener",): 1.1, ("stimulus",): 0.6, ("recording",): 0.4},
        ),
        ("source", "speaker_set"),
    ),
    "divergence-any-cell": partial(distance_study, test="any cell"),
    "divergence-one-cell": partial(distance_study, test="one cell"),
    "divergence": partial(distance_study, test="overall"),
}


def one_study(name, seed, index):
    started = time.process_time()
    sound, published = SCENARIOS[name](np.random.default_rng([seed, list(SCENARIOS).index(name), index]))
    return sound, published, time.process_time() - started


def rate(p):
    rejected = np.sum(p < ALPHA)
    lower, upper = binomial_interval(rejected, len(p))
    return f"{rejected / len(p):.2%} ({lower:.1%} to {upper:.1%}; {np.isnan(p).sum()} without a result)"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("scenarios", nargs="*", help=f"any of {', '.join(SCENARIOS)}; all by default")
    parser.add_argument("--studies", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=SEED)
    parser.add_argument("--jobs", type=int, default=-1)
    arguments = parser.parse_args()
    missed = []
    for name in arguments.scenarios or SCENARIOS:
        studies = (delayed(one_study)(name, arguments.seed, index) for index in range(arguments.studies))
        sound, published, seconds = np.array(Parallel(n_jobs=arguments.jobs)(studies)).T
        print(
            f"{name}: concluding {rate(sound)}, published {rate(published)}, {seconds.sum():.0f} CPU s",
            flush=True,
        )
        if not (0 if name == "divergence-any-cell" else 0.03) <= np.mean(sound < ALPHA) <= 0.08:
            missed.append(name)
    sys.exit(f"Outside 3% to 8%: {', '.join(missed)}" if missed else 0)


if __name__ == "__main__":
    main()
