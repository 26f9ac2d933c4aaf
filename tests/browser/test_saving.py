"""No answer is lost or doubled, and the page never claims more than the server has."""

import resource

import pytest
from playwright.sync_api import expect

from support.attempts import answers_of, as_rows, listener_of, steps_of
from support.browser import fill_in, go_on, listen, shown_position, take_step, take_study, wait_until_saved
from support.server import Server

NEXT_TRIAL_LOADED = r"""() =>
  performance.getEntriesByType("resource").filter(({ name }) => /\/3\/[01]$/.test(name)).length === 2"""
# Timers run 30 times as fast for a second, then as usual.
HALF_A_MINUTE = """() => new Promise((resolve) => {
  const usual = window.setTimeout;
  window.setTimeout = (action, delay) => usual(action, delay / 30);
  usual(() => resolve((window.setTimeout = usual)), 1500);
}).then(() => {})"""


def saves_by(page):
    sent = []
    page.on("request", lambda request: request.method == "PUT" and sent.append(request))
    return sent


def test_offline_for_half_a_minute_the_next_trial_goes_on_and_every_answer_arrives_once(page, server):
    page.wait_for_function(NEXT_TRIAL_LOADED)
    page.context.set_offline(True)
    given = [take_step(page, server.folder), take_step(page, server.folder)]
    page.evaluate(HALF_A_MINUTE)
    expect(page.locator("h1")).to_have_text("Saving your answers…")
    expect(page.locator("#status")).to_contain_text("Not saved yet")
    assert answers_of(page, server) == []

    page.context.set_offline(False)
    expect(page.locator("#status")).to_contain_text("Your answers are saved")
    given += take_study(page, server)
    assert len(given) == 3
    assert answers_of(page, server) == as_rows(given)
    assert listener_of(page, server).included
    assert page.evaluate("localStorage.length") == 0

    # With nothing left to send, another outage is no news.
    page.context.set_offline(True)
    for _ in range(2):
        with page.expect_event("requestfailed"):
            page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    expect(page.locator("#status")).to_be_empty()


@pytest.mark.parametrize(
    "reply",
    [{"status": 200, "body": "<h1>Sign in to this network</h1>"}, {"status": 502, "json": {"steps": []}}],
    ids=["captive portal", "gateway"],
)
def test_answers_that_something_else_acknowledged_survive_a_reload(page, server, reply):
    page.route("**/api/**", lambda route: route.fulfill(**reply))
    given = [take_step(page, server.folder), take_step(page, server.folder)]
    expect(page.locator("#status")).to_contain_text("Not saved yet")
    warnings = []
    page.on("dialog", lambda dialog: (warnings.append(dialog.type), dialog.accept()))
    page.reload()
    assert warnings == ["beforeunload"]
    assert answers_of(page, server) == []

    page.unroute("**/api/**")
    expect(page.locator("h1")).to_have_text("Trial 3 of 3")
    assert answers_of(page, server) == as_rows(given)


def test_a_double_click_answers_one_page_and_a_lost_reply_saves_once(new_page, server):
    page = new_page()
    take_study(page, server, until="volume")
    listen(page)
    # The second click of a double click, on the button that the first has brought.
    go_on(page)
    page.locator("[type=submit]").dispatch_event("click", {"detail": 2})
    expect(page.locator("h1")).to_have_text("Instructions")
    go_on(page)

    given = [fill_in(page, server.folder)]
    sent = saves_by(page)
    page.route("**/api/*/2", lambda route: (route.fetch(), route.abort()), times=1)
    page.locator("[type=submit]").dblclick()
    given += take_study(page, server)
    assert [request.url[-1] for request in sent] == ["2", "2", "3", "4"]
    assert answers_of(page, server) == as_rows(given)


def test_with_two_tabs_the_first_answer_counts_and_the_other_tab_catches_up(page, server):
    other = page.context.new_page()
    other.goto(server.url)
    other.get_by_role("button", name="Yes, continue").click()
    page.bring_to_front()
    given = [take_step(page, server.folder, similarity=1), take_step(page, server.folder)]
    wait_until_saved(page)
    other.bring_to_front()
    other.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    expect(other.locator("h1")).to_have_text("Trial 3 of 3")

    given += take_study(other, server)
    page.reload()
    expect(page.locator("h1")).to_have_text("You have finished")
    assert answers_of(page, server) == as_rows(given)


