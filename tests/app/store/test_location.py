"""Folders that are replaced, copied, moved or emptied."""

import shutil

import pytest

from soundalike.app.exchange.export import collect
from soundalike.app.study.folder import StudyFolder
from soundalike.stimuli.errors import InputError, UnavailableError
from support.listening import lab_for
from support.studies import tone_study


def delete_database(folder):
    for file in folder.data.glob("study.sqlite3*"):
        file.unlink()


@pytest.mark.parametrize(
    "mishap",
    [
        delete_database,
        lambda folder: folder.database.with_name("study.sqlite3-wal").unlink(),
        lambda folder: folder.root.rename(folder.root.with_name("elsewhere")),
        lambda folder: folder.secret.write_bytes(folder.secret.read_bytes()),  # As `cp -r old/. study` does.
    ],
)
def test_nothing_is_acknowledged_once_the_files_are_not_the_folders(tmp_path, mishap):
    folder = tone_study(tmp_path)
    with lab_for(folder) as lab:
        lab.join()
        mishap(folder)
        with pytest.raises(UnavailableError, match="moved, deleted or replaced"):
            lab.join()


@pytest.mark.parametrize("loss", [delete_database, lambda folder: folder.database.write_bytes(b"")])
def test_a_database_that_has_gone_missing_is_not_made_anew(tmp_path, loss):
    folder = tone_study(tmp_path)
    with lab_for(folder) as lab:
        lab.finished()
    loss(folder)
    with pytest.raises(InputError, match="missing or empty"), lab_for(folder):
        pass


@pytest.mark.parametrize("loss", [delete_database, lambda folder: shutil.rmtree(folder.data)])
def test_a_folder_that_was_never_served_and_a_git_clone_start(tmp_path, loss):
    folder = tone_study(tmp_path)
    loss(folder)
    with lab_for(folder) as lab:
        assert lab.finished() == 1


def test_a_moved_folder_goes_on(database, tmp_path):
    folder = tone_study(tmp_path)
    with lab_for(folder) as lab:
        lab.finished()
    moved = StudyFolder(shutil.copytree(folder.root, tmp_path / "on another disk"))
    shutil.rmtree(folder.root)
    with lab_for(moved) as lab:
        assert lab.finished() == 2


def test_a_copy_of_a_postgres_study_cannot_steer_the_original(postgres, tmp_path):
    folder = tone_study(tmp_path)
    with lab_for(folder) as lab:
        lab.finished()
    copy = StudyFolder(shutil.copytree(folder.root, tmp_path / "copy"))
    with pytest.raises(InputError, match=f"is a copy of {folder.root}"), lab_for(copy):
        pass
    copy.home.write_text(str(tmp_path / "a path on another machine"))
    with lab_for(folder), pytest.raises(InputError, match="that is being served"), lab_for(copy):
        pass
    assert len(collect(folder).listeners) == 1
