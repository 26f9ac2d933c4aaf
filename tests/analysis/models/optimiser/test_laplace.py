"""The objective and its gradient, against dense textbook formulas and numerical differences."""

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, special

from soundalike.analysis.models import clmm, lmm
from soundalike.analysis.models.factorisation import elimination
from soundalike.analysis.models.factorisation.ordering import Order
from soundalike.analysis.models.factorisation.partitions import Partition
from soundalike.analysis.models.optimiser.laplace import Point

FORMULAS = [
    "system + loudness + (1|listener) + (1|speaker)",
    "system + (1+speaker_set|listener) + (1|speaker) + (1|speaker:system)",
    "speaker_set + (1|listener/system) + (1+loudness|speaker)",
    "system + (loudness||listener) + (0+speaker_set||speaker)",
]


@pytest.fixture(params=["no stage", "dense stage", "sparse stage", "two sparse stages", "sparse, then dense"])
def either_layout(request, monkeypatch):
    """Whatever it costs, eliminate by the term with the most levels, and then by a coarser partition."""

    def forced_order(terms, rows, exact):
        chain = []
        if request.param != "no stage":
            chain.append(Partition(max(terms, key=lambda term: term.count).codes, terms))
        if request.param in ("two sparse stages", "sparse, then dense"):
            chain.append(Partition(chain[0].block * 3 // chain[0].count, terms))
        remainder = sum(term.count * term.effects for term in terms) - sum(p.inside.sum() for p in chain[-1:])
        return Order(tuple(chain), remainder, "dense" in request.param, 0, 0)

    monkeypatch.setattr(elimination, "cheapest_order", forced_order)


@pytest.mark.usefixtures("either_layout")
@pytest.mark.parametrize("right", FORMULAS)
@pytest.mark.parametrize("kind", ["logit", "probit", "ml", "reml"])
def test_the_gradient_is_the_objectives_derivative(study, right, kind):
    data = study.sample(300, random_state=1)
    if kind.endswith("ml"):
        objective = lmm(
            data, f"score ~ {right}", reml=kind == "reml", residual_by="system"
        ).solution.objective
    else:
        objective = clmm(data, f"rating ~ {right}", link=kind).solution.objective
    random = np.random.default_rng(2)
    parameters = random.uniform(0.2, 0.8, objective.size)
    parameters[objective.own] += np.arange(len(parameters[objective.own])) - 1.5

    def at(values):
        return Point(objective, values, np.zeros(objective.structure.layout.size), 1e-18)

    for direction in 1e-5 * random.normal(size=(3, objective.size)):
        difference = (at(parameters + direction).value - at(parameters - direction).value) / 2
        assert at(parameters).gradient @ direction == pytest.approx(difference, rel=1e-5)


@pytest.mark.usefixtures("either_layout")
def test_the_log_likelihood_is_the_laplace_approximation(study):
    data = study[study.listener < 8]
    fit = clmm(data, "rating ~ loudness + (1|listener) + (1|speaker)")
    spread = np.hstack([pd.get_dummies(data[term.group]) * term.sd[0] for term in fit.random])
    edges = np.array([-np.inf, *fit.thresholds.estimate, np.inf])[[data.rating, data.rating - 1]]
    edges -= fit.coefficients.estimate[0] * data.loudness.to_numpy()

    def joint(effects):
        upper, lower = special.expit(edges - spread @ effects)
        return effects @ effects / 2 - np.log(upper - lower).sum()

    mode = optimize.minimize(joint, np.zeros(20))
    below = special.expit(edges - spread @ mode.x)
    hessian = spread.T * (below * (1 - below)).sum(axis=0) @ spread + np.eye(20)
    assert fit.loglik == pytest.approx(-mode.fun - np.linalg.slogdet(hessian)[1] / 2, abs=1e-4)
