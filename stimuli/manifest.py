"""The stimulus table: one row per recording."""

import posixpath
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from pathlib import PurePosixPath
from typing import NamedTuple

import pandas as pd

from .errors import InputError, Problem
from .file_names import forward_slashes, same_name_key

ORIGINAL = "original"
"""The system of a real recording."""
ROLES = ("test", "enrolment", "practice", "gold")
REQUIRED = ("file", "speaker", "system", "item")
COLUMNS = (
    "recording",
    "file",
    "speaker",
    "speaker_set",
    "system",
    "item",
    "text",
    "accent",
    "reference",
    "role",
)


class _Fault(NamedTuple):
    row: int
    column: str
    message: str


def validate(table: pd.DataFrame, name: str, existing: Collection[str] = ()) -> pd.DataFrame:
    """The table with every standard column, an id for each recording, and references as ids.

    The index gives the row numbers for messages. `existing` are ids that the study already has.
    """
    if table.empty:
        raise InputError(f"{name} lists no recordings. Add one row for each.")
    further = [column for column in table.columns if column not in COLUMNS]
    table = table.reindex(columns=[*COLUMNS, *further]).astype("str").fillna("")
    table["file"] = table["file"].map(forward_slashes)
    table["system"] = table["system"].mask(table["system"].str.casefold() == ORIGINAL, ORIGINAL)
    table["role"] = table["role"].str.casefold().replace({"": "test", "enrollment": "enrolment"})
    table["recording"] = table["recording"].mask(table["recording"] == "", _recording_ids(table))
    # A speaker's set needs to be written on only one of that speaker's rows.
    sets = table[table["speaker_set"] != ""].groupby("speaker")["speaker_set"].first()
    table["speaker_set"] = table["speaker_set"].mask(
        table["speaker_set"] == "", table["speaker"].map(sets).astype("str").fillna("")
    )
    targets = _reference_targets(table, existing)
    problems = [
        *_cell_problems(table),
        *_id_problems(table, existing),
        *_set_problems(table),
        *_reference_problems(table, targets),
    ]
    if problems:
        raise InputError(
            *(Problem(message, name, (column,), row=row) for row, column, message in sorted(problems))
        )
    table["reference"] = [reference and _meant(reference, targets) for reference in table["reference"]]
    return table


def with_original(table: pd.DataFrame, system: str) -> pd.DataFrame:
    """A valid table whose real recordings have another `system`, such as `natural`, with that renamed."""
    real = table["system"].str.casefold() == system.casefold()
    if not real.any():
        systems = ", ".join(table["system"].unique()[:20])
        raise InputError(f"No recording has the system {system}. The systems are: {systems}.")
    return table.assign(system=table["system"].mask(real, ORIGINAL))


def sentence_of(text: str) -> str:
    """Equal for texts of the same words, whatever their case and punctuation."""
    return "".join(filter(str.isalnum, text.casefold()))


def _recording_ids(table: pd.DataFrame) -> pd.Series:
    ids = table["speaker"] + "/" + table["system"] + "/" + table["item"]
    stems = table["file"].map(lambda file: PurePosixPath(file).stem)
    return ids.mask(ids.duplicated(keep=False), ids + "/" + stems)


def _reference_targets(table: pd.DataFrame, existing: Collection[str]) -> dict[str, str]:
    """The recording meant by each way of naming one: its id, its file, or a file name that is unique."""
    first_rows = table.drop_duplicates("file")
    files = dict(zip(first_rows["file"], first_rows["recording"], strict=True))
    ids = {forward_slashes(recording): recording for recording in (*existing, *table["recording"])}
    return _unique(files, same_name_key, _base_key, posixpath.basename) | files | ids


def _unique(files: dict[str, str], *spellings: Callable[[str], str]) -> dict[str, str]:
    """The recording of each other spelling of a file, where no second file is spelt that way."""
    found: dict[str, str] = {}
    for spelling in spellings:
        counts = Counter(map(spelling, files))
        found |= {spelling(file): target for file, target in files.items() if counts[spelling(file)] == 1}
    return found


def _base_key(file: str) -> str:
    return same_name_key(posixpath.basename(file))


def _meant(reference: str, targets: dict[str, str]) -> str | None:
    name = forward_slashes(reference)
    return targets.get(name) or targets.get(same_name_key(name))


def _cell_problems(table: pd.DataFrame) -> Iterator[_Fault]:
    for column in REQUIRED:
        for row in table.index[table[column] == ""]:
            yield _Fault(
                row, column, f"{column} is empty. Fill it in, or remove a row that is not a recording."
            )
    for row in table.index[~table["role"].isin(ROLES)]:
        yield _Fault(row, "role", f"role is {table.at[row, 'role']!r}. Write one of {', '.join(ROLES)}.")


def _id_problems(table: pd.DataFrame, existing: Collection[str]) -> Iterator[_Fault]:
    first: dict[str, int] = {}
    taken = set(existing)
    for row, recording in zip(table.index, table["recording"], strict=True):
        if recording in taken:
            yield _Fault(
                row,
                "recording",
                f"the study already has {recording}. Give this recording another system or item.",
            )
        elif first.setdefault(recording, row) != row:
            yield _Fault(
                row,
                "recording",
                f"{recording} is also on row {first[recording]}. Remove one, or give it another item.",
            )


def _set_problems(table: pd.DataFrame) -> Iterator[_Fault]:
    first: dict[str, str] = {}
    tested_in_sets = ((table["speaker_set"] != "") & (table["role"] == "test")).any()
    distinct = table.drop_duplicates(["speaker", "speaker_set", "role"])
    for row, speaker, speaker_set, role in distinct[["speaker", "speaker_set", "role"]].itertuples(name=None):
        if not speaker:
            continue
        if first.setdefault(speaker, speaker_set) != speaker_set:
            clash = f"speaker {speaker} is in {speaker_set} here and in {first[speaker]} above."
            yield _Fault(
                row, "speaker_set", f"{clash} A speaker has one set: give different people different names."
            )
        elif tested_in_sets and role == "test" and not speaker_set:
            yield _Fault(
                row, "speaker_set", f"speaker {speaker} has no speaker_set, but others do. Fill it in."
            )


def _reference_problems(table: pd.DataFrame, targets: dict[str, str]) -> Iterator[_Fault]:
    for row, recording, reference in table.loc[
        table["reference"] != "", ["recording", "reference"]
    ].itertuples():
        target = _meant(reference, targets)
        if target is None:
            remedy = "Give it a row, with the role enrolment if it is not to be rated."
            yield _Fault(
                row, "reference", f"the reference {reference} is not the file or the id of any row. {remedy}"
            )
        elif target == recording:
            yield _Fault(
                row,
                "reference",
                "the recording is its own reference. Name an original, or leave reference empty.",
            )
