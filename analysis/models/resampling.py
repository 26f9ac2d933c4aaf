"""The parametric bootstrap-t. One set of refits serves every contrast of a fit."""

from dataclasses import dataclass

import numpy as np

from ...stimuli.errors import InputError
from ...stimuli.progress import Progress, silent
from .arithmetic import arithmetic
from .arrays import Floats
from .families import Link
from .fit import Fit
from .fit_warning import NOT_CONVERGED
from .fixed_effects import Bootstrap
from .generator import Population
from .optimiser.optimum import Optimum
from .optimiser.response import pose_continuous, pose_ordinal
from .optimiser.structure import Structure
from .optimiser.uncertain import Uncertain

BATCH = 20
MAX_DRAWS = 100_000
TOLERANCE = 1e-4
"""In log-likelihood: a refit stops within a hundredth of a standard error of its maximum."""


def bootstrap(
    fit: Fit, draws: int = 999, *, seed: int = 1, progress: Progress = silent, workers: int | None = None
) -> Bootstrap:
    """Refit the model to data drawn from it, with all random effects drawn anew.

    Uses every core unless `workers` says otherwise. The result depends on `seed` and not on the cores.
    """
    from joblib import Parallel, delayed

    if not fit.converged:
        raise InputError(NOT_CONVERGED)
    if not 1 <= draws <= MAX_DRAWS or seed < 0:
        raise InputError(f"A bootstrap takes 1 to {MAX_DRAWS:,} draws and a seed of 0 or more.")
    job = Refitter(
        Population(fit.design, fit.parameters),
        fit.structure,
        fit.link,
        fit.reml,
        fit.solution.parameters,
        seed,
    )
    batches = [range(first, min(first + BATCH, draws)) for first in range(0, draws, BATCH)]
    pool = Parallel(n_jobs=1 if len(batches) == 1 else workers or -1, return_as="generator", max_nbytes=None)
    results: list[Uncertain | None] = []
    progress(0, draws)
    for batch in pool(delayed(job.run)(batch) for batch in batches):
        results += batch
        progress(len(results), draws)
    refits = [result for result in results if result is not None]
    return Bootstrap(draws, draws - len(refits), seed, fit.fixed_effects, refits)


@dataclass(frozen=True)
class Refitter:
    """All that a worker process needs."""

    population: Population
    structure: Structure
    link: Link | None
    reml: bool
    start: Floats
    seed: int

    def run(self, draws: range) -> list[Uncertain | None]:
        with arithmetic():
            return [
                self._refit(self.population.draw(np.random.default_rng([self.seed, draw]))) for draw in draws
            ]

    def _refit(self, answers: Floats) -> Uncertain | None:
        start = None
        if self.link is None:
            posed = pose_continuous(self.structure, answers, self.population.residual_codes, self.reml)
        else:
            used, codes = np.unique(answers, return_inverse=True)
            if len(used) < 2:
                return None
            posed = pose_ordinal(self.structure, codes, self.link, self.reml)
            start = self.start if posed.objective.size == len(self.start) else None
        try:
            optimum = Optimum(posed.objective, start, TOLERANCE)
            effects = posed.fixed_effects(optimum.given_variances())
        except np.linalg.LinAlgError:
            return None
        if posed.objective.size < len(self.start):
            # A category that was not drawn moves the latent scale's origin, which no contrast depends on.
            effects = effects.without(np.eye(len(effects.values), 1))
        return effects if optimum.stationary else None
