"""A study's records as they are reported: with its corrections applied, and what is new kept apart."""

import json
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import pandas as pd

from ..store.edits import stored_edits
from ..store.listening.runs import slots_of
from ..store.records import Records, read_records
from ..store.store import Store
from ..study.edits.changes import questions_of
from ..study.edits.history import History, ReportedVersion
from ..study.edits.versions import Catalogue
from ..study.folder import StudyFolder
from ..workspace.upgrading import bring_up_to_date


class Reported(NamedTuple):
    records: Records
    catalogue: Catalogue
    rehearsal: bool


def read_reported(folder: StudyFolder) -> Reported:
    bring_up_to_date(folder)
    with Store(folder) as store:
        records = read_records(store)
        with store.read() as transaction:
            published = {version: design for version, design in records.designs.items() if version > 0}
            history = History(published, stored_edits(transaction))
    steps, answers, people = records.steps, records.answers, records.listeners
    for version, reported in history.versions.items():
        if history.designs[version] is not reported.stored:
            own = people.loc[people["design_version"] == version, "id"]
            answers = _responses(answers, steps[steps["listener_id"].isin(own)], reported)
            steps = _shown(steps, steps["listener_id"].isin(own), reported)
    records = replace(records, designs=history.designs, steps=steps, answers=answers)
    return Reported(records, history.catalogue, store.rehearsal)


def _rewritten(
    table: pd.DataFrame, column: str, given: pd.DataFrame, rewrite: Callable[..., str]
) -> pd.DataFrame:
    """`table`, with `column` worked out from the columns of `given`, in the rows that it has."""
    values = table[column].astype(object)
    values.loc[given.index] = list(map(cache(rewrite), *(given[name].tolist() for name in given)))
    return table.assign(**{column: values.astype(table[column].dtype)})


def _shown(steps: pd.DataFrame, own: pd.Series, reported: ReportedVersion) -> pd.DataFrame:
    stimuli = reported.changed_stimuli()

    def slots(stored: str) -> str:
        return json.dumps(
            [slot._replace(recording=reported.recordings[slot.recording].id) for slot in slots_of(stored)]
        )

    def stimulus(block: str, id: str) -> str:
        return stimuli[block, id].id if (block, id) in stimuli else id

    steps = _rewritten(steps, "slots", steps.loc[own, ["slots"]], slots)
    return _rewritten(steps, "stimulus", steps.loc[own, ["part", "stimulus"]].dropna(), stimulus)


def _responses(answers: pd.DataFrame, steps: pd.DataFrame, reported: ReportedVersion) -> pd.DataFrame:
    """A choice is stored as its option, or as the system or id of the recording chosen."""
    stored, language = reported.stored, reported.stored.settings.languages[0]
    asked = questions_of(stored.settings)
    choices = [name for name, question in asked.items() if question.analysis == "categorical"]

    def response(name: str, slots: str, given: str) -> str:
        old, new = asked[name].scale(language), reported.questions[name].scale(language)
        if given in old:
            gone, come = [each for each in old if each not in new], [each for each in new if each not in old]
            return come[gone.index(given)] if given in gone and len(gone) == len(come) else given
        for slot in slots_of(slots):
            was, now = stored.recordings[slot.recording], reported.recordings[slot.recording]
            if given in (was.system, was.id):
                return now.system if given == was.system else now.id
        return given

    chosen = answers[answers["question"].isin(choices) & answers["response"].notna()]
    chosen = (
        chosen.reset_index(names="row").merge(steps[["listener_id", "position", "slots"]]).set_index("row")
    )
    return _rewritten(answers, "response", chosen[["question", "slots", "response"]], response)
