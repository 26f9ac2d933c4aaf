"""A backup is a zip of the study folder, with its database as one SQLite file whatever serves it."""

import os
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from ...stimuli.errors import InputError
from ...stimuli.files import replacing
from ...stimuli.progress import Progress, silent
from ..store.copies import UNFINISHED_NOTE, Contents, backup_lock, clear_unfinished_backup
from ..store.copying import copy_database
from ..store.engines import postgres_url
from ..store.location import require_database
from ..store.setup import last_listener
from ..study.folder import StudyFolder

IN_A_BACKUP = StudyFolder(Path())
"""The names of a backup's members."""


def _is_backup(file: Path) -> bool:
    if file.suffix.lower() != ".zip":
        return False
    try:
        with ZipFile(file) as zipped:
            return IN_A_BACKUP.database.as_posix() in zipped.namelist()
    except BadZipFile:
        return False


def _study_files(folder: StudyFolder) -> list[Path]:
    """Of `data/`, only what cannot be made again. Left out are hidden folders and earlier backups."""
    files = []
    for parent, folders, names in os.walk(folder.root, followlinks=True):
        folders[:] = [name for name in folders if name[0] != "." and Path(parent, name) != folder.data]
        files += [Path(parent, name) for name in names if name == ".gitignore" or name[0] != "."]
    files = [file for file in files if not _is_backup(file)]
    if folder.eras.exists():
        files.append(folder.eras)
    return [*files, folder.secret, *folder.played_audio.glob("*.wav")]


def back_up(folder: StudyFolder, archive: Path, progress: Progress = silent) -> None:
    """Safe while the study is being served."""
    if archive.exists():
        raise InputError(f"{archive} already exists. Choose another name, so that no backup is lost.")
    location = postgres_url(folder) or folder.database
    require_database(folder, location)
    with backup_lock(folder):
        clear_unfinished_backup(folder)
        folder.backing_up.mkdir(exist_ok=True)
        try:
            # The database comes first: audio is stored before anything refers to it, so none can be missed.
            snapshot = folder.backing_up / "snapshot"
            copy_database(location, snapshot)
            _write_zip(folder, snapshot, archive, progress)
        finally:
            clear_unfinished_backup(folder)


def _write_zip(folder: StudyFolder, snapshot: Path, archive: Path, progress: Progress) -> None:
    contents = Contents(last_listener=last_listener(snapshot))
    members = {folder.database: snapshot, **{file: file for file in _study_files(folder)}}
    with replacing(archive) as file:
        Path(file.name).chmod(0o600)
        (folder.backing_up / UNFINISHED_NOTE).write_text(str(Path(file.name).absolute()), "utf-8")
        with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as zipped:
            zipped.comment = contents.model_dump_json().encode()
            for done, (name, source) in enumerate(members.items(), start=1):
                packing = ZIP_STORED if source.suffix == ".wav" else None  # Sound shrinks little.
                zipped.write(source, name.relative_to(folder.root), packing)
                progress(done, len(members))
