"""Who took part, who was left out and why, and what the retained listeners said about themselves."""

import pandas as pd

from ...stimuli.listing import listed
from ..inference.answers import filled, present
from ..report.findings import Finding, Tally
from ..results import Figure, Question, Section, Table
from .rules import LABELS

NO_REASON = "no reason recorded"


def rules_failed(listeners: pd.DataFrame, column: str) -> pd.DataFrame:
    """One true-or-false column for each rule named in `reasons` or in `flags`."""
    names = listeners.get(column, pd.Series("", index=listeners.index))
    failed = names.str.replace(r"\s*;\s*", ";", regex=True).str.get_dummies(";").astype(bool)
    return failed[[rule for rule in dict.fromkeys([*LABELS, *failed]) if rule in failed]]


def analyse_listeners(listeners: pd.DataFrame, questionnaire: tuple[Question, ...]) -> Section:
    retained = listeners[listeners["included"]]
    underway = _is_true(listeners, "underway") & ~listeners["included"]
    reasons = rules_failed(listeners[~listeners["included"] & ~underway], "reasons")
    first = reasons.assign(**{NO_REASON: True}).idxmax(axis=1).value_counts()
    waiting = int(underway.sum())
    flags = rules_failed(retained, "flags").sum()
    rules = list(dict.fromkeys([*LABELS, *reasons, *first.index, *flags.index]))
    counts = {"excluded_here": first, "excluded_in_all": reasons.sum(), "flagged_but_retained": flags}
    funnel = pd.DataFrame(counts).reindex(rules).dropna(how="all").fillna(0).astype(int)
    funnel.insert(1, "remaining", len(listeners) - waiting - funnel["excluded_here"].cumsum())
    funnel = funnel.rename(index=LABELS).rename_axis("rule").reset_index()

    steps = funnel[funnel["excluded_here"] > 0]
    losses = [f"{step.rule} ({step.excluded_here})" for step in steps.itertuples()]
    summary = _summary(Tally(listeners, "listeners"), waiting, losses)
    caption = (
        "Exclusions. A listener leaves the funnel at their first reason; “in all” counts every excluded "
        "listener with that reason."
    )
    return Section(
        "listeners",
        "Listeners",
        findings=(summary,),
        figures=(_figure(steps, len(listeners), waiting, len(retained)),) if losses else (),
        tables=(
            Table("funnel", caption, funnel),
            *_headphones(listeners),
            *_questionnaire(retained, questionnaire),
        ),
        methods=(summary + _demographics(retained),),
    )


def _summary(listeners: Tally, underway: int, losses: list[str]) -> Finding:
    retained = listeners.where(included=True).count()
    verdict = (
        " was retained, so any finding holds for that person only"
        if retained.value == 1
        else " were retained"
    )
    summary = Finding("Of ", listeners.count("listener"), " who began the study, ", retained, verdict, ".")
    if underway:
        verb = "is" if underway == 1 else "are"
        summary = Finding(
            summary, f" Of the rest, {underway:,} {verb} still underway, and not yet in the results."
        )
    if losses:
        summary = Finding(summary, f" The others were excluded, by first reason: {listed(losses)}.")
    return summary


def _is_true(listeners: pd.DataFrame, column: str) -> "pd.Series[bool]":
    """For a column that may be absent, and that a table holds as text, as numbers or as booleans."""
    values = listeners.get(column, pd.Series("", index=listeners.index))
    return values.astype(str).str.lower().isin(["true", "1", "1.0"])


def _figure(steps: pd.DataFrame, started: int, underway: int, retained: int) -> Figure:
    rows = [("began the study", started, f"{started:,}")]
    if underway:
        rows.append(("still underway", started - underway, f"{started - underway:,} (−{underway:,})"))
    for rule, lost, left in steps[["rule", "excluded_here", "remaining"]].to_numpy():
        rows.append((rule, left, f"{left:,} (−{lost:,})"))
    rows += [("retained", retained, f"{retained:,} ({retained / started:.0%})")]
    data = pd.DataFrame(rows, columns=["row", "value", "text"])
    return Figure("funnel", "The exclusion funnel: listeners remaining after each rule.", "bars", data)


def _demographics(retained: pd.DataFrame) -> str:
    parts = []
    for column in ("age_group", "gender"):
        if (given := filled(retained, column)).any():
            counts = retained.loc[given, column].value_counts().sort_index()
            groups = listed(f"{name} (n = {count})" for name, count in counts.items())
            parts.append(f"by {column.replace('_', ' ')}, {groups}")
    return f" Those retained were, {'; '.join(parts)}." if parts else ""


def _headphones(listeners: pd.DataFrame) -> list[Table]:
    tested = listeners[filled(listeners, "headphone_test_passed")]
    if tested.empty:
        return []
    passed = _is_true(tested, "headphone_test_passed").map({True: 100.0, False: 0.0})
    groups = {column.replace("_", " "): tested[column] for column in present(tested, "device", "age_group")}
    groups = {"all": pd.Series("", tested.index)} | groups
    rates = {by: passed.groupby(names).agg(tested="size", percent="mean") for by, names in groups.items()}
    caption = "The share of listeners who passed the headphone test, of all who took it."
    return [Table("headphone_test", caption, pd.concat(rates, names=["by", "group"]).reset_index())]


def _questionnaire(retained: pd.DataFrame, questions: tuple[Question, ...]) -> list[Table]:
    counts, comments = [], []
    for question in questions:
        given = retained[filled(retained, question.name)]
        if given.empty:
            continue
        answers = given[question.name].astype(str).str.removesuffix(".0")
        if question.analysis == "text":
            columns = {"question": question.label, "listener": given["listener"], "answer": answers}
            comments.append(pd.DataFrame(columns))
            continue
        if question.analysis == "ordinal":
            answers = answers.replace({str(place): name for place, name in enumerate(question.scale, 1)})
        # The eligibility questions get one answer from everyone who is retained.
        scale = question.scale if answers.nunique() > 1 else ()
        order = list(dict.fromkeys([*scale, *sorted(answers.unique())]))
        count = answers.value_counts().reindex(order, fill_value=0).to_numpy()
        shares = {"listeners": count, "percent": 100 * count / len(given)}
        counts.append(pd.DataFrame({"question": question.label, "answer": order, **shares}))
    parts = {
        "questionnaire": ("The retained listeners, by their own answers.", counts),
        "comments": ("What the retained listeners wrote.", comments),
    }
    return [Table(name, caption, pd.concat(rows)) for name, (caption, rows) in parts.items() if rows]
