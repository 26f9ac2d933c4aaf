import re

from playwright.sync_api import expect

from support.browser import DESKTOP, PHONE, take_study, violations
from support.dashboard import PASSWORD
from support.listening import lab_for, on
from support.server import Server

PAGES = (
    *("", "/listeners", "/listeners/1", "/stimuli?reveal=1", "/results", "/results?reveal=1", "/recruitment"),
    *("/payments", "/downloads", "/audit", "/accounts", "/listeners/99"),
)


def test_an_experimenter_runs_a_study_from_the_printed_link(study, new_page):
    folder = study(blocks=[{"questions": ["similarity"], "per_listener": 2, "practice": 0}])
    with lab_for(folder) as lab:
        lab.now = 1_700_000_000
        lab.finished(behave=on("test", faults=["stall"]))
        lab.finished(until="test")
    with Server(folder) as server:
        page = new_page(**DESKTOP, timezone_id="Asia/Shanghai")
        page.clock.install()
        page.goto(server.sign_in_link)
        page.get_by_role("button", name="Open the dashboard").dblclick()
        page.get_by_role("link", name="Make yourself an account").click()
        page.get_by_label("Name").fill("lab")
        page.get_by_label("Password").fill(PASSWORD)
        page.get_by_role("button", name="Add the account").click()
        page.get_by_role("button", name="Sign out", exact=True).click()
        page.get_by_label("Name").fill("lab")
        page.get_by_label("Password").fill(PASSWORD)
        assert not violations(page)
        page.keyboard.press("Enter")
        expect(page.locator("#arrivals")).to_contain_text("15 Nov 2023, 06:13")

        # A preview is not counted, a listener is, and the keyboard keeps its place through the update.
        preview = page.get_by_role("link", name="Preview as a listener")
        link = page.request.get(server.url + preview.get_attribute("href")[1:]).url
        listener = new_page()
        take_study(listener, server, link=link, until="test")
        take_study(listener, server, link=server.url)
        page.get_by_role("button", name="Pause").focus()
        page.clock.fast_forward(5000)
        expect(page.locator(".figures")).to_have_text(
            re.compile(r"Retained\s+2\s+Underway\s+0\s+Excluded\s+1")
        )
        page.keyboard.press("Enter")
        expect(page.locator("#state h2")).to_contain_text("Paused")

        page.goto(server.url + "dashboard/stimuli")
        with page.expect_response(re.compile("/dashboard/audio/")) as sound:
            page.locator(".play").first.click()
        assert sound.value.ok
        expect(page.locator(".playing")).to_have_count(0)
        expect(page.locator("#connection")).to_be_empty()

        page.goto(server.url + "dashboard/recruitment")
        page.get_by_label("Labels").fill("x" * 200)
        page.get_by_role("button", name="Make links").click()
        expect(page.locator("#invitations")).to_contain_text("1 invitation,")

        page.set_viewport_size(PHONE["viewport"])
        for path in PAGES:
            page.goto(f"{server.url}dashboard{path}")
            page.evaluate("document.querySelector('details')?.setAttribute('open', '')")
            assert not violations(page), path
            assert page.evaluate("document.documentElement.scrollWidth") <= 360, path

        page.goto(server.url + "dashboard")
        expect(page.locator("#updating")).to_be_visible()
        server.stop()
        page.clock.fast_forward(5000)
        expect(page.locator("#connection")).to_contain_text("may be out of date")
        assert server.log == ""
