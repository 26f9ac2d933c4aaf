"""The export's trial table: one row for each answer, with what it was about."""

import csv
import io
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from ..store.listening.runs import plays_of, slots_of
from ..store.records import Records
from ..store.tables import WHOLE_STEP, listener_code
from ..study.design import Design
from ..study.steps import TRIALS
from ..study.versions import Catalogue

_SHOWN = ["design_version", "part", "stimulus", "slots"]
_SUBJECT = (
    *("stimulus", "speaker", "speaker_set", "system", "source", "recording", "original", "clone", "item"),
    *("side", "heard_first", "systems", "recordings_shown"),
)
_COLUMNS = [
    *("listener", "trial", "kind", "block", "question", *_SUBJECT[:9], "rating", "response"),
    *("options", "expected", "correct", "score", "position", "side", "heard_first", "sentence_exposure"),
    *("plays", "listened_ms", "elapsed_ms", "answered_at", "faults", "design_version", "recordings_shown"),
]
Columns = dict[str, Any]


def iso_times(seconds: pd.Series) -> pd.Series:
    moments = np.nan_to_num(seconds.to_numpy(float, na_value=np.nan)).astype("datetime64[s]")
    return pd.Series(np.datetime_as_string(moments, timezone="UTC"), seconds.index).where(seconds.notna(), "")


def joined(values: Iterable[str]) -> str:
    """Joined by semicolons, with quotes as in CSV around a value that holds one."""
    line = io.StringIO()
    csv.writer(line, delimiter=";").writerow(values)
    return line.getvalue().removesuffix("\r\n")


def _subject(design: Design, block: str, stimulus_id: str, slots: str, slot: int) -> dict[str, Any]:
    """What an answer about this slot of a trial is about."""
    played = design.presented(slots_of(slots))
    if not played:
        return {}
    rated = played[max(slot, 0)] if slot != WHOLE_STEP or len(played) == 1 else None
    row: dict[str, Any] = {"stimulus": stimulus_id, "systems": ";".join(sorted(r.system for r in played))}
    row["recordings_shown"] = joined(recording.id for recording in played)
    if stimulus := design.by_id[block].get(stimulus_id):
        row |= {name: getattr(stimulus, name) for name in ("speaker", "speaker_set", "system", "item")}
        described = [design.recordings[id] for id in stimulus.recordings]
        if design.blocks[block].present == "pairs":
            row |= dict(zip(("original", "clone"), stimulus.recordings, strict=True))
            row["heard_first"] = "original" if played[0].id == row["original"] else "clone"
            described = described[1:]
        elif rated:
            row["system"], described = rated.system, [rated]
        # A pair has its clone's further columns; two clones have those on which they agree.
        further = dict(described[0].columns.items() & described[-1].columns.items())
        further |= rated.columns if rated else {}
        row |= {
            f"stimulus_{name}" if name in (*_COLUMNS, *_SUBJECT, "rehearsal") else name: further[name]
            for name in sorted(further)
            if name != "reference"
        }
    if rated:
        source = "original" if rated.id == row.get("original") else rated.source
        row |= {"source": source, "recording": rated.id, "side": rated.slot.label}
    return row


def _trials(records: Records) -> pd.DataFrame:
    people = records.listeners.rename(columns={"id": "listener_id"})[["listener_id", "design_version"]]
    trials = records.steps[records.steps["kind"].isin(TRIALS)].merge(people)
    trials = trials.fillna(dict.fromkeys(("stimulus", "faults"), ""))
    trials["listener"] = trials["listener_id"].map({id: listener_code(id) for id in people["listener_id"]})
    trials["order"] = trials.groupby("listener_id").cumcount() + 1
    trials["trial"] = trials["listener"].astype(str) + "-" + trials["order"].astype(str)
    trials["answered_at"] = iso_times(trials["answered_at"])
    trials["shown"] = trials.groupby(_SHOWN, sort=False).ngroup()
    return trials.reset_index(drop=True).reset_index(names="row")


def _subjects(asked: pd.DataFrame, trials: pd.DataFrame, designs: dict[int, Design]) -> pd.DataFrame:
    """What each answer is about. Far fewer things are shown than answers given, so each is described once."""
    distinct = asked.drop_duplicates().merge(trials.drop_duplicates("shown")[["shown", *_SHOWN]])
    described = pd.DataFrame(
        _subject(designs[version], block, stimulus, slots, slot)
        for version, block, stimulus, slots, slot in distinct[[*_SHOWN, "slot"]].to_numpy()
    )
    columns = list(dict.fromkeys([*_SUBJECT, *described]))
    described = described.reindex(columns=columns, fill_value="").fillna("").astype(str)
    described.index = pd.MultiIndex.from_frame(distinct[["shown", "slot"]])
    return described.reindex(pd.MultiIndex.from_frame(asked)).reset_index(drop=True)


