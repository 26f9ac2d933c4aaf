"""A lab's own pages, the editor and the dashboard, in the order in which a new study meets them.

The CPU time is the server's, with that of the jobs that it starts.
"""

import time
from pathlib import Path

import httpx

from soundalike.app.workspace.lab_folder import LabFolder
from soundalike.app.workspace.label_table import LabelTable
from soundalike.app.workspace.workspace import Workspace
from support.command import run
from support.dashboard import PASSWORD, Dashboard
from support.server import LabServer

from .common import LISTENERS, PATTERN, server_cpu, write_recordings

EDITOR_PAGES = (
    "/edit/test",
    "/edit/recordings",
    "/edit/recordings/2",
    "/edit/settings",
    "/edit/try",
    "/publish",
)
STUDY_PAGES = ("/ready", "", "/listeners", "/listeners/1", "/stimuli", "/results", "/payments", "/audit")
REPEATS = 3


class Experimenter:
    def __init__(self, timings, server):
        self.timings, self.server = timings, server
        self.lab = Dashboard(httpx.Client(base_url=server.url, timeout=3600))
        self.study, self.folder = self.lab.study("new"), server.folder.study("new")

    def timed(self, label):
        return self.timings.of(f"Lab: {label}", lambda: server_cpu(self.server))

    def look_at(self, paths):
        for path in paths * REPEATS:
            with self.timed(f"`GET /dashboard{path}`"):
                self.study.get(path).raise_for_status()

    def wait_at(self, path):
        while "data-busy" in self.study.get(path, reveal=1).text:
            time.sleep(1)

    def start(self):
        token = self.server.sign_in_link.partition("token=")[2]
        with self.timed("the first account"):
            self.lab.do("/sign-in/first", token=token, name="a", password=PASSWORD)
        with self.timed("a new study"):
            self.lab.do("/studies", name="new", rehearsal="true")

    def add_recordings(self, recordings):
        address, headers = f"{self.study.root}/edit/uploads", {"x-csrf-token": self.lab.csrf}
        for file in sorted(recordings.rglob("*.flac")):
            name = {"name": file.relative_to(recordings).as_posix()}
            with self.timed("uploading one recording"):
                reply = self.lab.client.put(address, content=file.read_bytes(), params=name, headers=headers)
            reply.raise_for_status()
        with self.timed("labelling the uploads"):
            self.study.do("/edit/uploads/label", patterns=PATTERN)
        with self.timed("adding them to the study"):
            self.study.do("/edit/recordings", revision=LabelTable.of(self.folder).revision, add=True)
            self.wait_at("/edit/recordings")

    def edit(self):
        with self.timed("choosing a test"):
            revision = Workspace(self.folder.root).read_settings().revision
            self.study.do("/edit/test", template="similarity", revision=revision)
        with self.timed("saving the settings"):
            shown = self.folder.settings.read_text("utf-8")
            self.study.do("/edit/settings", shown=shown, **{"blocks.0.per_listener": "8"})
        with self.timed("correcting a label"):
            alike = {"where": "speaker", "equals": "v0", "column": "speaker", "value": "w0"}
            self.study.do("/edit/recordings", revision=LabelTable.of(self.folder).revision, **alike)
        self.look_at(EDITOR_PAGES)
        with self.timed("a preview"):
            self.lab.client.get(
                f"{self.study.root}/publish/preview", follow_redirects=True
            ).raise_for_status()
        with self.timed("the Publish page, and publishing"):
            assert self.study.publish().status_code == 303

    def follow(self, listeners):
        with self.timed("a rehearsal, to its report"):
            self.study.do("/edit/rehearsal", listeners=listeners)
            self.wait_at("/edit/try")
        self.study.get("/edit/rehearsal/report.html").raise_for_status()
        run("simulate", self.folder.root, "--listeners", listeners, "--url", f"{self.server.url}s/new/")
        self.look_at(STUDY_PAGES)
        for job in ("csv", "report", "backup"):
            with self.timed(f"making the download `{job}`"):
                self.study.do(f"/downloads/{job}")
                self.wait_at("/downloads")
        with self.timed("copying the study"):
            self.lab.do("/studies/copy", study="new", name="copy")
        with self.timed("the list of studies"):
            self.lab.text()


def time_lab(timings, scale):
    """The large study has a tenth of the paired one's listeners."""
    write_recordings(Path("recordings"), scale)
    server = LabServer(LabFolder(Path("lab").absolute()))
    with timings.of("`lab`, until it answers", lambda: server_cpu(server)):
        server.start()
    try:
        experimenter = Experimenter(timings, server)
        experimenter.start()
        experimenter.add_recordings(Path("recordings"))
        experimenter.edit()
        experimenter.follow(max(LISTENERS, LISTENERS * scale // 10))
    finally:
        server.stop()
