import gzip
from pathlib import Path
from zipfile import ZipFile

import psycopg
import pytest

from soundalike.app.study.folder import StudyFolder
from support.browser import chromium, new_page  # noqa: F401
from support.inline import command


@pytest.fixture(params=["0.1.0"])
def release(request):
    return Path(__file__).parent / request.param


@pytest.fixture
def study(request, release, tmp_path):
    """The release's study, opened in the way that the test's parameter names."""
    folder = StudyFolder(tmp_path / "study")
    url = request.getfixturevalue("postgres") if "PostgreSQL" in request.param else None
    if "backup" in request.param:
        command("restore", release / "backup.zip", folder.root)
        return folder
    with ZipFile(release / "folder.zip") as zipped:
        zipped.extractall(folder.root)
    if url:
        for file in folder.data.glob("study.sqlite3*"):
            file.unlink()
        (folder.data / "database-url").write_text(url)
        with psycopg.connect(url) as connection:
            connection.execute(gzip.decompress((release / "postgres.sql.gz").read_bytes()))
    return folder
