"""The staged factorisation on random designs, against numpy's dense linear algebra."""

import numpy as np
import pytest

from soundalike.analysis.models.factorisation import cholesky, elimination, lookups, ordering, stages


def random_lines(random, rows=400):
    """Crossed, nested and partly nested groups of unequal size. Some rows share no level with the others."""
    sizes = random.integers(2, [25, 6, 80], endpoint=True)
    listener, system, line = (random.choice(size, rows, p=random.dirichlet(np.ones(size))) for size in sizes)
    apart = np.arange(rows) < random.choice([0, 5])
    groups = [
        listener,
        line * 6 + system,
        listener * 6 + system,
        system,
        line,
        np.where(system, line, listener),
    ]
    chosen = random.permutation(groups)[: random.integers(1, 7)]
    lines = [np.unique(np.where(apart, -1, group), return_inverse=True)[1] for group in chosen]
    return lines + lines[: random.integers(2)]  # A line that is given twice is a slope.


@pytest.mark.parametrize("seed", range(40))
def test_determinant_solve_and_inverse_are_those_of_the_dense_matrix(seed, monkeypatch):
    random = np.random.default_rng(seed)
    # With other costs, designs this small get the orders, batches and kernels that large ones do.
    for module in (ordering, stages):
        monkeypatch.setattr(module, "STAGE_COST", 0)
    for name in ("SEARCH_COST", "SMALL_INVERSE_COST", "SCATTER_COST"):
        monkeypatch.setattr(ordering, name, random.choice([0, 0, 5]))
    monkeypatch.setattr(stages, "BATCH_ENTRIES", random.choice([500, 10**6]))
    monkeypatch.setattr(cholesky, "WIDE", random.choice([2, 24]))
    monkeypatch.setattr(lookups, "MANY_ADDRESSES", random.choice([0, 10**6]))
    lines = random_lines(random)
    layout = elimination.Elimination(lines, 400, exact=True)
    loadings, weight = random.normal(size=(len(lines), 400)), random.uniform(size=400)
    factor = cholesky.Cholesky(layout, loadings, weight)

    spread = layout.matrices(loadings)[0].toarray()
    hessian = spread.T * weight @ spread + np.eye(layout.size)
    inverse, right = np.linalg.inv(hessian), random.normal(size=(layout.size, 3))
    assert 2 * factor.half_log_determinant == pytest.approx(np.linalg.slogdet(hessian)[1])
    np.testing.assert_allclose(factor.solve(right), inverse @ right, atol=1e-9)
    np.testing.assert_allclose(factor.solve(right[:, 0]), inverse @ right[:, 0], atol=1e-9)
    expected = (spread @ inverse)[np.arange(400), layout.effects]
    np.testing.assert_allclose(factor.inverse_times(loadings), expected, atol=1e-9)
