"""Who took part, who was left out and why, and what the retained listeners said about themselves."""

import pandas as pd

from ..inference.answers import filled, present
from ..report.wording import counted, listed
from ..results import Figure, Question, Section, Table

RULES = {
    "withdrawn": "withdrew",
    "ineligible": "not eligible",
    "no_headphones": "reported no headphones",
    "headphone_test": "failed the headphone test",
    "duplicate": "duplicate attempt",
    "second_try": "tried again after screening",
    "incomplete": "did not finish",
    "attention": "failed attention checks",
    "anchors": "failed the anchor pairs",
    "timing": "answered impossibly fast",
    "one_answer": "gave one answer throughout",
    "shared_browser": "shared a browser",
    "shared_address": "shared an address",
    "shared_device": "shared a device",
    "by_hand": "excluded by the experimenter",
}
"""In the funnel's order."""
NO_REASON = "no reason recorded"


def rules_failed(listeners: pd.DataFrame, column: str) -> pd.DataFrame:
    """One true-or-false column for each rule named in `reasons` or in `flags`."""
    names = listeners.get(column, pd.Series("", index=listeners.index))
    failed = names.str.replace(r"\s*;\s*", ";", regex=True).str.get_dummies(";").astype(bool)
    return failed[[rule for rule in dict.fromkeys([*RULES, *failed]) if rule in failed]]


def analyse_listeners(listeners: pd.DataFrame, questionnaire: tuple[Question, ...]) -> Section:
    excluded, retained = listeners[~listeners["included"]], listeners[listeners["included"]]
    reasons = rules_failed(excluded, "reasons")
    first = reasons.assign(**{NO_REASON: True}).idxmax(axis=1).value_counts()
    flags = rules_failed(retained, "flags").sum()
    rules = list(dict.fromkeys([*RULES, *reasons, *first.index, *flags.index]))
    counts = {"excluded_here": first, "excluded_in_all": reasons.sum(), "flagged_but_retained": flags}
    funnel = pd.DataFrame(counts).reindex(rules).dropna(how="all").fillna(0).astype(int)
    funnel.insert(1, "remaining", len(listeners) - funnel["excluded_here"].cumsum())
    funnel = funnel.rename(index=RULES).rename_axis("rule").reset_index()

    steps = funnel[funnel["excluded_here"] > 0]
    losses = [f"{step.rule} ({step.excluded_here})" for step in steps.itertuples()]
    kept = (
        "1 was retained, so any finding holds for that person only"
        if len(retained) == 1
        else f"{len(retained):,} were retained"
    )
    summary = f"Of {counted(len(listeners), 'listener')} who began the study, {kept}."
    summary += f" The others were excluded, by first reason: {listed(losses)}." if losses else ""
    caption = (
        "Exclusions. A listener leaves the funnel at their first reason; “in all” counts every excluded "
        "listener with that reason."
    )
    return Section(
        "listeners",
        "Listeners",
        findings=(summary,),
        figures=(_figure(steps, len(listeners), len(retained)),) if losses else (),
        tables=(
            Table("funnel", caption, funnel),
            *_headphones(listeners),
            *_questionnaire(retained, questionnaire),
        ),
        methods=(summary + _demographics(retained),),
    )


def _figure(steps: pd.DataFrame, started: int, retained: int) -> Figure:
    rows = [("began the study", started, f"{started:,}")]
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
    passed = tested["headphone_test_passed"].astype(str).str.lower().isin(["true", "1", "1.0"]) * 100.0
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
