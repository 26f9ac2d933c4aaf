import httpx
from playwright.sync_api import expect

from support.browser import DESKTOP, take_step, take_study, wait_until_saved
from support.dashboard import Dashboard
from support.server import Server


def test_a_listeners_whole_page_keeps_up_and_loses_nothing_typed_or_unfolded(study, new_page):
    with Server(study(blocks=[{"questions": ["similarity"], "per_listener": 2, "practice": 0}])) as server:
        take_study(listener := new_page(), server, until="test")
        wait_until_saved(listener)
        page = new_page(**DESKTOP)
        page.clock.install()
        page.goto(server.sign_in_link)
        page.get_by_role("button", name="Open the dashboard").click()
        page.wait_for_selector("#funnel")
        page.goto(f"{server.url}dashboard/listeners/1")
        page.get_by_label("Reason").fill("half a thought")
        page.locator("#answers summary").click()

        take_step(listener, server.folder)
        wait_until_saved(listener)
        cookies = {cookie["name"]: cookie["value"] for cookie in page.context.cookies()}
        colleague = Dashboard(httpx.Client(base_url=server.url, cookies=cookies))
        colleague.do("/listeners/1/decision", decision="exclude", reason="knows the speakers")
        page.clock.fast_forward(5000)
        expect(page.locator("#standing")).to_contain_text("excluded by the experimenter")
        expect(page.locator("#audit")).to_contain_text("knows the speakers")
        expect(page.locator("#answers").get_by_text("similarity:")).to_be_visible()
        expect(page.locator("#answers summary")).to_be_focused()
        expect(page.get_by_label("Reason")).to_have_value("half a thought")

        colleague.do("/listeners/1/erase", code="L0001")
        page.clock.fast_forward(5000)
        expect(page.get_by_text("This listener has been erased")).to_be_visible()
