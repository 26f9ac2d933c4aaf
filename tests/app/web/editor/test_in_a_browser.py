"""From an empty lab to a report, by keyboard, with no command after the first."""

import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

from soundalike.app.workspace.lab_folder import LabFolder
from support.browser import DESKTOP, PHONE, take_study, violations
from support.dashboard import PASSWORD
from support.server import LabServer
from support.studies import tone_table

PATIENCE_MS = 240_000
MOST_SCREENS = 15


@pytest.fixture
def recordings(tmp_path):
    for row in tone_table(tmp_path / "tones", speakers=3).itertuples():
        (folder := tmp_path / "recordings" / row.speaker / row.system).mkdir(parents=True)
        shutil.copy(row.file, folder / "ferry.wav")
    return tmp_path / "recordings"


class Experimenter:
    def __init__(self, page, server, screens):
        self.page, self.server, self.screens = page, server, screens
        page.set_default_timeout(PATIENCE_MS)

    def press(self, name, role="button"):
        self.page.get_by_role(role, name=name).first.press("Enter")

    def sees(self, heading):
        expect(self.page.get_by_role("heading", level=1)).to_have_text(heading, timeout=PATIENCE_MS)
        if heading not in self.screens:
            self.screens.add(heading)
            self.check()

    def check(self):
        self.page.set_viewport_size(PHONE["viewport"])
        assert not violations(self.page)
        assert self.page.evaluate("document.documentElement.scrollWidth") <= 360
        self.page.set_viewport_size(DESKTOP["viewport"])

    def builds(self, name, test, recordings):
        page = self.page
        self.sees("Studies")
        page.locator("form", has_text="Make the study").get_by_role("textbox").fill(name)
        self.press("Make the study")
        self.sees("Choose a test")
        self.press(test)
        self.sees("Recordings")
        page.get_by_label("A folder" if recordings.is_dir() else "Files or a zip").set_input_files(recordings)
        page.get_by_role("heading", name="Check the labels").wait_for()
        self.check()
        with page.expect_response(lambda response: response.headers["content-type"].startswith("audio/")):
            page.locator("tr.labels .play").first.press("Enter")
        self.press("to the study")
        self.press("Go on to the settings", "link")
        self.sees("Settings")
        page.get_by_role("textbox", name="Consent text").fill("Approved words.")
        page.get_by_label("Trials for each listener", exact=True).fill("2")
        page.get_by_label("Practice trials", exact=True).fill("0")
        page.get_by_text("Screening", exact=True).press("Enter")
        page.get_by_label("Huggins pitch").press("Space")
        page.get_by_label("Target", exact=True).fill("30")
        page.get_by_label("Target", exact=True).press("Enter")
        expect(page.locator(".saving")).to_contain_text("Saved. About 2 minutes")
        self.press("Try it", "link")
        self.sees("Try it")

    def publishes(self):
        self.press("Go on to publish", "link")
        self.sees("Publish")
        self.press("Publish")
        self.sees("Ready to recruit?")

    def reads(self, link):
        address = self.page.get_by_role("link", name=link).get_attribute("href")
        return self.page.request.get(self.server.origin + address).text()

    def makes_the_report(self):
        self.press("Downloads", "link")
        self.sees("Downloads")
        self.press("Show the report anyway")
        self.page.locator("#report").get_by_role("button").first.press("Enter")
        return self.reads("Read the report")


def walk(lab, server, new_page, recordings: Path, speed=2):
    """Listeners play the sounds at `speed`, which a real study's clock allows only if they are short."""
    screens, server.origin = set(), server.url.rstrip("/")

    def listen(study, link=None):
        server.folder = lab.study(study)
        given = take_study(new_page(**PHONE, speed=speed), server, link=link or f"{server.origin}/s/{study}/")
        assert [each.step.kind for each in given].count("test") == 2

    ana = Experimenter(new_page(**DESKTOP), server, screens)
    lost = []  # The connection drops during one file.
    ana.page.route(
        "**/edit/uploads?*", lambda route: route.fallback() if lost else lost.append(route.abort())
    )
    ana.page.goto(server.sign_in_link)
    ana.sees("Welcome to your lab")
    ana.page.get_by_label("Name").fill("ana")
    ana.page.get_by_label("Password").fill(PASSWORD)
    ana.press("Make the account")
    ana.builds("paper", "Each clone beside its original", recordings)
    assert lost
    ana.page.get_by_label("Simulated listeners").fill("8")
    ana.press("Rehearse")
    listen("paper", ana.page.request.get(f"{server.origin}/s/paper/dashboard/publish/preview").url)
    assert "simulated rehearsal data" in ana.reads("Read the simulated report")
    ana.publishes()
    listen("paper")
    report = ana.makes_the_report()
    assert "1 was retained" in report
    assert "simulated rehearsal data" not in report

    ana.press("ana", "link")
    ana.sees("Accounts")
    adding = ana.page.locator("form", has_text="Add the account")
    adding.get_by_label("Name").fill("ben")
    adding.get_by_label("Password").fill(PASSWORD)
    with ana.page.expect_navigation():
        ana.press("Add the account")

    ben = Experimenter(new_page(**DESKTOP), server, screens)
    ben.page.goto(f"{server.origin}/dashboard")
    ben.sees("Sign in")
    ben.page.get_by_label("Name").fill("ben")
    ben.page.get_by_label("Password").fill(PASSWORD)
    ben.press("Sign in")
    ben.builds("cmos", "CMOS", Path(shutil.make_archive(lab.root.parent / "recordings", "zip", recordings)))
    ben.publishes()
    listen("cmos")
    assert "Comparison" in ben.makes_the_report()
    assert ben.page.request.get(f"{server.origin}/s/paper/dashboard/edit/settings").status == 404
    assert len(screens) + len(["preview", "listener's page", "report"]) <= MOST_SCREENS


def test_two_experimenters_build_and_run_their_studies_in_one_lab(recordings, new_page, tmp_path):
    lab = LabFolder(tmp_path / "lab")
    with LabServer(lab) as server:
        walk(lab, server, new_page, recordings)
    assert server.log == ""
