"""The table of systems for a rated question: plain means beside one model's ranks and letters."""

import math
from dataclasses import replace

import pandas as pd

from ...stimuli.listing import a_few
from ..inference.means import plain_means
from ..inference.model_plan import ModelPlan
from ..models import Fit
from ..report.findings import Evidence, Finding
from ..report.sentences import only_these
from ..report.wording import capital, counted, number
from ..results import Figure, Options, Question, Section, Table
from .differences import plain_differences
from .leaders import lead_clause, lead_evidence, pairs_finding, reordered, rivals_of
from .rated import MODEL, Rated
from .real_speech import against_real_speech
from .roles import REAL, system_heard
from .standings import LETTERS

METHOD = "Systems were ranked by the model's marginal means, and every pair of them was tested."
QUARTILES = {"median": 0.5, "first_quartile": 0.25, "third_quartile": 0.75}


def analyse_systems(
    answers: pd.DataFrame, question: Question, plan: ModelPlan, fit: Fit, options: Options
) -> Section:
    """From the question's concluding fit. Empty unless that compares systems.

    Where originals and clones were rated in pairs, the findings are about the gain, and this adds none.
    """
    if "system" not in plan.factors:
        return Section()
    rated = Rated(answers, question, plan, fit)
    table = _table(rated)
    section = _shown(table, rated) + rated.standings.section(MODEL)
    section += Section(
        notes=(*reordered(table, lowest_first=rated.lowest_first), *_unranked(table)),
        tables=(_spread(rated, table["system"]),) if question.analysis == "ordinal" else (),
        methods=(METHOD,),
    )
    if "source" in plan.crossed:
        return replace(
            section, figures=(), tables=tuple(replace(each, folded=True) for each in section.tables)
        )
    if table["rank"].isna().all():
        finding = f"The systems could not be ranked in {question.measure}: the model gives no estimates."
        return section + Section(findings=(Finding(finding),))
    synthetic = rated.synthetic
    real = [system for system in rated.standings.estimates.index if rated.roles[system] == REAL]
    if len(synthetic) > 1:
        section += _leader(rated, table, synthetic)
    if synthetic and real:
        section += against_real_speech(rated, synthetic, real[0], options.margin)
    if len(table) > 2 or not synthetic:
        section += Section(findings=(pairs_finding(rated.standings, question.measure),))
    return section


def _table(rated: Rated) -> pd.DataFrame:
    answers, plan = rated.answers, rated.plan
    answers = answers.assign(heard=system_heard(answers))
    plan = replace(plan, data=plan.data.assign(heard=system_heard(plan.data)))
    means = plain_means(answers, ["heard"], plan, rated.fit, rated.question.limits).dropna(subset="heard")
    means = means.rename(columns={"heard": "system"})
    if rated.question.analysis == "numeric":
        for name, share in QUARTILES.items():
            means[name] = means["system"].map(answers.groupby("heard")["value"].quantile(share))
    table = means.merge(rated.standings.places, how="left").fillna({"group": ""})
    return table.sort_values(["rank", "mean"], ascending=[True, rated.lowest_first], ignore_index=True)


def _shown(table: pd.DataFrame, rated: Rated) -> Section:
    question, roles, unit = rated.question, rated.roles, rated.standings.unit
    caption = (
        f"{capital(question.measure)} by system: the plain mean with its 95% interval. The estimate (in "
        f"{unit}), the rank and the group come from the mixed model. {LETTERS}"
    )
    points = table[["lower", "upper", "group"]].assign(row=table["system"], estimate=table["mean"])
    if roles.nunique() > 1:
        points["series"] = table["system"].map(roles)
    figure = Figure(
        "systems",
        f"Mean {question.measure} with its 95% interval, in the model's order. {LETTERS}",
        "ranking",
        points,
        x_label=f"Mean {question.measure}",
        limits=question.limits,
        opening="speaker_set" not in rated.plan.factors,
    )
    return Section(figures=(figure,), tables=(Table("systems", caption, table, "concluding", model=MODEL),))


def _spread(rated: Rated, systems: "pd.Series[str]") -> Table:
    system, values = system_heard(rated.answers), rated.answers["value"]
    shares = pd.crosstab(system, values, normalize="index").rename(columns="share_{:g}".format)
    lowest, highest = rated.question.limits or (values.min(), values.max())
    above = (values > (lowest + highest) / 2).groupby(system).mean()
    rows = shares.assign(share_above_middle=above, sd=values.groupby(system).std()).reindex(systems)
    caption = (
        "Each system's share of every rating and of those above the middle of the scale, and their SD. On a "
        "scale from “different” to “same” speaker, the share above the middle is that of “same”."
    )
    return Table("systems_spread", caption, rows.rename_axis(columns=None).reset_index(), folded=True)


def _unranked(table: pd.DataFrame) -> tuple[str, ...]:
    untested = list(table.loc[table["group"] == "", "system"])
    if not 0 < len(untested) < len(table):
        return ()
    return (
        f"The model cannot test {a_few(untested)} against the other systems, as happens when all of a "
        "system's ratings lie at one end of the scale. Such a system has no letter.",
    )


def _leader(rated: Rated, table: pd.DataFrame, synthetic: list[str]) -> Section:
    leader, question, standings = synthetic[0], rated.question, rated.standings
    ratings, decimals = rated.ratings_of(leader), question.decimals
    field = counted(len(synthetic), "synthetic system" if len(synthetic) < len(table) else "system")
    claim = Finding(
        f"Of the {field}, {leader} ranked first in {question.measure}, with a mean of ",
        ratings.mean("value", decimals),
    )
    size = Finding(" over ", ratings.count("rating" if question.analysis == "ordinal" else "answer"))
    lower, upper = table.loc[table["system"] == leader, ["lower", "upper"]].to_numpy()[0]
    if pd.notna(lower):
        size = Finding(size, " ", Evidence(lower=lower, upper=upper, decimals=decimals))
    standing = f", {lead_clause(standings, synthetic, only_these(rated.plan))}"
    span = rated.span if rated.fit.model == "lmm" else math.inf
    finding = Finding(claim, size, standing, lead_evidence(standings, synthetic, question.name, span), ".")
    if rivals := rivals_of(standings, leader, synthetic):
        gap = plain_differences(rated, [(leader, rivals[0])]).iloc[0]
        if not math.isnan(reach := max(-gap["lower"], gap["upper"])):
            standing += f"; it could differ from {rivals[0]} by up to {number(reach, decimals)}"
    return Section(findings=(finding,), headlines=(Finding(claim, standing, "."),))
