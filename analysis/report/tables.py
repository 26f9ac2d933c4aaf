"""A table's numbers as text, for the page and for LaTeX."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from statistics import median
from typing import Any

import pandas as pd

from ..results import Table
from .wording import capital, counted, number, p_value

HEADINGS = {
    "aic": "AIC",
    "alpha": "α",
    "d_prime": "d′",
    "df": "df",
    "estimate_none": "No rules",
    "estimate_paper": "Paper's rules",
    "loglik": "Log-likelihood",
    "p_binomial": "Binomial p",
    "p_bootstrap": "Bootstrap p",
    "p_equivalence": "Equivalence p",
    "percent": "%",
    "q1": "Lower quartile",
    "q3": "Upper quartile",
    "relative_se_difference": "Relative SE difference",
    "rho": "Spearman ρ",
    "sd": "SD",
    "se": "SE",
}
BASES = {"published": "As published", "concluding": "Used for conclusions", "descriptive": "Descriptive"}
ON_THE_ESTIMATES_SCALE = ("estimate", "mean", "se", "lower", "upper", "estimate_paper", "estimate_none")
TINY = ("loglik_difference", "estimate_difference", "relative_se_difference")
"""Differences from R, which are written as powers of ten."""
COMPANIONS = ("lower", "upper", "group")
"""`mos_lower`, `mos_upper` and `mos_group` are printed in the cells of `mos`."""
MISSING = "–"


@dataclass(frozen=True)
class Column:
    heading: str
    cells: list[str]
    numeric: bool


def decimals_for(rows: pd.DataFrame) -> int:
    """Enough for two digits of a typical standard error, or else of a typical value."""
    typical = next((name for name in ("se", "mean", "estimate") if name in rows), None)
    sizes = [abs(value) for value in rows[typical].tolist() if _known(value)] if typical else []
    scale = median(sizes) if sizes else 0
    return min(max(1 - math.floor(math.log10(scale)), 2), 5) if 0 < scale < math.inf else 2


def columns_of(rows: pd.DataFrame, decimals: int | None = None) -> list[Column]:
    """The columns that hold anything, with the two limits of an interval joined."""
    decimals = decimals or decimals_for(rows)
    values = {str(name): column.tolist() for name, column in rows.items()}
    kinds = {str(name): dtype.kind for name, dtype in rows.dtypes.items()}
    filled = [name for name, column in values.items() if name == "estimate" or any(map(_known, column))]
    with_interval = [name for name in values if f"{name}_lower" in values and f"{name}_upper" in values]
    joined = {"upper", *(f"{name}_{companion}" for name in with_interval for companion in COMPANIONS)}
    columns = []
    for name in filled:
        if name in joined:
            continue
        heading, numeric = _heading(name, filled), kinds[name] in "iuf"
        if not numeric:
            cells = [_text(value) for value in values[name]]
        elif name == "lower":
            cells = _intervals(values["lower"], values["upper"], decimals)
        elif name in with_interval:
            heading, cells = f"{heading} (95% CI)", _with_intervals(name, values)
        else:
            cells = _numbers(name, values[name], decimals)
        columns.append(Column(heading, cells, numeric))
    return columns


def family_note(table: Table) -> str:
    if "p_holm" not in table.rows:
        return ""
    return f"Holm family: {table.family} ({counted(int(table.rows['p_holm'].count()), 'test')})."


def _heading(name: str, names: Collection[str]) -> str:
    """Beside Holm's p, whatever is not adjusted says so: the two can fall on different sides of 5%."""
    adjusted = any(other.startswith("p_holm") for other in names)
    if name.startswith("p_holm"):
        return "Holm p"
    if name in ("p", "lower"):
        plain = "p" if name == "p" else "95% CI"
        return f"Unadjusted {plain}" if adjusted else plain
    return HEADINGS.get(name, capital(name).replace("_", " "))


def _known(value: Any) -> bool:
    return not pd.isna(value) and value != ""


def _text(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return str(value) if _known(value) else ""


def _numbers(name: str, values: list[float], decimals: int) -> list[str]:
    if name == "p" or name.startswith("p_"):
        return [p_value(value) if _known(value) else MISSING for value in values]
    if name in TINY:
        return [f"{value:.1e}".replace("-", "−") if _known(value) else MISSING for value in values]
    if name not in ON_THE_ESTIMATES_SCALE:
        decimals = _decimals(name, values)
    missing = "not estimable" if name == "estimate" else MISSING
    return [number(value, decimals) if _known(value) else missing for value in values]


def _intervals(lower: list[float], upper: list[float], decimals: int) -> list[str]:
    return [
        f"{number(low, decimals)} to {number(high, decimals)}" if _known(low) else MISSING
        for low, high in zip(lower, upper, strict=True)
    ]


def _with_intervals(name: str, values: dict[str, list[Any]]) -> list[str]:
    """Cells such as "4.32 (4.21 to 4.43) ab"."""
    decimals = max(_decimals(name, values[name]), 2)
    intervals = _intervals(values[f"{name}_lower"], values[f"{name}_upper"], decimals)
    groups = values.get(f"{name}_group", [""] * len(intervals))
    cells = []
    for value, interval, group in zip(values[name], intervals, groups, strict=True):
        size = number(value, decimals) if _known(value) else MISSING
        limits = "" if interval == MISSING else f" ({interval})"
        cells.append(f"{size}{limits} {_text(group)}".rstrip())
    return cells


def _decimals(name: str, values: list[float]) -> int:
    finite = [round(value, 6) for value in values if _known(value) and math.isfinite(value)]
    if name in ("statistic", "rho", "agreement"):
        return 2
    if all(value % 1 == 0 for value in finite):
        return 0
    if name.endswith(("df", "percent")) or name.startswith("rank"):
        return 1
    return 3 if max(map(abs, finite)) < 1 else 2
