"""The export's trial table: one row for each answer, with what it was about."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ..store.listening.runs import plays_of, slots_of
from ..store.records import Records
from ..store.tables import WHOLE_STEP, listener_code
from ..study.columns import OCCASIONAL_COLUMNS, TRIAL_COLUMNS
from ..study.design import Design
from ..study.edits.versions import Catalogue
from ..study.gold import ANSWER_COLUMN
from ..study.questions.base import ExportedColumn, Question, Reply
from ..study.runs.steps import TRIALS
from ..study.runs.subjects import subject_of

_SHOWN = ["design_version", "part", "stimulus", "slots"]
_SUBJECT = (
    *("stimulus", "speaker", "speaker_set", "system", "source", "recording", "original", "clone", "item"),
    *("side", "heard_first", "systems", "recordings_shown"),
)
_TEXT_OF_ANY_QUESTION = ("question", "response", "options", "expected")
_NUMBERS_OF_ANY_QUESTION = ("correct", "score", "value")


def iso_times(seconds: pd.Series) -> pd.Series:
    moments = np.nan_to_num(seconds.to_numpy(float, na_value=np.nan)).astype("datetime64[s]")
    return pd.Series(np.datetime_as_string(moments, timezone="UTC"), seconds.index).where(seconds.notna(), "")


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


def _subject(design: Design, block: str, stimulus: str, stored_slots: str, slot: int) -> dict[str, str]:
    if not (slots := slots_of(stored_slots)):  # An attention check plays nothing.
        return {}
    return subject_of(design, design.blocks[block], stimulus, slots, None if slot == WHOLE_STEP else slot)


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

    A question on the whole trial takes the sound that it is about, or else the first.
    """
    sentences, subjects = [], {}
    for shown, version, block, _, stored in trials.drop_duplicates("shown")[["shown", *_SHOWN]].to_numpy():
        design, slots = designs[version], slots_of(stored)
        sentences += [(shown, n, design.recordings[slot.recording].sentence) for n, slot in enumerate(slots)]
        subjects[shown] = (slots and design.blocks[block].presentation.subject(slots)) or 0
    spoken = pd.DataFrame(sentences, columns=["shown", "slot", "sentence"])
    spoken = spoken.astype({"shown": int, "slot": int, "sentence": "category"})
    heard = trials[["row", "listener_id", "shown"]].merge(spoken).sort_values(["row", "slot"])
    heard["exposure"] = heard.groupby(["listener_id", "sentence"]).cumcount() + 1
    slot = asked["slot"].mask(asked["slot"] == WHOLE_STEP, asked["shown"].map(subjects))
    wanted = asked[["row"]].assign(slot=slot.astype(int))
    return wanted.merge(heard[["row", "slot", "exposure"]], how="left")["exposure"].to_numpy(float)


def declared_columns(catalogue: Catalogue) -> dict[str, ExportedColumn]:
    """Those that the study's question types add."""
    return {name: column for q in catalogue.of_trials.values() for name, column in q.columns.items()}


def _gold_columns(question: Question, answers: pd.DataFrame) -> dict[str, Any]:
    replies = (
        Reply(None if pd.isna(rating) else int(rating), response)
        for rating, response in answers[["rating", "response"]].to_numpy()
    )
    passed = map(question.passes, replies, answers["right_option"].astype(int))
    return {"expected": answers[ANSWER_COLUMN], "correct": list(passed)}


def _by_question(table: pd.DataFrame, designs: dict[int, Design], catalogue: Catalogue) -> dict[str, Any]:
    """The columns that depend on the question's type, or on a right answer that the trial has."""
    declared = declared_columns(catalogue)
    text = [*_TEXT_OF_ANY_QUESTION, *(name for name, column in declared.items() if not column.numeric)]
    columns = {name: np.full(len(table), np.nan) for name in (*_NUMBERS_OF_ANY_QUESTION, *declared)}
    columns |= {name: np.full(len(table), "", object) for name in text}

    def fill(rows: np.ndarray, values: Mapping[str, Any]) -> None:
        for name, cells in values.items():
            columns[name][rows] = pd.Series(cells).to_numpy(columns[name].dtype, na_value=np.nan)

    groups: dict[Any, Any] = table.groupby(["design_version", "block", "question", "kind"]).indices
    for (version, block, name, kind), rows in groups.items():
        answers = table.take(rows)
        fill(rows, {"question": answers["question"], "response": answers["response"]})
        if kind == "attention":
            right = answers["right_option"].astype(int)
            fill(rows, {"expected": right.astype(str), "correct": answers["rating"] == right})
            continue
        asked = designs[version].blocks[block].questions
        question = next(each for each in asked if each.name == name)
        columns["question"][rows] = catalogue.name(version, name)
        fill(rows, question.exported(answers, catalogue.language))
        if kind == "gold" and question is asked[0]:
            fill(rows, _gold_columns(question, answers))
    return {
        name: pd.Series(cells, dtype=str).fillna("") if name in text else cells
        for name, cells in columns.items()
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
        sentence_exposure=_exposures(answers[["row", "shown", "slot"]], trials, records.designs),
        right_option=of_trial("expected")["expected"],
        **answers[["question", "rating", "response", "number", "responses"]],
    ).astype(dict.fromkeys(("rating", "number", "position"), float))
    occasional = [name for name in OCCASIONAL_COLUMNS if name in subjects]
    further = [name for name in subjects.columns if name not in (*_SUBJECT, *occasional)]
    declared = declared_columns(catalogue)
    # Another column of the stimulus table gives way to one that a question type declares.
    renamed = {name: f"stimulus_{name}" for name in further if name in declared}
    table = table.assign(
        **table[list(renamed)].rename(columns=renamed), **_by_question(table, records.designs, catalogue)
    )
    return table[[*TRIAL_COLUMNS, *occasional, *declared, *(renamed.get(name, name) for name in further)]]
