"""Restores that are killed, and backups that somebody else has made."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from zipfile import ZipFile

import pytest

from soundalike.app.exchange.export import collect
from soundalike.app.store.engines import URL_VARIABLE
from soundalike.app.study.folder import StudyFolder
from soundalike.app.workspace.backup import back_up
from soundalike.app.workspace.restoring import restore
from soundalike.stimuli.errors import InputError
from support.databases import new_postgres_database
from support.listening import lab_for
from support.studies import tone_study


@pytest.fixture
def folder(tmp_path):
    folder = tone_study(tmp_path)
    with lab_for(folder) as lab:
        lab.finished()
    return folder


def restore_with_images(archive, path, monkeypatch):
    """Returns copies of the new folder as a kill would leave it: while unpacking, and before each move."""
    images, rename = [], Path.rename

    def image():
        images.append(shutil.copytree(path, path.with_name(f"killed {len(images)}")))

    with monkeypatch.context() as patched:
        patched.setattr(Path, "rename", lambda *paths: image() or rename(*paths))
        restore(archive, path, lambda done, total: done == 3 and image())
    return images


def test_a_killed_restore_can_be_run_again(folder, tmp_path, monkeypatch):
    back_up(folder, tmp_path / "backup.zip")
    images = restore_with_images(tmp_path / "backup.zip", tmp_path / "copy", monkeypatch)
    assert len(images) > 4
    for killed in images:
        restore(tmp_path / "backup.zip", killed)
        assert {path.name for path in killed.iterdir()} == {path.name for path in folder.root.iterdir()}
    assert collect(StudyFolder(images[-1])).trials.equals(collect(folder).trials)


def test_so_can_one_that_had_filled_its_postgres_database(folder, tmp_path, monkeypatch):
    back_up(folder, tmp_path / "backup.zip")
    before = collect(folder).trials
    with new_postgres_database() as url:
        monkeypatch.setenv(URL_VARIABLE, url)
        killed = restore_with_images(tmp_path / "backup.zip", tmp_path / "copy", monkeypatch)[-1]
        restore(tmp_path / "backup.zip", killed)
        assert collect(StudyFolder(killed)).trials.equals(before)
        with pytest.raises(InputError, match="already holds a study"):
            restore(tmp_path / "backup.zip", tmp_path / "third")


def test_a_backup_writes_nothing_outside_its_study_and_names_no_database(folder, tmp_path):
    archive, copy = tmp_path / "backup.zip", StudyFolder(tmp_path / "lab" / "copy")
    back_up(folder, archive)
    planted = ("../out", "audio/../../out", str(tmp_path / "out"), "data/database-url", "Data/database-url")
    with ZipFile(archive, "a") as zipped:
        for name in (*planted, "data/home", "data/backing-up/unfinished", "data/reports/report/report.html"):
            zipped.writestr(name, "planted")
    restore(archive, copy.root, uploaded=True)
    files = (path for path in tmp_path.rglob("*") if path.is_file())
    assert [path for path in files if path.read_bytes() == b"planted"] == []
    assert len(collect(copy).listeners) == 1


@pytest.mark.parametrize("outside", ["../study/{}", "{root}/{}"])
def test_an_uploaded_backup_cannot_name_another_studys_recordings(folder, tmp_path, outside):
    file = next(folder.audio.rglob("*.wav")).relative_to(folder.root).as_posix()
    table = folder.stimuli.read_text("utf-8")
    folder.stimuli.write_text(table.replace(file, outside.format(file, root=folder.root)), "utf-8")
    back_up(folder, tmp_path / "backup.zip")
    with pytest.raises(InputError, match="lies outside the study"):
        restore(tmp_path / "backup.zip", tmp_path / "copy", uploaded=True)
    with pytest.raises(InputError, match="outside the study"):
        folder.played("../../../other/data/played/0123")


def test_an_uploaded_database_brings_no_program(folder, tmp_path):
    with closing(sqlite3.connect(folder.database, isolation_level=None)) as database:
        database.execute("CREATE TRIGGER t AFTER INSERT ON audit BEGIN DELETE FROM audit; END")
    back_up(folder, tmp_path / "backup.zip")
    with pytest.raises(InputError, match="trigger"):
        restore(tmp_path / "backup.zip", tmp_path / "copy", uploaded=True)
