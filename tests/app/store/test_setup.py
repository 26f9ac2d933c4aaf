import sqlite3
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text
from sqlmodel import SQLModel

from soundalike.app.exchange.export import collect
from soundalike.app.store.dashboard import account_tables  # noqa: F401  (declares its tables)
from soundalike.app.store.engines import URL_VARIABLE
from soundalike.app.store.schema import migrate
from soundalike.app.store.setup import connected
from soundalike.app.store.store import Store
from soundalike.stimuli.errors import InputError, UnavailableError
from support.databases import new_postgres_database
from support.listening import lab_for
from support.studies import tone_study, write_settings


def test_the_migrations_build_the_tables_that_the_code_declares(database, tmp_path):
    with Store(tone_study(tmp_path)) as store, store.read() as transaction:
        assert compare_metadata(MigrationContext.configure(transaction.connection), SQLModel.metadata) == []


def test_sqlite_syncs_every_commit_and_has_one_writer(tmp_path):
    folder = tone_study(tmp_path)
    with Store(folder, write=True) as store:
        assert store.write(lambda transaction: transaction.execute(text("PRAGMA synchronous")).scalar()) == 2
        assert store.write(lambda transaction: transaction.execute(text("PRAGMA fullfsync")).scalar()) == 1
        with pytest.raises(UnavailableError, match="another process"):
            Store(folder, write=True)


def test_a_database_from_a_newer_release_is_refused_untouched(tmp_path):
    folder = tone_study(tmp_path)
    with closing(sqlite3.connect(folder.database, isolation_level=None)) as database:
        database.execute("UPDATE alembic_version SET version_num = '9999'")
    before = folder.database.read_bytes()
    for opening in (lambda: lab_for(folder).__enter__(), lambda: collect(folder)):
        with pytest.raises(InputError, match="newer Soundalike"):
            opening()
    assert folder.database.read_bytes() == before


def test_a_migration_that_would_lose_rows_is_rolled_back(tmp_path, monkeypatch):
    folder = tone_study(tmp_path)
    with lab_for(folder) as lab:
        lab.finished()
    monkeypatch.setattr(
        "alembic.command.upgrade",
        lambda config, _: config.attributes["connection"].execute(text("DELETE FROM answer")),
    )
    with (
        pytest.raises(UnavailableError, match="lost rows"),
        connected(folder.database, write=True) as connection,
    ):
        migrate(connection)
    assert len(collect(folder).trials) == 15


@pytest.mark.parametrize("rehearsal", [True, False])
def test_a_study_is_real_or_a_rehearsal_for_good(tmp_path, rehearsal):
    folder = tone_study(tmp_path, rehearsal=rehearsal)
    write_settings(folder, rehearsal=not rehearsal)
    with pytest.raises(InputError, match="for good"), lab_for(folder):
        pass


def test_two_studies_cannot_share_a_database(postgres, tmp_path):
    tone_study(tmp_path / "first")
    with pytest.raises(InputError, match="another study"):
        tone_study(tmp_path / "second")


def test_a_study_remembers_its_postgres_database(postgres, tmp_path, monkeypatch):
    folder = tone_study(tmp_path)
    with lab_for(folder) as lab:
        lab.finished()
    monkeypatch.delenv(URL_VARIABLE)
    assert len(collect(folder).listeners) == 1


def test_answers_are_never_split_between_two_databases(tmp_path, monkeypatch):
    folder = tone_study(tmp_path)
    with lab_for(folder) as lab:
        lab.finished()
    with new_postgres_database() as url:
        monkeypatch.setenv(URL_VARIABLE, url)
        with pytest.raises(InputError, match="keeps its answers in another"), lab_for(folder):
            pass
