"""Observed against predicted shares of each rating, so that a model that fits poorly can be seen."""

import numpy as np
import pandas as pd

from ..inference.latent import LatentScale, fitted_latent, random_loadings, row_squares
from ..inference.model_plan import ModelPlan
from ..models import Fit
from ..results import Figure, Question, Section, Table

MOST_DRAWN = 12
POOR_FIT = 0.1
"""The share of all ratings that would have to move to another point for the counts to be as predicted."""
FEWEST_JUDGED = 100
"""Ratings for each condition. With fewer, chance alone moves the shares that far."""


def observed_against_predicted(question: Question, plan: ModelPlan, fit: Fit, model: str) -> Section:
    if not fit.converged:
        return Section()
    predicted = _predicted(fit, plan.data)
    observed = pd.get_dummies(plan.data["value"], dtype=float).reset_index(drop=True)
    table = _by_condition(plan.data, list(plan.crossed), observed, predicted)
    drawn = list(plan.crossed)
    while drawn and len(plan.data.drop_duplicates(drawn)) > MOST_DRAWN:
        drawn.pop()
    points = _by_condition(plan.data, drawn, observed, predicted)
    points = pd.DataFrame(
        {
            "row": [", ".join(row) or "all" for row in points[drawn].astype(str).to_numpy()],
            "part": pd.Categorical(points["rating"].map("{:g}".format), [f"{v:g}" for v in observed], True),
            "share": points["observed"],
            "predicted": points["predicted"],
        }
    )
    caption = (
        f"The share of each {question.label} rating, as observed and as the concluding model predicts it."
    )
    return Section(
        notes=_misfit(table, len(observed.columns)),
        figures=(Figure("shares", caption, "shares", points),),
        tables=(Table("rating_shares", caption, table, model=model, folded=True),),
    )


def _predicted(fit: Fit, rows: pd.DataFrame) -> pd.DataFrame:
    """Answers × the values used: the chance of each, for a listener and a speaker drawn anew."""
    scale = LatentScale(fit, rows)
    places = pd.DataFrame({"latent": fitted_latent(fit), "variance": row_squares(random_loadings(fit))})
    alike = places.round(2).groupby(["latent", "variance"]).ngroup()
    distinct = places.groupby(alike).mean()
    shares = scale.shares(distinct["latent"].to_numpy(), distinct["variance"].to_numpy())
    return pd.DataFrame(shares[alike], columns=scale.values)


def _by_condition(
    rows: pd.DataFrame, factors: list[str], observed: pd.DataFrame, predicted: pd.DataFrame
) -> pd.DataFrame:
    keys = [rows[factor].array for factor in factors] or [np.zeros(len(rows))]
    parts = {"ratings": observed.groupby(keys, observed=True).sum()}
    parts["observed"] = observed.groupby(keys, observed=True).mean()
    parts["predicted"] = predicted.groupby(keys, observed=True).mean()
    table = pd.DataFrame({name: part.stack() for name, part in parts.items()}).astype({"ratings": int})
    table = table.rename_axis([*(factors or ["all"]), "rating"]).reset_index()
    return table.drop(columns="all", errors="ignore")


def _misfit(table: pd.DataFrame, points: int) -> tuple[str, ...]:
    sizes = table["ratings"].to_numpy().reshape(-1, points).sum(axis=1)
    gaps = (table["observed"] - table["predicted"]).abs().to_numpy().reshape(-1, points).sum(axis=1) / 2
    moved = float(np.average(gaps, weights=sizes))
    if moved < POOR_FIT or sizes.mean() < FEWEST_JUDGED:
        return ()
    return (
        f"The model predicts the shares of the ratings poorly: {moved:.0%} of them lie at another point than "
        "it expects. Listeners may use the scale differently in different conditions, so compare the plain "
        "means too.",
    )
