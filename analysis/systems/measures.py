"""All questions and objective metrics side by side, and how the metrics follow the ratings over systems."""

from collections.abc import Mapping
from dataclasses import asdict

import pandas as pd

from ..clones.scores import SCORES, metrics_of
from ..inference.answers import filled
from ..inference.intervals import FEWEST_CLUSTERS, rank_correlation
from ..report.findings import Evidence, Finding
from ..report.wording import capital
from ..results import Figure, Question, Section, Table
from .roles import system_heard

SHOWN = {
    "mean": ("lower", "upper"),
    "d_prime": ("d_prime_lower", "d_prime_upper"),
    "estimate": (None, None),
}
"""A question is represented by the first of these that its table of systems has, with these limits."""


def compare_measures(asked: Mapping[Question, Section], scores: pd.DataFrame | None) -> Section | None:
    """None unless a question has a table of systems, and there is another such question or a metric."""
    results = {
        question: _result(table.rows)
        for question, section in asked.items()
        for table in section.tables
        if table.name == "systems"
    }
    metrics = _metrics(scores)
    if not results or len(results) + len(metrics.columns) < 2:
        return None
    columns = [
        result.add_prefix(f"{question.name}_").rename(columns={f"{question.name}_value": question.name})
        for question, result in results.items()
    ]
    headings = metrics.rename(columns={question.name: f"{question.name}_metric" for question in results})
    overview = pd.concat([*columns, headings], axis=1).rename_axis("system").reset_index()
    caption = (
        "Every question's result by system, with its 95% interval. Systems that share a letter in a column "
        "do not differ reliably in it."
    )
    if len(metrics.columns):
        caption += " Objective metrics are means over the system's recordings."
    table = Table("overview", caption, overview, "concluding")
    return Section("systems", "All measures by system", tables=(table,)) + _correlations(results, metrics)


def _result(systems: pd.DataFrame) -> pd.DataFrame:
    """By system: `value`, and `lower`, `upper` and `group` where the table has them."""
    value = next(column for column in SHOWN if column in systems)
    lower, upper = SHOWN[value]
    names = {value: "value", lower: "lower", upper: "upper", "group": "group"}
    return systems.set_index("system")[[name for name in names if name in systems]].rename(columns=names)


def _metrics(scores: pd.DataFrame | None) -> pd.DataFrame:
    if scores is None or not filled(scores, "system").any():
        return pd.DataFrame()
    return scores.groupby(system_heard(scores))[list(metrics_of(scores))].mean()


def _correlations(results: Mapping[Question, pd.DataFrame], metrics: pd.DataFrame) -> Section:
    rows, points, findings = [], [], []
    for question, result in results.items():
        for score in metrics.columns:
            both = pd.DataFrame({"x": metrics[score], "y": result["value"]}).dropna()
            if len(both) < 3 or both.nunique().min() < 2:
                continue
            name, matching = SCORES.get(score, (score, (question.name,)))
            correlation = rank_correlation(both["x"], both["y"], both.index.to_series())
            size = {"question": question.label, "metric": name, "systems": len(both)}
            rows.append({**size, **asdict(correlation), "pearson_r": both["x"].corr(both["y"])})
            if {question.type, question.name} & set(matching) and len(both) >= FEWEST_CLUSTERS:
                points.append(both.assign(panel=f"{capital(question.measure)}\nagainst {name}"))
                evidence = Evidence(
                    correlation.rho, correlation.lower, correlation.upper, label="Spearman ρ ="
                )
                claim = f"Across the {len(both)} systems, {question.measure} {correlation.trend} with {name} "
                findings.append(Finding(claim, evidence, "."))
    if not rows:
        return Section()
    caption = (
        "Correlations over systems between each metric and each question. With five systems or more, "
        "Spearman's ρ has an interval from a jackknife over systems."
    )
    section = Section(
        findings=tuple(findings),
        tables=(Table("correlations", caption, pd.DataFrame(rows)),),
        methods=("Objective metrics were also correlated with the listeners' results over systems.",),
    )
    if not points:
        return section
    about = "Each system's result against its mean on the metric."
    return section + Section(
        figures=(Figure("metrics", about, "scatter", pd.concat(points), "Listeners", "Metric"),)
    )
