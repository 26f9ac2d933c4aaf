"""Reading a stimulus table, and adding its recordings to a study."""

import hashlib
import os
import tempfile
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

import pandas as pd
from filelock import FileLock

from ...stimuli import audio, manifest
from ...stimuli.errors import InputError, Problem
from ...stimuli.files import safe_name, write_atomically
from ...stimuli.progress import Progress, silent
from ..exchange.formats import cells
from ..exchange.tables import read_table, write_table
from ..study.folder import StudyFolder
from .inspection import Finding, Inspector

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
    table["path"] = [_locate(table_path.parent.absolute(), file) for file in table["file"]]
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


def _locate(folder: Path, file: str) -> str:
    """Files that come from a Mac may have each accent as a character of its own."""
    decomposed = folder / unicodedata.normalize("NFD", file)
    return str(decomposed if not file.isascii() and os.path.isfile(decomposed) else folder / file)  # noqa: PTH113


def add_recordings(
    root: Path, table: pd.DataFrame, *, sample_rate: int, loudness: float, progress: Progress = silent
) -> pd.DataFrame:
    """Put standardised copies in a study's audio folder and their rows in its table: all, or none.

    Returns the added rows, with `path` and with `shortfall`: the decibels by which a recording's peaks
    kept it below `loudness`.
    """
    name = table.attrs.get("name", Path("The new recordings"))
    (root / AUDIO).mkdir(parents=True, exist_ok=True)
    with FileLock(root / AUDIO / ".lock"), tempfile.TemporaryDirectory(prefix=".", dir=root) as staging:
        before = (
            read_stimuli(root / TABLE) if (root / TABLE).exists() else pd.DataFrame(columns=["recording"])
        )
        sources = table["path" if "path" in table else "file"].map(Path).tolist()
        added = _validate(table, name, before["recording"].tolist())
        added = added.drop(columns=_DERIVED, errors="ignore")
        added["file"] = list(_free_names(root, added["recording"].tolist()))
        combined = pd.concat([before.drop(columns=_DERIVED, errors="ignore"), added]).fillna("")
        combined = _validate(combined.set_axis(range(2, len(combined) + 2)), root / TABLE)
        made: dict[Path, Finding] = {}

        def stage(position: int) -> float | str:
            try:
                samples = audio.standardise(sources[position], sample_rate=sample_rate, loudness=loudness)
            except InputError as error:
                hint = "" if sources[position].exists() else " Paths are relative to the table's folder."
                return f"{name}, row {table.index[position]}: {error}{hint}"
            data = audio.wav_bytes(samples, sample_rate)
            write_atomically(Path(staging, str(position)), data)
            finding = Finding(sha256=hashlib.sha256(data).hexdigest(), seconds=len(samples) / sample_rate)
            made[root / added["file"].iloc[position]] = finding
            at_ceiling = abs(samples).max() > audio.PEAK * 0.999
            return loudness - audio.loudness_of(samples, sample_rate) if at_ceiling else 0.0

        outcomes = _on_all_cores(stage, range(len(added)), progress)
        if problems := [outcome for outcome in outcomes if isinstance(outcome, str)]:
            raise InputError(*problems)
        for position, file in enumerate(added["file"]):
            (root / file).parent.mkdir(parents=True, exist_ok=True)
            Path(staging, str(position)).rename(root / file)
        write_table(combined, root / TABLE)
        Inspector(root, sample_rate, loudness, StudyFolder(root).cache).vouch_for(made)
    added = combined.tail(len(added))
    return added.assign(path=[str(root.absolute() / file) for file in added["file"]], shortfall=outcomes)


def _free_names(root: Path, recordings: list[str]) -> Iterator[str]:
    """A file name for each recording that is safe on every system and that no other file has, in any case."""
    taken = {file.relative_to(root).as_posix().casefold() for file in (root / AUDIO).rglob("*")}
    for recording in recordings:
        stem = "/".join([AUDIO, *map(safe_name, recording.split("/", 2))])
        name, copy = f"{stem}.wav", 1
        while name.casefold() in taken:
            copy += 1
            name = f"{stem}-{copy}.wav"
        taken.add(name.casefold())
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
    findings = [inspector.inspect(Path(path)) for path in table["path"]]
    inspector.remember()
    problems = [
        Problem(f"{file} {finding.problem}", str(root / TABLE), ("file",), row=row)
        for row, file, finding in zip(table.index, table["file"], findings, strict=True)
        if finding.problem
    ]
    table["sha256"] = [finding.sha256 for finding in findings]
    table["seconds"] = [finding.seconds for finding in findings]
    return table, problems
