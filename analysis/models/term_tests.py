"""A joint test of each fixed term, on marginal means with equal weights, as in emmeans' `joint_tests`."""

from dataclasses import asdict

import numpy as np
import pandas as pd

from .estimates import Estimates
from .fixed_effects import FixedEffects
from .formulas.variables import Factor
from .means import marginal_means
from .reference_grid import At, ReferenceGrid

COLUMNS = ["term", "statistic", "df", "denominator_df", "p"]
ROUNDING = 1e-9


def term_tests(effects: FixedEffects, at: At) -> pd.DataFrame:
    design = effects.design
    reference = ReferenceGrid(design, at)
    rows = []
    for term in filter(None, design.coding.terms):
        factors = [name for name in term if isinstance(design.variables[name], Factor)]
        slopes = [name for name in term if name not in factors]
        labels, weights, _ = marginal_means(reference, factors, "equal", slopes)
        means = Estimates(effects, labels, weights).estimable()
        contrasts = _beyond_margins(means.labels, [name for name in factors if term[name]])
        rows.append({"term": ":".join(term), **asdict(means.combine(contrasts).joint_test())})
    return pd.DataFrame(rows, columns=COLUMNS)


def _beyond_margins(cells: pd.DataFrame, compared: list[str]) -> np.ndarray:
    """Orthonormal weights on the cells that sum to zero over each compared factor, within the others."""
    margins = np.zeros((len(cells), len(cells)))
    for factor in compared:
        alike = np.ones_like(margins, dtype=bool)
        for other in cells.columns.drop(factor):
            codes = pd.factorize(cells[other])[0]
            alike &= np.equal.outer(codes, codes)
        margins += alike
    sizes, directions = np.linalg.eigh(margins)
    return np.asarray(directions[:, sizes < ROUNDING].T)