def test_a_stale_tab_cannot_change_an_answer(page, server):
    other = page.context.new_page()
    other.goto(server.url)
    other.get_by_role("button", name="Yes, continue").click()
    given = [take_step(other, server.folder, similarity=1)]
    wait_until_saved(other)
    page.bring_to_front()
    page.get_by_text("Problem with the sound?").click()
    page.get_by_role("button", name="Report and skip").click()
    wait_until_saved(page)
    expect(page.locator("h1")).to_have_text("Trial 2 of 3")
    assert answers_of(page, server) == as_rows(given)
    assert not steps_of(page, server)[2].skipped


def test_a_reload_or_back_keeps_the_trial_what_was_heard_and_the_time_it_took(new_page, server):
    page = new_page(speed=1)
    page.goto(server.url)
    page.get_by_role("button", name="I agree").click()
    page.get_by_text("Problem with the sound?").click()
    page.get_by_role("button", name="Report and skip").click()
    go_on(page)
    given = fill_in(page, server.folder)
    page.reload()
    page.goto(server.url + "health")
    page.go_back()
    assert shown_position(page) == given.position
    go_on(page)
    wait_until_saved(page)
    assert answers_of(page, server) == as_rows([given])
    step = steps_of(page, server)[given.position]
    assert step.plays == "[1, 1]"
    assert step.listened_ms == pytest.approx(600, abs=5)
    assert step.elapsed_ms >= 600


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux, to limit a running process")
def test_neither_a_killed_server_nor_a_full_disk_loses_an_answer_or_gives_thanks(new_page, short_study):
    with Server(short_study()) as server:
        page = new_page()
        take_study(page, server, until="test")
        wait_until_saved(page)
        order = [step.stimulus for step in steps_of(page, server)]
        given = [fill_in(page, server.folder)]
        server.kill()
        go_on(page)
        expect(page.locator("#status")).to_contain_text("Not saved yet")
        server.start()
        given += [take_step(page, server.folder), fill_in(page, server.folder)]
        wait_until_saved(page)

        usual = resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (0, usual[1]))
        with page.expect_response(lambda response: response.status == 503):
            go_on(page)
        expect(page.locator("h1")).to_have_text("Saving your answers…")
        assert listener_of(page, server).finished_at is None
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, usual)

        expect(page.locator("h1")).to_have_text("You have finished")
        assert answers_of(page, server) == as_rows(given)
        assert [step.stimulus for step in steps_of(page, server)] == order


def test_a_refused_answer_comes_back_filled_in_and_is_not_sent_again_unasked(page, server):
    given = [fill_in(page, server.folder)]
    sent = saves_by(page)
    page.route("**/api/*/2", lambda route: route.continue_(post_data='{"values": {}}'), times=1)
    go_on(page)
    expect(page.locator("#status")).to_contain_text("could not be saved")
    expect(page.locator("h1")).to_have_text("Trial 1 of 3")
    page.wait_for_timeout(700)
    assert len(sent) == 1
    go_on(page)
    wait_until_saved(page)
    assert answers_of(page, server) == as_rows(given)


def test_without_its_cookie_the_page_stops_and_keeps_the_answer(page, server):
    given = [fill_in(page, server.folder)]
    cookies, sent = page.context.cookies(), saves_by(page)
    page.context.clear_cookies()
    go_on(page)
    expect(page.locator("h1")).to_have_text("This study needs its cookie")
    page.wait_for_timeout(700)
    assert len(sent) == 1
    page.context.add_cookies(cookies)
    page.get_by_role("button", name="Try again").click()
    expect(page.locator("h1")).to_have_text("Trial 2 of 3")
    wait_until_saved(page)
    assert answers_of(page, server) == as_rows(given)


def test_a_browser_that_blocks_storage_still_completes(new_page, server):
    page = new_page()
    page.add_init_script("Object.defineProperty(window, 'localStorage', { get() { throw new Error(); } })")
    given = take_study(page, server)
    assert answers_of(page, server) == as_rows(given)
    assert listener_of(page, server).included
