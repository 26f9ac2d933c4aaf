"""Which accent vectors a recording was spoken with: none (the base model), one, or a mix."""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from ...stimuli.accent.conditions import UNNAMED_BASE, accents_in, alpha_column
from ..inference.answers import filled


@dataclass(frozen=True, order=True)
class Mix:
    accents: tuple[str, ...] = ()
    """In alphabetical order, so that nothing depends on the order in which the vectors were given."""
    alphas: tuple[float, ...] = ()
    """NaN where the table does not say."""

    @classmethod
    def of(cls, alphas: Mapping[str, float]) -> "Mix":
        accents = tuple(sorted(accent for accent, alpha in alphas.items() if alpha != 0))
        return cls(accents, tuple(alphas[accent] for accent in accents))

    def alpha(self, accent: str) -> float:
        return dict(zip(self.accents, self.alphas, strict=True)).get(accent, 0.0)

    def __str__(self) -> str:
        parts = (f"{accent} {self.alpha(accent):g}".removesuffix(" nan").strip() for accent in self.accents)
        return " + ".join(parts) or "base model"


BASE = Mix()


def mixes_of(rows: pd.DataFrame) -> "pd.Series[Any]":
    """Each row's `Mix`, from its stimulus columns. Missing for a recording that no vector had a part in."""
    if "alpha" not in rows:
        return pd.Series(None, rows.index, object)
    labels = [name for name in rows if name in ("accent", "alpha", "settings")]
    mixed = {name for cell in rows.get("accent", pd.Series()).dropna().unique() for name in accents_in(cell)}
    labels += [column for accent in mixed if (column := alpha_column(accent)) in rows]
    kinds = rows.groupby(labels, sort=False, dropna=False, observed=True).ngroup()
    first = ~kinds.duplicated()
    return kinds.map(pd.Series(map(_mix, rows.loc[first, labels].to_dict("records")), kinds[first], object))


def _mix(row: Mapping[Any, Any]) -> Mix | None:
    accents = accents_in(row["accent"]) if isinstance(row.get("accent"), str) else []
    recorded = _recorded_alphas(row.get("settings"))
    if len(accents) > 1:
        own = {accent: _number(row.get(alpha_column(accent))) for accent in accents}
        return Mix.of(recorded if recorded and any(map(math.isnan, own.values())) else own)
    if not math.isnan(alpha := _number(row["alpha"])):
        return Mix.of({accents[0] if accents else "": alpha})
    return None if recorded is None else Mix.of(recorded)


def _recorded_alphas(settings: object) -> dict[str, float] | None:
    """From the provenance that `accent speak` writes. Another program's settings have none."""
    try:
        return {name: float(vector["alpha"]) for name, vector in json.loads(str(settings))["vectors"].items()}
    except (ValueError, LookupError, TypeError, AttributeError):
        return None


def _number(cell: Any) -> float:
    return float(pd.to_numeric(cell, errors="coerce")) if cell is not None else math.nan


def heard_accents(rows: pd.DataFrame) -> "pd.Series[str]":
    """The column `accent`, but at α = 0 the base model's own, whichever sweep the recording starts."""
    is_base, names_base = _base_rows(rows, mixes_of(rows))
    return rows["accent"].mask(is_base & ~names_base, next(iter(rows.loc[names_base, "accent"]), ""))


def _base_rows(rows: pd.DataFrame, mixes: "pd.Series[Any]") -> tuple["pd.Series[bool]", "pd.Series[bool]"]:
    """Those at α = 0, and those among them whose `accent` is not that of a vector."""
    vectors = {accent for mix in mixes.dropna().unique() for accent in mix.accents}
    is_base = mixes == BASE
    return is_base, is_base & filled(rows, "accent") & ~rows["accent"].isin(vectors)


def with_conditions(rows: pd.DataFrame) -> pd.DataFrame:
    """With one base system at α = 0, no `alpha` for a mix, and a column of α for each accent."""
    mixes = mixes_of(rows)
    if mixes.isna().all():
        return rows
    rows = rows if "accent" in rows else rows.assign(accent="")
    known = mixes.dropna().unique()
    columns = {"alpha": mixes.map({mix: sum(mix.alphas) for mix in known if len(mix.accents) <= 1})}
    for accent in sorted({accent for mix in known for accent in mix.accents if accent}):
        columns[alpha_column(accent)] = mixes.map({mix: mix.alpha(accent) for mix in known})
    columns = {name: column.astype(float) for name, column in columns.items()}

    is_base, names_base = _base_rows(rows, mixes)
    if "system" in rows and rows.loc[is_base, "system"].nunique() > 1:
        name = next(iter(rows.loc[names_base, "system"]), UNNAMED_BASE)
        columns["system"] = rows["system"].astype("str").mask(is_base, name)
    columns["accent"] = heard_accents(rows)
    if "expected" in rows:
        # An identification whose right answer was the accent's label follows that label.
        relabelled = (columns["accent"] != rows["accent"]) & (rows["expected"] == rows["accent"])
        expected = columns["expected"] = rows["expected"].mask(relabelled, columns["accent"])
        if "correct" in rows:
            right = (rows["response"] == expected).astype(float).where(expected != "")
            columns["correct"] = rows["correct"].mask(relabelled, right)
    return rows.assign(**columns)
