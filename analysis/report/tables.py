"""A table's numbers as text, for the page and for LaTeX."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..results import REHEARSAL, Table
from .wording import capital, counted, number, p_value

HEADINGS = {"se": "SE", "sd": "SD", "df": "df", "lower": "95% CI", "aic": "AIC", "loglik": "Log-likelihood"}
HEADINGS |= {"p": "p", "p_holm": "Holm p", "p_bootstrap": "Bootstrap p", "rho": "Spearman ρ"}
HEADINGS |= {"estimate_paper": "Paper's rules", "p_paper": "p", "estimate_none": "No rules", "p_none": "p"}
HEADINGS |= {"alpha": "α", "percent": "%", "relative_se_difference": "Relative SE difference"}
BASES = {"published": "As published", "concluding": "Used for conclusions", "descriptive": "Descriptive"}
ON_THE_ESTIMATES_SCALE = ("estimate", "se", "lower", "upper", "estimate_paper", "estimate_none")
LATEX = {special: f"\\{special}" for special in "&%$#_{}"} | {sign: f"${sign}$" for sign in "<>|"}
LATEX |= {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
# After a row's closing \\, a bracket or a star would be read as its argument.
LATEX |= {"[": "{[}", "*": "{*}", "\n": " ", "\r": " "}
LATEX |= {"−": "$-$", "–": "--", "×": r"$\times$", "∞": r"$\infty$", "²": "$^2$"}
LATEX |= {"α": r"$\alpha$", "ρ": r"$\rho$", "χ": r"$\chi$"}


@dataclass(frozen=True)
class Column:
    heading: str
    cells: list[str]
    numeric: bool


def decimals_for(rows: pd.DataFrame) -> int:
    """Enough for two digits of a typical standard error."""
    scale = next((rows[name].abs().median() for name in ("se", "estimate") if name in rows), math.nan)
    return min(max(1 - math.floor(math.log10(scale)), 2), 5) if 0 < scale < math.inf else 2


def columns_of(rows: pd.DataFrame, decimals: int | None = None) -> list[Column]:
    """The columns that hold anything, with `lower` and `upper` joined into one interval."""
    decimals = decimals or decimals_for(rows)
    columns = []
    for label, values in rows.items():
        name = str(label)
        if name == "upper" or (name != "estimate" and (values.isna() | values.eq("")).all()):
            continue
        if name == "lower":
            limits = zip(_cells(name, values, decimals), _cells(name, rows["upper"], decimals), strict=True)
            cells = [low if low == "–" else f"{low} to {high}" for low, high in limits]
        else:
            cells = _cells(name, values, decimals)
        heading = HEADINGS.get(name, capital(name).replace("_", " "))
        numeric = pd.api.types.is_numeric_dtype(values) and not pd.api.types.is_bool_dtype(values)
        columns.append(Column(heading, cells, numeric))
    return columns


def _cells(name: str, values: "pd.Series[Any]", decimals: int) -> list[str]:
    if pd.api.types.is_bool_dtype(values):
        return ["yes" if value else "no" for value in values]
    if not pd.api.types.is_numeric_dtype(values):
        return ["" if pd.isna(value) else str(value) for value in values]
    numbers = values.to_numpy(float)
    if name == "p" or name.startswith("p_"):
        return ["–" if math.isnan(value) else p_value(value) for value in numbers.tolist()]
    if name.endswith("_difference"):
        return ["–" if math.isnan(value) else f"{value:.1e}".replace("-", "−") for value in numbers.tolist()]
    if name not in ON_THE_ESTIMATES_SCALE:
        decimals = _decimals(name, numbers)
    missing = "not estimable" if name == "estimate" else "–"
    return [missing if math.isnan(value) else number(value, decimals) for value in numbers.tolist()]


def _decimals(name: str, values: np.ndarray) -> int:
    known = values[np.isfinite(values)].round(6)
    if name in ("statistic", "rho"):
        return 2
    if (known % 1 == 0).all():
        return 0
    if name.endswith(("df", "percent")) or name.startswith("rank"):
        return 1
    return 3 if np.abs(known).max() < 1 else 2


def family_note(table: Table) -> str:
    if "p_holm" not in table.rows:
        return ""
    return f"Holm family: {table.family} ({counted(int(table.rows['p_holm'].notna().sum()), 'test')})."


def latex(table: Table, *, rehearsal: bool) -> str:
    """A `table` environment that shrinks to the line if it must. It needs booktabs and graphicx."""
    columns = columns_of(table.rows)
    caption = [table.caption, f"{BASES[table.basis]}.", family_note(table)]
    caption += [f"{REHEARSAL.capitalize()}."] * rehearsal

    escapes = str.maketrans(LATEX)

    def line(cells: Iterable[str]) -> str:
        return " & ".join(cell.translate(escapes) for cell in cells) + r" \\"

    return "\n".join(
        [
            r"\begin{table}",
            r"\centering\small",
            rf"\caption{{{' '.join(filter(None, caption)).translate(escapes)}}}",
            rf"\label{{tab:{table.name}}}",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"\begin{{tabular}}{{{''.join('r' if column.numeric else 'l' for column in columns)}}}",
            r"\toprule",
            line(column.heading for column in columns),
            r"\midrule",
            *map(line, zip(*(column.cells for column in columns), strict=True)),
            r"\bottomrule",
            r"\end{tabular}}",
            "\\end{table}\n",
        ]
    )
