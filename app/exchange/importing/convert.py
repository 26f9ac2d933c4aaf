"""An export and its mapping in, a dataset out."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from ....stimuli.errors import InputError
from ....stimuli.listing import some
from ...study.questions import TYPES
from ..codebook import QuestionEntry, build_codebook
from ..dataset import Dataset
from ..formats import cells
from ..formats.spelling import plain
from ..formats.yaml_files import read_yaml
from .export import PRIVATE, SIDE_COLUMNS, Export, row_names
from .jspsych import read_jspsych
from .listeners import Respondents, build_listeners
from .mapping import TYPE_ANALYSES, ImportMapping, MappedQuestion
from .prolific import prolific_columns
from .qualtrics import read_qualtrics
from .selection import near_misses
from .table import read_plain_table
from .trials import build_trials

_READERS: dict[str, Callable[[Sequence[Path], ImportMapping | None], Export]] = {
    "qualtrics": read_qualtrics,
    "jspsych": read_jspsych,
    **dict.fromkeys(("table", "webmushra", "mturk", "praat"), read_plain_table),
}
_SUFFIXES = (".csv", ".tsv", ".xlsx", ".json", ".jsonl", ".txt", ".table")
_DESCRIPTIONS = {
    "display_order": "The place at which Qualtrics showed the question, among those that it shuffled.",
    "finished": "Whether the listener reached the end.",
    "eligible": "Whether the listener met every condition of eligibility.",
    "headphones_reported": "Whether the listener reported wearing headphones.",
    "headphone_test_passed": "Whether the listener passed the headphone test.",
}


def read_export(tool: str, paths: Sequence[Path], mapping: ImportMapping | None = None) -> Export:
    """A folder among `paths` stands for the data files in it."""
    files: dict[Path, Path] = {}
    for path in paths:
        inside = [file for file in sorted(path.glob("[!.~]*")) if file.suffix.lower() in _SUFFIXES]
        if path.is_dir() and not inside:
            raise InputError(f"{path} holds no file that ends in {', '.join(_SUFFIXES)}.")
        files |= {file.resolve(): file for file in inside or [path]}
    return _READERS[tool](list(files.values()), mapping)


def import_dataset(
    tool: str, paths: Sequence[Path], mapping_path: Path, *, prolific: Path | None = None
) -> tuple[Dataset, list[str]]:
    """The dataset, and notes on what was set aside or assumed. `tool` is a command of `import`."""
    mapping = read_yaml(mapping_path, ImportMapping)
    export = read_export(tool, paths, mapping)
    recruiter_ids = Respondents(export, mapping).text(mapping.recruiter_id)
    joined, revoked = pd.DataFrame(), pd.Index([])
    if prolific:
        if not mapping.recruiter_id:
            raise InputError(
                f"{mapping_path}: to join {prolific}, name the column of Prolific ids as recruiter_id."
            )
        joined, revoked, notes = prolific_columns(prolific, recruiter_ids)
        export.notes.extend(notes)
        export.used.update(joined.columns)
        on_rows = joined.loc[export.listeners].set_axis(export.rows.index)
        export = replace(
            export,
            rows=pd.concat([export.rows.drop(columns=on_rows.columns, errors="ignore"), on_rows], axis=1),
        )
    trials = build_trials(export, mapping, mapping_path)
    listeners = build_listeners(Respondents(export, mapping), trials, revoked)
    listeners = listeners.join(joined.drop(columns=listeners.columns, errors="ignore"))
    if _names_identify(listeners["listener"], recruiter_ids, mapping):
        numbered = dict(zip(listeners["listener"], row_names(len(listeners)), strict=True))
        trials["listener"] = trials["listener"].map(numbered)
        listeners["listener"] = listeners["listener"].map(numbered)
        export.notes.append(
            "Listeners are numbered in the export's order, since their ids could identify them."
        )
    marked = export.find("rehearsal") and cells.booleans(export.column("rehearsal"), export.name, False).any()
    trials, listeners = (
        table.assign(rehearsal=bool(mapping.rehearsal or marked)).reset_index(drop=True)
        for table in (trials, listeners)
    )
    if not trials.reindex(columns=["speaker", "speaker_set", "system"]).fillna("").ne("").any(axis=None):
        export.notes.append(
            "No answer has a speaker, speaker set or system, so `analyze` cannot compare them. "
            "Label the stimuli with `stimulus_pattern` or `stimulus_table`."
        )
    unused = [
        name for name in export.rows.columns if name not in export.used and not SIDE_COLUMNS.search(name)
    ]
    for number, answer in enumerate(mapping.answers, start=1):
        if unused and (missed := near_misses(export, answer, unused)):
            export.notes.append(
                f"{mapping_path}, answers[{number}]: it narrowly misses {some(missed, 30)}. "
                "If those are answers too, widen its pattern or give them an entry."
            )
    if unused:
        export.notes.append(f"Columns not imported: {some(unused, 30)}.")
    return Dataset(trials, listeners, _codebook(trials, listeners, mapping)), export.notes


def _names_identify(names: pd.Series, recruiter_ids: pd.Series, mapping: ImportMapping) -> bool:
    """Short recruiter ids, such as 7, can occur in a name by chance, so those must be the whole name."""
    return bool(PRIVATE.search(plain(mapping.listener or ""))) or any(
        recruiter_id == name or (len(recruiter_id) > 4 and recruiter_id in name)
        for name, recruiter_id in zip(names, recruiter_ids, strict=True)
    )


def _codebook(trials: pd.DataFrame, listeners: pd.DataFrame, mapping: ImportMapping) -> pd.DataFrame:
    entries = [
        QuestionEntry(
            name,
            _type(name, question),
            question.analysis,
            () if question.type and question.options else question.labels,
            question.wording,
            question.scale_values,
        )
        for name, question in mapping.questions.items()
    ]
    codebook = build_codebook(trials, listeners, entries, _DESCRIPTIONS)
    demographic = (codebook["table"] == "listeners") & codebook["name"].isin(mapping.demographics)
    codebook.loc[demographic, "analysis"] = "categorical"
    return codebook


def _type(name: str, question: MappedQuestion) -> str:
    """A scale named after a question type is of that type, and so is compared with distances or scores."""
    if question.type:
        return question.type
    kind = TYPES.get(name.lower())
    if question.scale and kind and kind.analysis == "ordinal" and name.lower() not in TYPE_ANALYSES:
        return name.lower()
    return "rating" if question.scale else "choice"
