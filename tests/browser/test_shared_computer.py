"""Several people at one browser."""

import re
import time

from playwright.sync_api import expect

from support.attempts import answers_of, as_rows, listener_of
from support.browser import (
    agree,
    attempt_key,
    shown_position,
    take_step,
    take_study,
    violations,
    wait_until_saved,
)
from support.server import Server

ONE_PAIR = [{"questions": ["similarity"], "per_listener": 1, "practice": 0}]


def next_person(page, link):
    """Closes the tab, and opens the link in a new one."""
    context = page.context
    page.close()
    page = context.new_page()
    page.goto(link)
    return page


def press(page, name):
    page.get_by_role("button", name=name).click()


def test_a_labs_next_listener_never_meets_the_last_ones_end_page(new_page, short_study):
    with Server(short_study(blocks=ONE_PAIR, recruitment={"mode": "lab"})) as server:
        given = take_study(page := new_page(), server)
        page.reload()
        expect(page.locator("h1")).to_have_text("You have finished")
        assert answers_of(page, server) == as_rows(given)
        press(page, "Next listener")
        expect(page.locator("[data-page=consent]")).to_be_visible()
        page.goto(server.url)
        expect(page.locator("[data-page=consent]")).to_be_visible()
        page.go_back()
        expect(page.locator("[data-page=consent]")).to_be_visible()
        page = next_person(page, server.url)
        expect(page.locator("[data-page=consent]")).to_be_visible()
        expect(page.get_by_text("Withdraw from the study")).to_be_hidden()


def test_the_link_asks_who_is_there_even_in_the_tab_that_someone_left(page, server):
    page.goto(server.url)
    press(page, "Yes, continue")
    expect(page.locator("h1")).to_have_text("Trial 1 of 3")


def test_a_different_person_gets_neither_the_attempt_nor_the_ticks_nor_the_language(new_page, varied_server):
    page = new_page()
    page.goto(varied_server.url)
    press(page, "简体中文")
    agree(page)
    page.locator("[name=normal_hearing]").first.check()
    first = attempt_key(page)

    page.goto(varied_server.url)
    assert violations(page) == []
    press(page, "No, I am a different person")
    agree(page)
    expect(page.locator("h1")).to_have_text("Before you begin")
    assert page.locator("#stage :checked").count() == 0
    assert attempt_key(page) != first

    page.go_back()
    page.locator("[data-action=resume]").last.click()
    expect(page.locator("[name=normal_hearing]").first).to_be_checked()
    assert (attempt_key(page), page.locator("html").get_attribute("lang")) == (first, "zh-Hans")


def test_someone_who_returns_after_another_finds_their_own_attempt_by_its_time(page, server):
    first, given = attempt_key(page), [take_step(page, server.folder)]
    wait_until_saved(page)
    began = time.gmtime(listener_of(page, server).joined_at)
    page.route("**/api/*/*", lambda route: route.abort())
    given.append(take_step(page, server.folder))
    time.sleep(1)

    page = next_person(page, server.url)
    wait_until_saved(page)  # The waiting answer is sent before anyone says who they are.
    press(page, "No, I am a different person")
    agree(page)
    shown_position(page)
    assert "shared_browser" in listener_of(page, server).flags

    page = next_person(page, server.url)
    assert violations(page) == []
    expect(page.get_by_role("button", name="Yes, continue")).to_have_count(0)
    press(page, re.compile(time.strftime(r"I began on .*:%M:%S", began)))
    expect(page.locator("h1")).to_have_text("Trial 3 of 3")
    assert attempt_key(page) == first
    assert answers_of(page, server) == as_rows(given)


def test_an_ipad_is_a_tablet_though_it_calls_itself_a_mac(new_page, server):
    safari = (
        "Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7) AppleWebKit/605.1.15 Version/18.0 Safari/605.1.15"
    )
    for fingers, device in [(5, "tablet"), (0, "computer")]:
        page = new_page(user_agent=safari)
        page.add_init_script(f"Object.defineProperty(navigator, 'maxTouchPoints', {{value: {fingers}}})")
        take_study(page, server, until="volume")
        assert listener_of(page, server).device == device
