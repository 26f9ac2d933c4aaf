from contextlib import ExitStack

import pytest

from soundalike.app.study.folder import StudyFolder
from soundalike.app.web.lab.hosting import Lab
from support.browser import chromium, new_page  # noqa: F401
from support.dashboard import ServedLab
from support.studies import NO_SCREENING, tone_study


@pytest.fixture
def put_study(tmp_path):
    """Puts a study into the lab's folder, as an administrator would by hand."""

    def put(name, **settings):
        made = tone_study(tmp_path / "made", **{"screening": NO_SCREENING, **settings})
        (tmp_path / "lab").mkdir(exist_ok=True)
        return StudyFolder(made.root.rename(tmp_path / "lab" / name))

    return put


@pytest.fixture
def start(tmp_path):
    with ExitStack() as stack:
        yield lambda public_url=None: ServedLab(stack.enter_context(Lab(tmp_path / "lab", public_url)))
