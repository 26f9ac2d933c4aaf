from concurrent.futures import ThreadPoolExecutor
from zipfile import ZipFile

import pytest
from fastapi.testclient import TestClient

from soundalike.app.exchange.export import collect
from soundalike.app.store.engines import URL_VARIABLE
from soundalike.app.study.folder import StudyFolder
from soundalike.app.web.server import create_app
from soundalike.app.workspace.backup import back_up
from soundalike.app.workspace.restoring import restore
from soundalike.stimuli.errors import InputError
from support.command import run
from support.databases import new_postgres_database
from support.listening import lab_for
from support.studies import tone_study


@pytest.mark.parametrize("into", ["sqlite", "postgres"])
def test_a_restored_study_has_the_same_answers_and_goes_on(database, into, tmp_path, monkeypatch, request):
    folder, copy = tone_study(tmp_path), StudyFolder(tmp_path / "copy")
    with lab_for(folder) as lab:
        lab.finished()
        halfway = lab.finished(until="test")
        back_up(folder, tmp_path / "backup.zip")
    before = collect(folder)
    monkeypatch.delenv(URL_VARIABLE, raising=False)
    if into == "postgres":
        target = new_postgres_database()
        monkeypatch.setenv(URL_VARIABLE, target.__enter__())
        request.addfinalizer(lambda: target.__exit__(None, None, None))
    restore(tmp_path / "backup.zip", copy.root)
    after = collect(copy)
    assert after.trials.equals(before.trials)
    assert after.listeners.equals(before.listeners)
    assert len(list(copy.played_audio.iterdir())) == 6
    with lab_for(copy) as lab:
        assert lab.take(halfway).ending == "completed"
        assert (lab.finished(), lab.version) == (3, 1)
    monkeypatch.delenv(URL_VARIABLE, raising=False)
    assert collect(folder).trials.equals(before.trials), "the copy must not write to the original's database"


def test_a_backup_taken_while_answers_arrive_is_consistent(database, tmp_path, monkeypatch):
    folder = tone_study(tmp_path)
    with lab_for(folder) as lab, ThreadPoolExecutor(1) as other:
        lab.finished()
        backing_up = other.submit(run, "backup", folder.root, "--out", tmp_path / "backup.zip")
        while not backing_up.done():
            lab.finished()
    backing_up.result()
    monkeypatch.delenv(URL_VARIABLE, raising=False)
    run("restore", tmp_path / "backup.zip", tmp_path / "copy")
    dataset = collect(StudyFolder(tmp_path / "copy"))
    assert dataset.listeners["test_trials"].sum() * 3 == (dataset.trials["kind"] == "test").sum() > 0
    assert set(dataset.listeners.query("included")["test_trials"]) == {4}
    assert (tmp_path / "backup.zip").stat().st_mode & 0o077 == 0


def test_nothing_is_overwritten_and_a_damaged_backup_is_named(tmp_path):
    folder, archive = tone_study(tmp_path), tmp_path / "backup.zip"
    back_up(folder, archive)
    with pytest.raises(InputError, match="already exists"):
        back_up(folder, archive)
    with pytest.raises(InputError, match="not empty"):
        restore(archive, folder.root)
    archive.write_bytes(archive.read_bytes()[:-200])
    with pytest.raises(InputError, match="damaged"):
        restore(archive, tmp_path / "copy")
    with ZipFile(archive, "w") as other:
        other.writestr("notes.txt", "")
    with pytest.raises(InputError, match="no database"):
        restore(archive, tmp_path / "copy")
    assert not any((tmp_path / "copy").iterdir())


def arrive(lab):
    """A new browser's cookies, and the address of its attempt."""
    browser = TestClient(create_app(lab.store))
    browser.get("/")
    state = browser.post("/api/consent", json={"agreed": True, "language": "en", "version": 1}).json()
    return browser.cookies, f"/api/{state['key']}"


def status(lab, cookies, attempt):
    return TestClient(create_app(lab.store), cookies=cookies).get(attempt).status_code


def test_a_page_opened_after_the_backup_cannot_reach_whoever_gets_its_number_next(tmp_path):
    folder, copy = tone_study(tmp_path), StudyFolder(tmp_path / "copy")
    with lab_for(folder) as lab:
        kept = arrive(lab)
        back_up(folder, tmp_path / "first.zip")
        lost = arrive(lab)
    restore(tmp_path / "first.zip", copy.root)
    with lab_for(copy) as lab:
        assert status(lab, *lost) == 403
        successor = arrive(lab)
        assert [status(lab, *each) for each in (kept, lost, successor)] == [200, 403, 200]
        back_up(copy, tmp_path / "second.zip")
    restore(tmp_path / "second.zip", tmp_path / "again")
    with lab_for(StudyFolder(tmp_path / "again")) as lab:
        assert [status(lab, *each) for each in (kept, lost, successor)] == [200, 403, 200]


def test_backups_saved_in_the_folder_do_not_nest(tmp_path):
    folder = tone_study(tmp_path)
    with ZipFile(folder.root / "my recordings.zip", "w") as own:
        own.writestr("notes.txt", "")
    for day in ("monday", "tuesday"):
        back_up(folder, folder.root / f"{day}.zip")
    names = ZipFile(folder.root / "tuesday.zip").namelist()
    assert [name for name in names if name.endswith(".zip")] == ["my recordings.zip"]
