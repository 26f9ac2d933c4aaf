"""Reading a stimulus table, and adding its recordings to a study."""

import hashlib
import os
import shutil
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple, TypeVar

import pandas as pd
from filelock import FileLock

from ...stimuli import audio, manifest
from ...stimuli.decoding import AudioError, sample_rate_of
from ...stimuli.errors import InputError, Problem
from ...stimuli.file_names import locate, same_name_key
from ...stimuli.files import safe_name, write_atomically
from ...stimuli.progress import Progress, silent
from ..exchange.formats import cells
from ..exchange.tables import read_table, write_table
from ..study.folder import StudyFolder
from .inspection import AudioFacts, Inspector

Item = TypeVar("Item")
Result = TypeVar("Result")

TABLE = "stimuli.csv"
AUDIO = "audio"
_DERIVED = ["path", "sha256", "seconds"]
_LABELS = dict.fromkeys(("speaker", "speaker_set", "system", "item", "accent"), cells.labels)


def read_stimuli(table_path: Path) -> pd.DataFrame:
    """A valid stimulus table, with each file's absolute `path`, indexed by row number."""
    table = read_table(table_path, required=manifest.REQUIRED, known=manifest.COLUMNS)
    for column in ("speaker", "item"):
        table[column] = cells.whole(table[column])
    table = _validate(table, table_path)
    table["path"] = [str(path) for path in locate(table_path.parent.absolute(), table["file"])]
    table.attrs["name"] = table_path
    return table


def _validate(table: pd.DataFrame, path: Path, existing: Sequence[str] = ()) -> pd.DataFrame:
    problems: list[Problem] = []
    try:
        table = manifest.validate(table, str(path), existing)
    except InputError as error:
        problems += error.problems
    try:
        cells.parse(table.replace({"system": {"(?i)^original$": "original"}}, regex=True), path, _LABELS)
    except InputError as error:
        problems += error.problems
    if problems:
        raise InputError(*problems)
    return table


def source_files(table: pd.DataFrame) -> list[Path]:
    return [Path(file) for file in table["path" if "path" in table else "file"]]


class _Staged(NamedTuple):
    file: Path
    facts: AudioFacts
    shortfall: float
    source_rate: int | None


def add_recordings(
    root: Path, table: pd.DataFrame, *, sample_rate: int, loudness: float, progress: Progress = silent
) -> pd.DataFrame:
    """Put standardised copies in a study's audio folder and their rows in its table: all, or none.

    Returns the added rows, with `path`, `source_rate` (the sample rate of the user's file) and `shortfall`
    (the decibels by which a recording's peaks kept it below `loudness`).
    """
    name = table.attrs.get("name", Path("The new recordings"))
    with _staging(root) as staging:
        combined = _combined(root, table, name)
        added = combined.tail(len(table))
        sources = source_files(table)

        def stage(position: int) -> _Staged | Problem:
            source = sources[position]
            try:
                return _standardised(source, staging / str(position), sample_rate, loudness)
            except AudioError as error:
                hint = "" if source.exists() else " Paths are relative to the table's folder."
                return Problem(f"{error}{hint}", str(name), ("file",), row=int(table.index[position]))

        outcomes = _on_all_cores(stage, range(len(added)), progress)
        if problems := [outcome for outcome in outcomes if isinstance(outcome, Problem)]:
            raise InputError(*problems)
        staged = [outcome for outcome in outcomes if isinstance(outcome, _Staged)]
        made = {root / file: each for file, each in zip(added["file"], staged, strict=True)}
        for path, each in made.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            each.file.rename(path)
        write_table(combined, root / TABLE)
        inspector = Inspector(root, sample_rate, loudness, StudyFolder(root).cache)
        inspector.vouch_for({path: each.facts for path, each in made.items()})
    return added.assign(
        path=[str(path.absolute()) for path in made],
        shortfall=[each.shortfall for each in staged],
        source_rate=[each.source_rate or sample_rate for each in staged],
    )


@contextmanager
def _staging(root: Path) -> Iterator[Path]:
    """A folder for new audio, held by one process at a time."""
    (root / AUDIO).mkdir(parents=True, exist_ok=True)
    folder = root / AUDIO / ".incoming"
    with FileLock(root / AUDIO / ".lock"):
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)  # With whatever a killed run left in it.


def _combined(root: Path, table: pd.DataFrame, name: Path) -> pd.DataFrame:
    """The study's table as it will be, with the new rows last."""
    before = read_stimuli(root / TABLE) if (root / TABLE).exists() else pd.DataFrame(columns=["recording"])
    added = _validate(table, name, before["recording"].tolist())
    added["file"] = list(_free_names(root, added["recording"].tolist()))
    combined = pd.concat([before, added]).drop(columns=_DERIVED, errors="ignore").fillna("")
    return _validate(combined.set_axis(range(2, len(combined) + 2)), root / TABLE)


def _standardised(source: Path, file: Path, sample_rate: int, loudness: float) -> _Staged:
    samples = audio.standardise(source, sample_rate=sample_rate, loudness=loudness)
    data = audio.wav_bytes(samples, sample_rate)
    write_atomically(file, data)
    facts = AudioFacts(sha256=hashlib.sha256(data).hexdigest(), seconds=len(samples) / sample_rate)
    at_ceiling = abs(samples).max() > audio.PEAK * 0.999
    shortfall = loudness - audio.loudness_of(samples, sample_rate) if at_ceiling else 0.0
    return _Staged(file, facts, shortfall, sample_rate_of(source))


def _free_names(root: Path, recordings: list[str]) -> Iterator[str]:
    """A file name for each recording that is safe on every system and that no other file has, in any case."""
    taken = {same_name_key(file.relative_to(root).as_posix()) for file in (root / AUDIO).rglob("*")}
    for recording in recordings:
        stem = "/".join([AUDIO, *map(safe_name, recording.split("/", 2))])
        name, copy = f"{stem}.wav", 1
        while same_name_key(name) in taken:
            copy += 1
            name = f"{stem}-{copy}.wav"
        taken.add(same_name_key(name))
        yield name


def _on_all_cores(work: Callable[[Item], Result], items: Sequence[Item], progress: Progress) -> list[Result]:
    """Threads suffice: decoding, resampling and filtering all release the interpreter's lock."""
    results = []
    pool = ThreadPoolExecutor(os.cpu_count())
    try:
        for result in pool.map(work, items):
            results.append(result)
            progress(len(results), len(items))
    finally:
        pool.shutdown(cancel_futures=True)
    return results


def inspect_recordings(
    root: Path, *, sample_rate: int | None, loudness: float | None = None, cache: Path | None = None
) -> tuple[pd.DataFrame, list[Problem]]:
    """A study's rows with `path`, `sha256` and `seconds`, and every problem with their audio.

    A rate or a loudness of None is not checked.
    """
    table = read_stimuli(root / TABLE)
    inspector = Inspector(root, sample_rate, loudness, cache)
    found = [inspector.inspect(Path(path)) for path in table["path"]]
    inspector.remember()
    problems = [
        Problem(f"{file} {facts.problem}", str(root / TABLE), ("file",), row=row)
        for row, file, facts in zip(table.index, table["file"], found, strict=True)
        if facts.problem
    ]
    table["sha256"] = [facts.sha256 for facts in found]
    table["seconds"] = [facts.seconds for facts in found]
    return table, problems
