"""Linear combinations of a fit's coefficients: means, contrasts, and their tests."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import special

from ...stimuli.errors import InputError
from .arrays import Flags, Floats
from .fixed_effects import Bootstrap, FixedEffects
from .formulas.variables import require
from .reference_grid import MAX_ESTIMATES
from .tables import held_note, table_html, table_text

RESULTS = "estimate se df statistic p lower upper estimable method refits family family_size p_holm"
IMPLIED = 1e-9
"""In a joint test, a direction with less than this share of the largest one's size is rounding."""


@dataclass(frozen=True)
class JointTest:
    statistic: float
    """F. With infinite `denominator_df` it is Wald's chi-square over `df`."""
    df: int
    denominator_df: float
    p: float


def holm(p: ArrayLike) -> Floats:
    """Holm's adjusted p-values. A NaN stays one and is no member of the family."""
    raw = np.asarray(p, dtype=float)
    order = np.argsort(raw)[: np.isfinite(raw).sum()]
    adjusted = np.full(len(raw), np.nan)
    adjusted[order] = np.minimum(np.maximum.accumulate(raw[order] * np.arange(len(order), 0, -1)), 1)
    return adjusted


def weight_matrix(lines: Iterable[Mapping[str, float]], names: list[str]) -> Floats:
    matrix = []
    for line in lines:
        require(line, names, "coefficient")
        matrix.append([line.get(name, 0) for name in names])
    return np.array(matrix, dtype=float).reshape(-1, len(names))


