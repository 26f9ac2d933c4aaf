import time

import pytest

from soundalike.app.study.folder import StudyFolder
from soundalike.app.web.lab.hosting import Lab
from support.browser import chromium, new_page  # noqa: F401
from support.dashboard import ServedLab


@pytest.fixture
def editor(tmp_path):
    """The dashboard of a new, empty study in a lab, with its `folder`."""
    with Lab(tmp_path / "lab") as lab:
        dashboard = ServedLab(lab).admin.do("/studies", name="new").study("new")
        dashboard.folder = StudyFolder(tmp_path / "lab" / "new")

        def wait(path):
            deadline = time.monotonic() + 300
            while "data-busy" in (page := dashboard.get(path)).text:
                assert time.monotonic() < deadline
                time.sleep(0.2)
            return page

        dashboard.wait = wait
        yield dashboard