def _plays(asked: pd.DataFrame) -> np.ndarray:
    """For each stored list of `plays` and `slot`: the plays of that recording, or of all."""
    counts = []
    for stored, slot in asked.drop_duplicates().to_numpy():
        by_slot = dict(enumerate(plays_of(stored)))
        counts.append(sum(by_slot.values()) if slot == WHOLE_STEP else by_slot.get(slot, 0))
    return np.array(counts, float)[asked.groupby(["plays", "slot"], sort=False).ngroup().to_numpy(int)]


def _exposures(asked: pd.DataFrame, trials: pd.DataFrame, designs: dict[int, Design]) -> np.ndarray:
    """For each trial `row` and `slot`: how often the listener has now heard that sentence.

    A question on the whole trial takes the trial's first recording.
    """
    distinct = trials.drop_duplicates("shown")[["shown", "design_version", "slots"]]
    sentences = pd.DataFrame(
        [
            (shown, number, designs[version].recordings[slot.recording].sentence)
            for shown, version, slots in distinct.to_numpy()
            for number, slot in enumerate(slots_of(slots))
        ],
        columns=["shown", "slot", "sentence"],
    ).astype({"shown": int, "slot": int, "sentence": "category"})
    heard = trials[["row", "listener_id", "shown"]].merge(sentences).sort_values(["row", "slot"])
    heard["exposure"] = heard.groupby(["listener_id", "sentence"]).cumcount() + 1
    wanted = asked.replace({"slot": {WHOLE_STEP: 0}})
    return wanted.merge(heard[["row", "slot", "exposure"]], how="left")["exposure"].to_numpy(float)


def _by_question(table: pd.DataFrame, right: pd.Series, records: Records, catalogue: Catalogue) -> Columns:
    """The columns that depend on the question's type. `right` answers an attention check."""
    given = {"question": table["question"], "response": table["response"], "options": "", "expected": ""}
    columns = {name: np.full(len(table), values, object) for name, values in given.items()}
    columns |= {name: np.full(len(table), np.nan) for name in ("correct", "score")}
    checks = right.notna().to_numpy()
    columns["expected"][checks] = right[checks].astype(int).astype(str)
    columns["correct"][checks] = table["rating"][checks] == right[checks]
    groups: dict[Any, Any] = table.groupby(["design_version", "question", checks]).indices
    for (version, name, is_check), rows in groups.items():
        if not is_check:
            question = next(q for q in records.designs[version].settings.trial_questions if q.name == name)
            columns["question"][rows] = catalogue.name(version, name)
            for column, values in question.exported(table.take(rows), catalogue.language).items():
                columns[column][rows] = pd.Series(values).to_numpy(columns[column].dtype, na_value=np.nan)
    return {
        name: pd.Series(values, dtype=str).fillna("") if name in given else values
        for name, values in columns.items()
    }


def trial_table(records: Records, catalogue: Catalogue) -> pd.DataFrame:
    trials = _trials(records)
    places = trials[["listener_id", "position", "row", "shown", "plays"]]
    answers = records.answers.merge(places).sort_values("row", kind="stable", ignore_index=True)
    answers = answers.astype({"slot": int})

    def of_trial(*names: str) -> pd.DataFrame:
        return trials[list(names)].take(answers["row"].to_numpy(int)).reset_index(drop=True)

    subjects = _subjects(answers[["shown", "slot"]], trials, records.designs)
    table = subjects.assign(
        **of_trial("listener", "trial", "kind", "listened_ms", "elapsed_ms", "answered_at", "faults"),
        **of_trial("design_version", "part", "order").rename(columns={"part": "block", "order": "position"}),
        plays=_plays(answers[["plays", "slot"]]),
        sentence_exposure=_exposures(answers[["row", "slot"]], trials, records.designs),
        question=answers["question"],
        rating=answers["rating"],
        response=answers["response"],
    ).astype(dict.fromkeys(("rating", "position"), float))
    table = table.assign(**_by_question(table, of_trial("expected")["expected"], records, catalogue))
    return table[[*_COLUMNS, *subjects.columns[len(_SUBJECT) :]]]
