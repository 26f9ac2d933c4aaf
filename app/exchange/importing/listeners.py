"""Each imported listener's facts, judged by the same rules as in a live study."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from ....analysis.listeners.mushra import screening_facts
from ....analysis.listeners.rules import Facts
from ....stimuli.errors import InputError
from ....stimuli.listing import some
from ...study.exclusions import assess
from ..formats import cells
from .export import Export, translated
from .mapping import CellCondition, HeadphoneTest, ImportMapping, Selector, value_key
from .selection import select
from .trials import decoded, given

GOLD_TOLERANCE = 1
"""In points of the scale."""


class Respondents:
    """What the export says of each listener. Every series is indexed by listener."""

    def __init__(self, export: Export, mapping: ImportMapping) -> None:
        self.export = export
        self.mapping = mapping
        self.ids = pd.Index(export.listeners.unique())

    def last(self, selector: Selector) -> pd.Series:
        """Each listener's last value, indexed by the export's row."""
        columns = [selection.values for selection in select(self.export, selector)]
        values = given(pd.concat(columns).rename(selector.column), (*self.mapping.missing, "NA"))
        return values[~self.export.listeners.loc[values.index].duplicated(keep="last").to_numpy()]

    def by_listener(self, values: pd.Series) -> pd.Series:
        return values.set_axis(self.export.listeners.loc[values.index]).reindex(self.ids)

    def text(self, selector: Selector | None) -> pd.Series:
        return self.by_listener(self.last(selector)).fillna("") if selector else pd.Series("", self.ids)

    def meets(self, condition: CellCondition) -> pd.Series:
        """True, false, or missing for a listener who did not say."""
        values = self.last(condition)
        accepted = translated(values, value_key).isin(list(map(value_key, condition.accept)))
        if not accepted.any():
            raise InputError(
                f"Nobody's {condition.column} is {some(condition.accept, 30)}. Under `accept` in the "
                f"mapping, choose from {some(values.unique(), 30) or 'its values, but it has none'}."
            )
        return self.by_listener(accepted.astype("boolean"))

    def metadata(self, column: str) -> Selector | None:
        """One of the columns that Qualtrics adds, which other tables may have too."""
        return Selector(column=column) if self.export.find(column) else None


def build_listeners(people: Respondents, trials: pd.DataFrame, withdrawn: pd.Index) -> pd.DataFrame:
    """The listener table, indexed by listener."""
    mapping = people.mapping
    if unknown := [name for name in mapping.by_hand if name not in people.ids]:
        raise InputError(f"`by_hand` in the mapping names {some(unknown, 30)}, who is not in the export.")
    screening = _screening(people)
    facts = pd.DataFrame(
        _completion(people, trials)
        | screening
        | _repeats(people)
        | _attentiveness(people, trials)
        | _known_answers(people, trials)
    ).assign(withdrawn=people.ids.isin(withdrawn), excluded_by_hand=people.ids.isin(mapping.by_hand))
    records: Iterable[dict[Any, Any]] = facts.astype(object).where(facts.notna(), None).to_dict("records")
    verdicts = [assess(Facts(**record), mapping.exclusions) for record in records]
    columns: dict[str, Any] = {
        "listener": people.ids,
        "included": [verdict.included for verdict in verdicts],
        "reasons": [";".join(verdict.reasons) for verdict in verdicts],
        "flags": [";".join(verdict.flags) for verdict in verdicts],
        "finished": facts["finished"],
        **screening,
    }
    for name, demographic in mapping.demographics.items():
        if name in columns:
            raise InputError(f"`demographics` in the mapping cannot use the name {name}. Choose another.")
        for selection in select(people.export, demographic):
            people.export.carried(str(selection.values.name))
        values = people.last(demographic)
        labelled = decoded(values, demographic.labels, people.export.name) if demographic.labels else values
        columns[name] = people.by_listener(labelled).fillna("")
    return pd.DataFrame(columns, index=people.ids)


def _completion(people: Respondents, trials: pd.DataFrame) -> dict[str, pd.Series]:
    """Where the export marks who reached the end, a few skipped answers are allowed; elsewhere none."""
    mapping = people.mapping
    answered = (
        trials.loc[trials["kind"] == "test", "listener"].value_counts().reindex(people.ids, fill_value=0)
    )
    rows = people.export.listeners
    lone = rows[~rows.duplicated(keep=False) & rows.isin(answered.index[answered == 0])]
    if len(lone) and not rows.is_unique:
        people.export.notes.append(
            f"{cells.place(people.export.name, lone.index)}: {some(lone, 30)} has one row and no answer, "
            "and counts as a listener who did not finish. Remove the row if it is a total or a note."
        )
    if mapping.finished:
        marked = people.meets(mapping.finished).fillna(False).astype(bool)
    elif finished := people.metadata("Finished"):
        truth = cells.booleans(people.last(finished), people.export.name)
        marked = people.by_listener(truth.astype("boolean")).fillna(False).astype(bool)
    else:
        marked = None
    usual = (
        None if people.export.any_length else _usual_count(answered if marked is None else answered[marked])
    )
    expected = mapping.answers_expected or usual
    if not mapping.answers_expected and not people.export.any_length:
        people.export.notes.append(
            f"A complete response is taken to have {usual or 'any number of'} test answers. "
            "To change that, set `answers_expected` in the mapping."
        )
    share = (1 - answered / (expected or 1)).clip(lower=0)
    return {"finished": share == 0 if marked is None else marked, "skipped_share": share}


def _usual_count(answered: pd.Series) -> int | None:
    """The highest number of answers, if at least half of those who answered at all gave that many."""
    counts = answered[answered > 0]
    return int(counts.max()) if len(counts) and (counts == counts.max()).mean() >= 0.5 else None


def _screening(people: Respondents) -> dict[str, pd.Series]:
    mapping = people.mapping
    facts = {}
    if mapping.eligibility:
        facts["eligible"] = pd.Series(True, people.ids, dtype="boolean")
        for condition in mapping.eligibility:
            facts["eligible"] &= people.meets(condition)
    if mapping.headphones:
        facts["headphones_reported"] = people.meets(mapping.headphones)
    if mapping.headphone_test:
        facts["headphone_test_passed"] = _headphone_test(people, mapping.headphone_test)
    return facts


def _headphone_test(people: Respondents, test: HeadphoneTest) -> pd.Series:
    """Unknown for somebody who left part-way and could still have passed."""
    marks = []
    for tone in test.answers:
        for selection in select(people.export, tone):
            values = given(selection.values, people.mapping.missing)
            expected = selection.fill(tone.expected, values.index)
            right = translated(values, value_key) == translated(expected, value_key)
            marks.append(right.set_axis(people.export.listeners.loc[values.index]))
    scores = pd.concat(marks).groupby(level=0).agg(["sum", "size"]).reindex(people.ids, fill_value=0)
    if (asked := scores["size"].max()) < test.needed:
        raise InputError(
            f"`headphone_test` in the mapping needs {test.needed} right, but has {asked} answers."
        )
    passed = scores["sum"] >= test.needed
    return passed.astype("boolean").where(passed | (scores["sum"] + asked - scores["size"] < test.needed))


def _repeats(people: Respondents) -> dict[str, pd.Series]:
    ids = people.text(people.mapping.recruiter_id).str.casefold()
    ids = ids[(ids != "") & ~ids.str.contains("{", regex=False)]  # A brace is a placeholder left unfilled.
    ids = ids[ids.duplicated(keep=False)]
    later = ids.index[ids.duplicated()]
    if len(ids) and (started := people.mapping.started or people.metadata("StartDate")):
        later = _later_attempts(people, ids, people.last(started))
    addresses = people.text(people.metadata("IPAddress"))
    return {
        "repeated_id": pd.Series(people.ids.isin([*later, *people.export.repeated]), people.ids),
        "same_address": addresses.duplicated() & addresses.str.contains("[0-9]"),
    }


def _later_attempts(people: Respondents, ids: pd.Series, stamps: pd.Series) -> pd.Index:
    """Dates such as 01/02/2025 will do as long as both ways of reading them give the same attempts."""
    stamps = stamps[people.export.listeners.loc[stamps.index].isin(ids.index)]
    readings = _readings(stamps, people.export.name)
    orders = [people.by_listener(times).loc[ids.index].sort_values(kind="stable").index for times in readings]
    first, *others = (order[ids.loc[order].duplicated()] for order in orders)
    if readings[0].isna().any() or any(set(other) != set(first) for other in others):
        remedy = ", so the first attempt cannot be told. Write times year first, as in 2025-03-01 14:05."
        cells.refuse(stamps, people.export.name, dict.fromkeys(stamps, remedy))
    return first


def _readings(stamps: pd.Series, path: Path) -> list[pd.Series]:
    if cells.holds_numbers(stamps):
        return [cells.numbers(stamps, path)]

    def read(*, day_first: bool) -> pd.Series:
        return pd.to_datetime(stamps, format="mixed", dayfirst=day_first, errors="coerce", utc=True)

    year_first = stamps.str.match("[0-9]{4}").all()
    return [read(day_first=False)] if year_first else [read(day_first=False), read(day_first=True)]


def _attentiveness(people: Respondents, trials: pd.DataFrame) -> dict[str, pd.Series]:
    checks = trials.reindex(columns=["listener", "correct"])[
        (trials["kind"] == "attention").to_numpy()
    ].dropna()
    rated = trials[((trials["kind"] == "test") & trials["rating"].notna()).to_numpy()].groupby("listener")
    counts = {
        "attention_checks": checks["listener"].value_counts(),
        "attention_failures": checks["listener"][(checks["correct"] == 0).to_numpy()].value_counts(),
        "rated_trials": rated["stimulus"].nunique(),
        "distinct_ratings": rated["rating"].nunique(),
    }
    return {name: count.reindex(people.ids, fill_value=0) for name, count in counts.items()}


def _known_answers(people: Respondents, trials: pd.DataFrame) -> dict[str, pd.Series]:
    """How each listener did on gold items, and on MUSHRA's hidden reference and mid anchor."""
    facts = {}
    if len(gold := trials[(trials["kind"] == "gold").to_numpy()]):
        points = {
            (name, label): point
            for name, question in people.mapping.questions.items()
            for point, label in enumerate(question.labels, start=1)
        }
        known = gold.reindex(columns=["question", "expected"]).itertuples(index=False, name=None)
        distance = (gold["rating"] - [points.get(each, float("nan")) for each in known]).abs()
        by_listener = distance.groupby(gold["listener"].to_numpy())
        failures = by_listener.agg(lambda distances: (distances > GOLD_TOLERANCE).sum())
        facts["gold_items"] = by_listener.count().reindex(people.ids, fill_value=0)
        facts["gold_failures"] = failures.reindex(people.ids, fill_value=0)
    if "slot_role" in trials:
        sliders = trials[((trials["slot_role"] != "") & (trials["kind"] == "test")).to_numpy()]
        pages = sliders.groupby(["question", "speaker", "item"]).ngroup()
        shares = screening_facts(sliders.assign(item=pages)).reindex(people.ids)
        facts |= {str(name): column for name, column in shares.items()}
    return facts
