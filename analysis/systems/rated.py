"""Standings from the model that a question's ratings were fitted with anyway."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from ..inference.contrasts import TEST_COLUMNS, family_tests
from ..inference.model_plan import ModelPlan
from ..models import Estimates, Fit
from ..report.findings import Tally
from ..results import Question
from .roles import SYNTHETIC, roles_of, system_heard
from .standings import Standings, pairs_of

MODEL = "concluding"


@dataclass(frozen=True)
class Rated:
    """A rated question with its concluding fit, in which `system` is a factor."""

    answers: pd.DataFrame
    question: Question
    plan: ModelPlan
    fit: Fit

    @property
    def lowest_first(self) -> bool:
        return self.question.type == "transcription"

    @cached_property
    def roles(self) -> "pd.Series[str]":
        return roles_of(self.answers)

    @cached_property
    def synthetic(self) -> list[str]:
        """The competing systems that have a rank, best first."""
        return [name for name in self.standings.estimates.dropna().index if self.roles[name] == SYNTHETIC]

    @cached_property
    def means(self) -> Estimates:
        return _system_means(self.plan, self.fit)

    @cached_property
    def standings(self) -> Standings:
        rows, ordinal = self.plan.data, self.fit.model == "clmm"
        values = rows.groupby(system_heard(rows))["value"]
        otherwise = pd.Series(np.nan, values.size().index)
        if ordinal and self.fit.converged:
            otherwise[values.min() == rows["value"].max()] = np.inf
            otherwise[values.max() == rows["value"].min()] = -np.inf
        unit = "logits" if ordinal else "points"
        standings = standings_of(self.means, unit, otherwise, lowest_first=self.lowest_first)
        return standings if ordinal else replace(standings, pairs=self.within_scale(standings.pairs))

    @property
    def span(self) -> float:
        """The most by which two means can differ."""
        lowest, highest = self.question.limits or (-np.inf, np.inf)
        return highest - lowest

    def within_scale(self, differences: pd.DataFrame) -> pd.DataFrame:
        ends = {end: differences[end].clip(-self.span, self.span) for end in ("lower", "upper")}
        return differences.assign(**ends)

    def ratings_of(self, system: str) -> Tally:
        given = Tally(self.answers).where(question=self.question.name)
        own = given.where(system=system)
        # Originals that a table leaves without a system are known by their source.
        return own if len(own.rows) else given.where(source="original")


def standings_of(
    scores: Estimates, unit: str, otherwise: "pd.Series[float] | None" = None, *, lowest_first: bool = False
) -> Standings:
    """`scores` has a `term` for each system. `otherwise` places the systems that have no estimate."""
    systems = list(scores.labels["term"])
    estimates = pd.Series(scores.table()["estimate"].to_numpy(), systems)
    if otherwise is not None:
        estimates = estimates.reindex(otherwise.index).fillna(otherwise)
    estimates = estimates.sort_values(ascending=lowest_first, kind="stable")
    labels, _ = pairs_of(estimates.index)
    known = labels[labels.isin(systems).all(axis=1)]
    tests = pd.DataFrame(np.nan, known.index, TEST_COLUMNS)
    if len(known):
        differences = scores.contrast("term", list(zip(known["system"], known["other"], strict=True)))
        tests = family_tests(differences).set_axis(known.index)
    return Standings(estimates, labels.join(tests), unit)


def _system_means(plan: ModelPlan, fit: Fit) -> Estimates:
    """Each system's mean over the speaker sets, weighted equally.

    If a system has no estimate for one set, that set is taken to lie as far from the others as it does for
    the other systems. Otherwise a system would gain by not having cloned the hardest speakers.
    """
    cells = fit.means(*plan.crossed)
    known = cells.table()["estimable"].to_numpy()
    heard = plan.data.assign(heard=system_heard(plan.data)).drop_duplicates(list(plan.crossed))
    labels = cells.labels.merge(heard[[*plan.crossed, "heard"]], how="left")
    known = known & labels["heard"].notna().to_numpy()
    systems = pd.get_dummies(labels.loc[known, "heard"], dtype=float)
    columns = systems.to_numpy()
    if "speaker_set" in labels and known.any():
        sets = pd.get_dummies(labels.loc[known, "speaker_set"].astype(str), dtype=float).to_numpy()
        with_sets = np.hstack([columns, sets[:, 1:] - sets[:, :1]])
        if np.linalg.matrix_rank(with_sets) == with_sets.shape[1]:
            columns = with_sets
    weights = np.zeros((systems.shape[1], len(labels)))
    weights[:, known] = np.linalg.pinv(columns)[: systems.shape[1]].round(12)
    return cells.combine(dict(zip(systems.columns, weights.tolist(), strict=True)))
