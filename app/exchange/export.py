"""A study's database as tables. Nothing here reads the study's editable files."""

import pandas as pd

from ..store.records import Records
from ..store.tables import listener_code
from ..study.edits.versions import Catalogue
from ..study.folder import StudyFolder
from ..study.runs.steps import TRIALS
from .dataset import Dataset
from .export_codebook import study_codebook
from .export_trials import iso_times, trial_table
from .reported import read_reported

DESCRIPTIONS = {
    "block": "The block of study.yaml that the trial belongs to.",
    "plays": "How often the recording was played; for a question on the whole trial, all its recordings.",
    "listened_ms": "Time for which the trial's recordings played, by the browser's clock.",
    "elapsed_ms": "Time from the trial's appearance to its answer, by the browser's clock.",
    "answered_at": "When the server saved the answer (UTC). After an outage this is later than it was given.",
    "faults": "Playback faults: blocked, error, stall, or reported by the listener.",
    "by_hand": "included or excluded, where an experimenter overrode the rules. The audit table says why.",
    "forgiven": "The rules that an inclusion by hand set aside.",
    "underway": "Unfinished, and had answered in the 30 minutes before the export.",
    "language": "The language of the listener's pages.",
    "device": "phone, tablet or computer.",
    "design_version": "The version of the study's recordings and wording that the listener met.",
    "consented_at": "When the listener consented (UTC). The text is at the end of this codebook.",
    "finished_at": "When the listener's last answer was saved (UTC). Empty if they did not finish.",
    "test_trials": "Test trials answered.",
    "skipped_trials": "Test trials passed over after a playback fault.",
    "steps_with_faults": "Pages on which a playback fault occurred.",
    "headphone_test_passed": "Whether every headphone test was passed. Empty if not taken to its end.",
    "headphone_scores": "The number right, of 6, in each attempt at each headphone test.",
    "recruiter_id": "The listener's id at Prolific or SONA.",
}


def _scores(by_test: dict[str, list[int]]) -> str:
    return ";".join(f"{test} {' '.join(map(str, scores))}" for test, scores in by_test.items())


def _as_text(rating: float, response: str, number: float) -> str:
    """An answer to a question about the listener, which holds one of the three."""
    if pd.notna(rating):
        return str(int(rating))
    return response if pd.notna(response) else str(number).removesuffix(".0")


def _listener_table(records: Records, catalogue: Catalogue, recruiter_ids: bool) -> pd.DataFrame:
    people = records.listeners.set_index("id")
    tests = records.steps[records.steps["kind"] == "test"]
    skipped = tests["skipped"].astype(int).groupby(tests["listener_id"])
    table = pd.DataFrame(
        {
            "listener": people.index.map(listener_code).astype(str),
            "included": people["included"].astype(bool),
            "reasons": people["reasons"],
            "flags": people["flags"],
            "by_hand": people["decision"].map({True: "included", False: "excluded"}),
            **({"recruiter_id": people["recruiter_id"]} if recruiter_ids else {}),
            **people[["language", "device", "design_version"]],
            "consented_at": iso_times(people["joined_at"]),
            "finished_at": iso_times(people["finished_at"].mask(people["erased"].astype(bool))),
            "test_trials": (skipped.size() - skipped.sum()).reindex(people.index, fill_value=0),
            "skipped_trials": skipped.sum().reindex(people.index, fill_value=0),
            "steps_with_faults": people["faults"],
            "headphone_test_passed": people["headphone_test_passed"].astype("boolean"),
            "headphone_scores": people["headphone_scores"].map(_scores),
            "forgiven": people["forgiven"],
            "underway": people["status"] == "underway",
        },
        index=people.index,
    )
    forms = records.steps[~records.steps["kind"].isin([*TRIALS, "headphone_test"])]
    given = records.answers.merge(forms[["listener_id", "position"]])
    replies: dict[str, dict[int, str]] = {name: {} for name in catalogue.of_listeners}
    versions = people["design_version"].to_dict()
    for listener, name, *parts in given[
        ["listener_id", "question", "rating", "response", "number"]
    ].to_numpy():
        if listener in versions:
            replies[catalogue.name(versions[listener], name)][listener] = _as_text(*parts)
    table = table.join(pd.DataFrame({name: pd.Series(column, dtype=str) for name, column in replies.items()}))
    texts = table.columns.drop("headphone_test_passed")
    return table.fillna(dict.fromkeys(texts, "")).reset_index(drop=True)


def collect(folder: StudyFolder, *, recruiter_ids: bool = False) -> Dataset:
    """Every answer of every listener. Safe while the study is being served."""
    records, catalogue, rehearsal = read_reported(folder)
    trials = trial_table(records, catalogue).assign(rehearsal=rehearsal)
    people = _listener_table(records, catalogue, recruiter_ids).assign(rehearsal=rehearsal)
    audit = pd.DataFrame(
        {
            "time": iso_times(records.audit["at"]),
            **records.audit[["account", "action"]],
            "listener": [
                listener_code(int(id)) if pd.notna(id) else "" for id in records.audit["listener_id"]
            ],
            "reason": records.audit["reason"],
        }
    )
    tables = {"trials": trials, "listeners": people, "audit": audit}
    return Dataset(trials, people, study_codebook(records.designs, catalogue, tables, DESCRIPTIONS), audit)
