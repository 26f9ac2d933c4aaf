"""A backup is a zip of the study folder, with its database as one SQLite file whatever serves it."""

import os
import shutil
import tempfile
import zlib
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from ...stimuli.errors import InputError
from ...stimuli.files import replacing
from ...stimuli.progress import Progress, silent
from ..store.copying import copy_database
from ..store.engines import postgres_url
from ..store.restores import Eras
from ..store.setup import last_listener
from ..study.folder import StudyFolder


def _study_files(folder: StudyFolder) -> list[Path]:
    """Of `data/`, only what cannot be made again. Hidden folders, such as `.git`, are left out."""
    files = []
    for parent, folders, names in os.walk(folder.root, followlinks=True):
        folders[:] = [name for name in folders if name[0] != "." and Path(parent, name) != folder.data]
        files += [Path(parent, name) for name in names if name == ".gitignore" or name[0] != "."]
    return [
        *files,
        folder.secret,
        *filter(Path.exists, [folder.eras]),
        *folder.played("*").parent.glob("*.wav"),
    ]


def back_up(folder: StudyFolder, archive: Path, progress: Progress = silent) -> None:
    """Safe while the study is being served."""
    if archive.exists():
        raise InputError(f"{archive} already exists. Choose another name, so that no backup is lost.")
    with tempfile.TemporaryDirectory(dir=folder.data) as scratch:
        # The database comes first: audio is stored before anything refers to it, so none can be missed.
        snapshot = Path(scratch, "snapshot")
        copy_database(postgres_url(folder) or folder.database, snapshot)
        members = {folder.database: snapshot, **{file: file for file in _study_files(folder)}}
        with replacing(archive) as file:
            Path(file.name).chmod(0o600)
            with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as zipped:
                for done, (name, source) in enumerate(members.items(), start=1):
                    packing = ZIP_STORED if source.suffix == ".wav" else None  # Sound shrinks little.
                    zipped.write(source, name.relative_to(folder.root), packing)
                    progress(done, len(members))


def restore(archive: Path, path: Path) -> None:
    """Into a new folder, and into PostgreSQL if the environment names an empty database."""
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise InputError(f"{path} already exists and is not empty. Restore into a new folder.")
    path.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path) as scratch:
        staged = StudyFolder(Path(scratch))
        try:
            with ZipFile(archive) as zipped:
                if sum(member.file_size for member in zipped.infolist()) > shutil.disk_usage(path).free:
                    raise InputError(f"{archive} unpacks to more than the space that is free at {path}.")
                zipped.extractall(scratch)
        except (BadZipFile, zlib.error) as error:
            raise InputError(f"{archive} is damaged or is not a backup: {error}.") from error
        if not (staged.database.is_file() and staged.secret.is_file()):
            raise InputError(f"{archive} is not a Soundalike backup: it holds no database.")
        staged.data.chmod(0o700)
        staged.database_url.unlink(missing_ok=True)
        Eras(staged).begin(last_listener(staged.database))
        if url := postgres_url(staged):
            copy_database(staged.database, url)
            for file in staged.data.glob(f"{staged.database.name}*"):
                file.unlink()
            staged.database_url.write_text(url)
        for member in staged.root.iterdir():
            member.rename(path / member.name)
