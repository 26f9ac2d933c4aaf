"""Mixes of accent vectors, each accent by itself: section 6.4 and Figure 4 of Lertpetchpun et al."""

import pandas as pd

from ...stimuli.listing import listed
from ..report.findings import Finding
from ..report.wording import capital
from ..results import Figure, Section, Table
from .accent_conditions import BASE, Mix
from .sweep_measures import ANY_ACCENT


def analyse_mixes(means: pd.DataFrame) -> Section:
    """`means` has a row for each measure, accent and mix, with `estimate`, `lower` and `upper`."""
    mixes = sorted({mix for mix in means["mix"] if len(mix.accents) > 1})
    if not mixes:
        return Section()
    rows = _beside_references(means, mixes)
    overall = means[means["accent"] == ANY_ACCENT]
    section = Section(findings=_findings(rows), figures=_trade_offs(means, mixes))
    if len(rows):
        caption = (
            "Each accent of each mix, beside the base model's speech and beside that accent alone at the "
            "same α, where the study has them."
        )
        section += Section(tables=(Table("mixes", caption, rows),))
    if len(overall):
        wide = overall.pivot_table("estimate", "mix", "measure", sort=False)
        wide = wide.loc[sorted(wide.index, key=lambda mix: (len(mix.accents), mix))].rename(index=str)
        caption = "The other measures of the mixes, beside those of the base model and of single accents."
        section += Section(
            tables=(
                Table("mix_quality", caption, wide.rename_axis(index="speech", columns=None).reset_index()),
            )
        )
    return section


def _beside_references(means: pd.DataFrame, mixes: list[Mix]) -> pd.DataFrame:
    estimates = {
        (row["measure"], row["accent"], row["mix"]): row["estimate"] for row in means.to_dict("records")
    }
    rows = [
        {
            "measure": measure,
            "mix": str(mix),
            "accent": accent,
            "alpha": mix.alpha(accent),
            "in_the_mix": estimates[measure, accent, mix],
            "base_model": estimates.get((measure, accent, BASE)),
            "alone": estimates.get((measure, accent, Mix.of({accent: mix.alpha(accent)}))),
        }
        for measure in means["measure"].unique()
        for mix in mixes
        for accent in mix.accents
        if (measure, accent, mix) in estimates
    ]
    table = pd.DataFrame(rows)
    return table.astype({"base_model": float, "alone": float}) if rows else table


def _findings(rows: pd.DataFrame) -> tuple[Finding, ...]:
    """Whether mixing strengthened every accent, or one at the expense of another."""
    if rows.empty:
        return ()
    findings = []
    for measure, own in rows.dropna(subset="base_model").groupby("measure", sort=False):
        higher = (own["in_the_mix"] > own["base_model"]).groupby(own["accent"])
        clauses = [f"for {accent!s} in {_how_many(mixes)} of its mixes" for accent, mixes in higher]
        findings.append(
            Finding(f"The mean {measure!s} was above the base model's {listed(clauses)} (not tested).")
        )
    return tuple(findings)


def _how_many(chosen: "pd.Series[bool]") -> str:
    if chosen.all():
        return "all"
    return "some" if chosen.any() else "none"


def _trade_offs(means: pd.DataFrame, mixes: list[Mix]) -> tuple[Figure, ...]:
    """A figure for each two accents whose α add up to the same total: one rises as the other falls."""
    figures = []
    pairs = {(mix.accents, _total(mix)) for mix in mixes if len(mix.accents) == 2}
    for (first, second), total in sorted(pair for pair in pairs if pd.notna(pair[1])):
        own = means[means["accent"].isin([first, second])]
        base = own.loc[own["mix"] == BASE, ["measure", "accent", "estimate"]]
        along = [
            mix != BASE and set(mix.accents) <= {first, second} and _total(mix) == total for mix in own["mix"]
        ]
        points = own[along].merge(base.rename(columns={"estimate": "baseline"}), how="left")
        points["x"] = [mix.alpha(first) for mix in points.pop("mix")]
        if points["x"].nunique() < 2:
            continue
        points = points.assign(panel=points["measure"].map(capital), series=points["accent"]).sort_values("x")
        points["baseline_label"] = "base model"
        caption = (
            f"{first} at α mixed with {second} at {total:g} − α: each accent's mean, with its 95% interval. "
            "Dashed lines are the base model's."
        )
        figures.append(Figure(f"mix_{first}_{second}", caption, "intervals", points, x_label=f"α of {first}"))
    return tuple(figures)


def _total(mix: Mix) -> float:
    return round(sum(mix.alphas), 6)