@dataclass(frozen=True, eq=False, repr=False)
class Estimates:
    """Labelled lines of weights on the design's columns."""

    fit: FixedEffects
    labels: pd.DataFrame
    weights: Floats
    held: Mapping[str, list[float]] = field(default_factory=dict)
    """The value at which each covariate is held, or the values over which it is averaged."""
    differences: bool = False

    def where(self, /, **wanted: Any) -> "Estimates":
        """The rows whose labels have the given value, or one of a list of values."""
        require(wanted, self.labels.columns, "label")
        keep = np.ones(len(self.labels), dtype=bool)
        for name, value in wanted.items():
            values = value if isinstance(value, list | tuple) else [value]
            require(values, self.labels[name].unique(), f"{name} level")
            keep &= self.labels[name].isin(values).to_numpy()
        return self._rows(keep)

    def estimable(self) -> "Estimates":
        """The rows that have an estimate."""
        return self._rows(np.isfinite(self.fit.estimated.of(self._lines())[0]))

    def _rows(self, keep: Flags) -> "Estimates":
        return replace(self, labels=self.labels[keep].reset_index(drop=True), weights=self.weights[keep])

    def contrast(self, factor: str, pairs: Sequence[tuple[Any, Any]] | None = None) -> "Estimates":
        """Differences between levels of `factor`, within each combination of the other labels.

        By default every pair, the earlier level minus the later. Call it twice for differences of contrasts.
        """
        require([factor], self.labels.columns, "label")
        levels = list(self.labels[factor].unique())
        pairs = list(combinations(levels, 2)) if pairs is None else pairs
        require({level for pair in pairs for level in pair}, levels, f"{factor} level")
        if len(pairs) * len(self.labels) > MAX_ESTIMATES * len(levels):
            raise InputError(
                f"That would be over {MAX_ESTIMATES:,} contrasts. Choose some pairs of {factor}."
            )
        within: dict[tuple[Any, ...], dict[Any, int]] = {}
        others = self.labels.drop(columns=factor).to_numpy()
        for row, (other, level) in enumerate(zip(others, self.labels[factor], strict=True)):
            within.setdefault(tuple(other), {})[level] = row
        # A nested level occurs within only some of the other labels.
        found = [(rows, a, b) for rows in within.values() for a, b in pairs if a in rows and b in rows]
        first, second = [rows[a] for rows, a, _ in found], [rows[b] for rows, _, b in found]
        labels = self.labels.iloc[first].reset_index(drop=True)
        labels[factor] = [f"{_operand(a)} - {_operand(b)}" for _, a, b in found]
        weights = self.weights[first] - self.weights[second]
        return replace(self, labels=labels, weights=weights, differences=True)

    def combine(self, weights: Mapping[str, Sequence[float]] | Floats) -> "Estimates":
        """Weighted sums of these rows: named ones, or one for each line of a matrix, numbered from 0."""
        names, lines = (
            (list(weights), list(weights.values()))
            if isinstance(weights, Mapping)
            else (range(len(weights)), weights)
        )
        if any(len(line) != len(self.labels) for line in lines):
            raise InputError(f"Each combination needs {len(self.labels)} weights, one for each row.")
        matrix = np.reshape(lines, (len(lines), len(self.labels)))
        return replace(
            self, labels=pd.DataFrame({"term": names}), weights=matrix @ self.weights, differences=False
        )

    def _lines(self) -> Floats:
        lines = self.fit.columns.express(self.weights)
        # A difference that the formula forces to be zero has no test.
        usable = self.fit.solution.converged & self.weights.any(axis=1, keepdims=True)
        return np.where(usable, lines, np.nan)

    def table(
        self, *, family: str | None = None, level: float = 0.95, bootstrap: Bootstrap | None = None
    ) -> pd.DataFrame:
        """Estimates, two-sided tests against zero and intervals. Naming a `family` adds Holm's p over it."""
        if not 0 < level < 1:
            raise InputError(f"The level of an interval lies between 0 and 1, such as 0.95, not {level}.")
        lines = self._lines()
        estimate, se = self.fit.estimated.of(lines)
        estimable = np.isfinite(estimate)
        df = np.where(estimable, self.fit.solution.degrees_of_freedom(lines), np.nan)
        if bootstrap is None:
            method = "Wald z" if self.fit.solution.asymptotic else "Satterthwaite t"
            p = 2 * special.stdtr(df, -np.abs(estimate / se))
            margin = se * special.stdtrit(df, (1 + level) / 2)
        else:
            method = "bootstrap-t"
            p, margin, refits = bootstrap.test(self.fit, lines, level)
        columns = {"estimate": estimate, "se": se, "df": df, "statistic": estimate / se, "p": p}
        columns |= {"lower": estimate - margin, "upper": estimate + margin, "estimable": estimable}
        table = pd.DataFrame({**columns, "method": method})
        if bootstrap is not None:
            table["refits"] = refits
        if family is not None:
            table = table.assign(family=family, family_size=np.isfinite(p).sum(), p_holm=holm(p))
        labels = self.labels.rename(columns={name: f"{name}_" for name in RESULTS.split()})
        return pd.concat([labels, table], axis=1)

    def bootstrap_statistics(self, bootstrap: Bootstrap) -> Floats:
        """Refits × rows: each refit's error in its own standard errors, NaN where it had no estimate."""
        return bootstrap.statistics(self.fit, self._lines())

    def joint_test(self) -> JointTest:
        """Whether all rows are zero. Rows that others imply count once. NaN if one is not estimable."""
        lines, effects = self._lines(), self.fit.estimated
        if not len(lines) or not np.isfinite(effects.of(lines)[0]).all():
            return JointTest(np.nan, 0, np.nan, np.nan)
        _, sizes, directions = np.linalg.svd(np.linalg.qr(lines, mode="r"), full_matrices=False)
        span = (sizes[:, None] * directions)[sizes > IMPLIED * sizes[0]]
        independent = np.linalg.eigh(span @ effects.covariance @ span.T)[1].T @ span
        estimate, se = effects.of(independent)
        count, statistic = len(independent), float(np.mean((estimate / se) ** 2))
        # Fai and Cornelius (1996) match the mean of F to that of its squared t components.
        each = self.fit.solution.degrees_of_freedom(independent)
        if np.isinf(each.min()):
            return JointTest(statistic, count, np.inf, float(special.chdtrc(count, count * statistic)))
        df = float(each.min() if each.min() <= 2 else 2 + 1 / np.mean(1 / (each - 2)))
        return JointTest(statistic, count, df, float(special.fdtrc(count, df, statistic)))

    @property
    def note(self) -> str:
        """What a printed table has to say for its numbers to be understood."""
        direction = "Each estimate is the level before the minus sign less the one after it. "
        return f"{direction if self.differences else ''}{held_note(self.held)}".strip()

    def __repr__(self) -> str:
        return table_text(self.table(), self.note)

    def _repr_html_(self) -> str:
        return table_html(self.table(), self.note)


def _operand(label: Any) -> str:
    return f"({label})" if " - " in str(label) else str(label)
