"""Erasure beyond the database's rows."""

import subprocess
import sys
from pathlib import Path

import psycopg
import pytest
from sqlalchemy import text

from soundalike.app.store import copies
from soundalike.app.store.listening.erasure import erase
from soundalike.app.workspace.backup import back_up
from support.listening import lab_for, on
from support.studies import NO_SCREENING, tone_study

KILLED_BACKUP = """
import os, pathlib, sys
from soundalike.app.study.folder import StudyFolder
from soundalike.app.workspace.backup import back_up
back_up(StudyFolder(pathlib.Path(sys.argv[1])), pathlib.Path(sys.argv[2]), lambda done, total: os._exit(9))
"""


def erase_everywhere(lab, listener):
    return copies.erase_everywhere(lab.store, listener, lambda transaction: None)


@pytest.fixture
def lab(tmp_path):
    with lab_for(tone_study(tmp_path)) as lab:
        lab.finished()
        yield lab


def test_an_upgrades_backup_goes_with_a_listener_whom_it_holds_and_the_users_own_is_named(lab):
    upgrade, own = (lab.store.folder.backups / name for name in ("before-upgrade-1.zip", "monday.zip"))
    back_up(lab.store.folder, upgrade)
    back_up(lab.store.folder, own)
    assert erase_everywhere(lab, lab.finished()) == []
    assert upgrade.exists()
    assert erase_everywhere(lab, 1) == [f"{own}, a backup of your own"]
    assert list(lab.store.folder.backups.iterdir()) == [own]


def test_what_cannot_be_deleted_is_named_and_deleted_later(lab, monkeypatch):
    folder, unlink = lab.store.folder, Path.unlink
    upgrade = folder.backups / "before-upgrade-1.zip"
    back_up(folder, upgrade)

    def as_on_windows(path, **options):
        if path == upgrade:
            raise PermissionError(13, "The file is being used by another process")
        unlink(path, **options)

    with monkeypatch.context() as patched:
        patched.setattr(Path, "unlink", as_on_windows)
        patched.setattr(copies, "_PATIENCE_SECONDS", 0)
        (place,) = erase_everywhere(lab, 1)
    assert place.startswith(f"{upgrade}, which could not be deleted")
    assert copies.sweep(folder) == []
    assert not any(folder.backups.iterdir())


def test_what_a_killed_backup_left_is_erased(lab, tmp_path):
    folder, out = lab.store.folder, tmp_path / "out"
    assert subprocess.run([sys.executable, "-c", KILLED_BACKUP, folder.root, out / "b.zip"]).returncode == 9
    assert any(out.iterdir())
    assert erase_everywhere(lab, 1) == []
    assert not any(out.iterdir())
    assert not folder.backing_up.exists()


def test_postgres_table_files_are_rewritten_once_no_reader_can_see_the_rows(postgres, tmp_path):
    def in_the_files():
        with psycopg.connect(postgres, autocommit=True) as connection:
            connection.execute("CHECKPOINT")
            (stored,) = connection.execute(
                "SELECT pg_read_binary_file(pg_relation_filepath('answer'))"
            ).fetchone()
        return b"a private remark" in stored

    folder = tone_study(tmp_path, screening=NO_SCREENING, blocks=[{"questions": ["comment"]}])
    with lab_for(folder) as lab:
        lab.finished(behave=on("test", values={"comment": "a private remark"}))
        with lab.store.read() as transaction:
            transaction.execute(text("SELECT count(*) FROM design"))
            erase(lab.store, 1, "lab")
            assert lab.store.scrub_pending
            assert in_the_files()
    assert not in_the_files()
