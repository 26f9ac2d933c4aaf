"""Making a study again from a backup, which may have come from anybody."""

import os
import shutil
import zlib
from pathlib import Path, PurePosixPath
from zipfile import BadZipFile, ZipFile, ZipInfo

from ...stimuli.errors import InputError
from ...stimuli.files import RESERVE_BYTES
from ...stimuli.progress import Progress, silent
from ..store.copying import copy_database, require_empty, require_only_tables
from ..store.engines import postgres_url
from ..store.restores import Eras
from ..store.setup import is_empty, last_listener
from ..study.folder import StudyFolder
from .backup import IN_A_BACKUP
from .recordings import read_stimuli

MOST_FILES = 500_000
_STAGE = ".restoring"
"""Is in the new folder until the restore is complete, and so marks one that may be run again."""
_COPYING = ".copying"
"""Is in the stage once the PostgreSQL database was found empty, so that what it now holds is ours."""


def restore(archive: Path, path: Path, progress: Progress = silent, *, uploaded: bool = False) -> None:
    """Into a new folder, and into PostgreSQL if the environment names an empty database.

    An `uploaded` backup is refused if it names any file outside itself.
    """
    staged = StudyFolder(path / _STAGE)
    interrupted = staged.root.exists() and not StudyFolder(path).settings.exists()
    if not interrupted and path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise InputError(f"{path} already exists and is not empty. Restore into a new folder.")
    copying = staged.root / _COPYING
    if staged.root.exists():
        for leftover in set(staged.root.iterdir()) - {copying}:
            _remove(leftover)
    staged.root.mkdir(parents=True, exist_ok=True)
    try:
        _unpack(archive, staged, progress, RESERVE_BYTES if uploaded else 0)
        if uploaded:
            _require_self_contained(staged)
        Eras(staged).begin(last_listener(staged.database))
        if url := postgres_url(staged):
            _into_postgres(staged, url, copying)
    except BaseException:
        if not (interrupted or copying.exists()):
            shutil.rmtree(staged.root, ignore_errors=True)
        raise
    # study.yaml makes a folder a study, so it comes last.
    for member in sorted(
        set(staged.root.iterdir()) - {copying}, key=lambda member: member == staged.settings
    ):
        _remove(path / member.name)
        member.rename(path / member.name)
    shutil.rmtree(staged.root)


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def _is_wanted(member: ZipInfo) -> bool:
    """What `back_up` writes, and no more. Other files of `data/` could name a database or a path."""
    name = PurePosixPath(member.filename)
    if member.is_dir() or name.is_absolute() or "\\" in member.filename or not name.parts:
        return False
    if any(part.startswith(".") for part in name.parts):
        return name == PurePosixPath(".gitignore")
    # Windows and macOS take "Data", and Windows also "data." and "c:data", for the same folder.
    top = name.parts[0].casefold().rstrip(". ").rpartition(":")[2]
    if top != IN_A_BACKUP.data.name:
        return True
    if Path(name).parent == IN_A_BACKUP.played_audio:
        return name.suffix == ".wav"
    return Path(name) in (IN_A_BACKUP.database, IN_A_BACKUP.secret, IN_A_BACKUP.eras)


def _unpack(archive: Path, staged: StudyFolder, progress: Progress, reserve: int) -> None:
    try:
        with ZipFile(archive) as zipped:
            members = list(filter(_is_wanted, zipped.infolist()))
            if len(members) > MOST_FILES:
                raise InputError(f"{archive} holds more than {MOST_FILES:,} files.")
            if sum(member.file_size for member in members) > shutil.disk_usage(staged.root).free - reserve:
                raise InputError(f"{archive} unpacks to more than the space that is free for it.")
            for done, member in enumerate(members, start=1):
                zipped.extract(member, staged.root)
                progress(done, len(members))
    except (BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(f"{archive} is damaged or is not a backup: {error}.") from error
    if not (staged.database.is_file() and staged.secret.is_file() and staged.settings.is_file()):
        raise InputError(f"{archive} is not a Soundalike backup: it holds no database, or no study.yaml.")
    staged.data.chmod(0o700)


def _require_self_contained(staged: StudyFolder) -> None:
    require_only_tables(staged.database)
    if staged.stimuli.exists():
        table = read_stimuli(staged.stimuli)
        for row, file, path in zip(table.index, table["file"], table["path"], strict=True):
            if not Path(os.path.normpath(path)).is_relative_to(os.path.normpath(staged.root.absolute())):
                raise InputError(
                    f"stimuli.csv, row {row}: {file} lies outside the study. "
                    "Move the recording into the study's folder, and back up again."
                )


def _into_postgres(staged: StudyFolder, url: str, copying: Path) -> None:
    if not copying.exists():
        require_empty(url)
        copying.touch()
    if is_empty(url):  # The copy is one transaction, so an interrupted run made all of it or none.
        copy_database(staged.database, url)
    for file in staged.data.glob(f"{staged.database.name}*"):
        file.unlink()
    staged.database_url.write_text(url)
