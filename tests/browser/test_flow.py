"""Whole runs: every page, either language, touch and keyboard, and what crosses the network."""

import pandas as pd
from playwright.sync_api import expect

from soundalike.app.study.folder import StudyFolder
from support.attempts import answers_of, listener_of
from support.browser import (
    DESKTOP,
    PHONE,
    agree,
    assert_usable,
    attempt_key,
    fill_in,
    go_on,
    shown_position,
    take_step,
    take_study,
    wait_until_saved,
)
from support.command import run
from support.server import Server, stored_step
from support.studies import NO_SCREENING, PAPER_BLOCK, write_settings

AWKWARD_TEXT = '=1+1 & 100% "好"，\n<b>emoji</b> 🎧'


def test_a_phone_takes_every_kind_of_page_in_chinese_and_each_is_accessible(new_page, varied_server):
    folder = varied_server.folder
    page = new_page(**PHONE, locale="zh-CN")
    page.goto(varied_server.url)
    expect(page.locator("html")).to_have_attribute("lang", "zh-Hans")
    assert_usable(page)
    agree(page)
    looks, headings = set(), []
    while shown_position(page) is not None:
        expect(page.locator("h1")).to_be_focused()
        headings.append(page.locator("h1").inner_text())
        given = fill_in(page, folder, submit=AWKWARD_TEXT, elements="")
        look = (given.step.kind.replace("anchor", "test").replace("practice", "test"), *given.values)
        if look not in looks:
            looks.add(look)
            assert_usable(page)
        go_on(page)

    assert len(looks) == 14
    assert [h for h in headings if h.startswith("耳机测试：")] == [
        f"耳机测试：第 {n} 题，共 6 题" for n in range(1, 7)
    ]
    assert [h for h in headings if h.endswith("共 7 题") and "第" in h] == [
        f"第 {n} 题，共 7 题" for n in range(1, 8)
    ]
    expect(page.locator(".receipt code")).to_have_text("EARNED")
    assert_usable(page)
    assert answers_of(page, varied_server)[-1][1:] == ("submit", AWKWARD_TEXT)
    listener = listener_of(page, varied_server)
    assert (listener.included, listener.language) == (True, "zh")


def test_a_trial_is_accessible_in_the_dark_with_everything_open_and_amiss(new_page, server):
    page = new_page(**DESKTOP, color_scheme="dark")
    take_study(page, server, until="test")
    wait_until_saved(page)
    page.route("**/api/**", lambda route: route.abort())
    take_step(page, server.folder)
    page.get_by_role("button", name="Play recording A").click()
    page.wait_for_selector("[data-heard]")
    go_on(page)
    page.eval_on_selector_all("details", "all => all.forEach((details) => (details.open = true))")
    expect(page.locator("#status .caution")).to_be_visible()
    assert_usable(page)


def test_failing_the_headphone_test_brings_advice_one_retry_and_an_end_that_a_reload_keeps(
    new_page, varied_server
):
    page, folder = new_page(), varied_server.folder
    take_study(page, varied_server, until="headphone_intro")
    for attempt in (1, 2):
        shown_position(page)
        expect(page.get_by_text("Mono audio")).to_have_count(attempt - 1)
        take_step(page, folder)
        for number in range(1, 7):
            expect(page.locator("h1")).to_have_text(f"Headphone test: {number} of 6")
            right = stored_step(folder, attempt_key(page), shown_position(page)).expected
            take_step(page, folder, interval=right if number > 1 else right % 3 + 1)
    expect(page.locator("h1")).to_have_text("The study ends here")
    page.reload()
    expect(page.locator(".receipt code")).to_have_text("SENTAWAY")
    assert "EARNED" not in page.content()
    assert listener_of(page, varied_server).headphone_scores == {"huggins": [5, 5]}


def test_the_keyboard_alone_completes_a_study_with_shortcuts_and_without(new_page, server):
    page = new_page(**DESKTOP)

    def press(*keys, then=None):
        for key in keys:
            page.keyboard.press(key)
        if then:
            page.wait_for_selector(then)

    page.goto(server.url)
    press("Tab", "Enter", then="[data-step=volume]")
    press("p", then="[data-heard]")
    press("Enter", then="[data-step=instructions]")
    press("Enter", then="[data-position='2']")
    for position, (play_a, play_b) in ((3, "ab"), (4, "pp")):
        press("5", play_a, then="[data-heard]")
        press("1", play_b, then="[data-heard] ~ [data-heard]")
        press("2", "3", "Enter", then=f"[data-position='{position}']")

    page.get_by_text("Keyboard shortcuts", exact=True).press("Enter")
    press("Tab", "Space")
    page.reload()
    press("a")
    assert page.locator("[data-playback], [data-heard]").count() == 0
    press("Tab", "Space", then="[data-heard]")
    press("Tab", "ArrowDown", "5", "Tab", "Enter", then="[data-heard] ~ [data-heard]")
    press("Tab", "Space", "Tab", "ArrowUp", "Tab", "Enter", then="[data-ending=completed]")
    assert "".join(value for *_, value in answers_of(page, server)) == "123" + "123" + "215"


def test_a_run_is_light_asks_no_third_party_and_reveals_no_condition(new_page, server):
    page, replies = new_page(**PHONE), []
    page.on("requestfinished", lambda request: replies.append(request.response()))
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(server.url, wait_until="networkidle")
    assert sum(len(reply.body()) for reply in replies) < 60_000
    take_study(page, server)

    assert all(url.removeprefix("blob:").startswith(server.url) for url in asked)
    told = [reply for reply in replies if "/api/" in reply.url or "/audio/" in reply.url]
    sounds = [reply for reply in told if "/audio/" in reply.url]
    assert len({reply.url for reply in sounds}) == 7
    assert not any({"etag", "last-modified", "content-disposition"} & {*reply.headers} for reply in sounds)
    everything = " ".join(
        f"{reply.url} {reply.headers} {'' if reply in sounds else reply.text()}" for reply in told
    ).lower()
    assert not [
        word for word in ("alder", "birch", "original", "clone", "spk", "accented") if word in everything
    ]
    assert attempt_key(page) not in server.log


def test_on_real_recordings_the_export_holds_what_a_phone_and_a_desktop_gave(new_page, shared, tmp_path):
    folder = StudyFolder(tmp_path / "study")
    run("init", folder.root, "--stimuli", shared / "speech" / "stimuli.csv", "--rehearsal")
    write_settings(folder, screening=NO_SCREENING, blocks=[{**PAPER_BLOCK, "per_listener": 2, "practice": 0}])
    with Server(folder) as server:
        runs = {
            "L0001": take_study(new_page(**PHONE), server),
            "L0002": take_study(new_page(**DESKTOP), server),
        }
    run("export", folder.root, "--out", tmp_path / "out")
    trials = pd.read_csv(tmp_path / "out" / "trials.csv", dtype=str, keep_default_na=False)
    assert len(trials) == 12
    assert {*trials[["listener", "stimulus", "question", "side", "rating"]].itertuples(index=False)} == {
        (listener, step.stimulus, name.partition(".")[0], {".0": "A", ".1": "B"}.get(name[-2:], ""), value)
        for listener, given in runs.items()
        for _, step, values in given
        for name, value in values.items()
    }


def test_a_digit_chooses_its_own_number_and_a_long_url_fits_a_phone(new_page, short_study):
    url = "https://example.org/" + 12 * "averylongpath"
    questions = [
        {"type": "scale", "name": "effort", "prompt": url, "labels": list(range(11))},
        {"type": "checklist", "name": "flaws", "prompt": "Which?", "options": [url, "hiss", "pace"]},
    ]
    pages = [{"when": "before", "title": url, "introduction": url, "questions": questions}]
    with Server(short_study(questionnaires=pages, title=url)) as server:
        page = new_page(**PHONE)
        take_study(page, server, until="questionnaire")
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        expect(page.locator("html")).to_have_attribute("translate", "no")
        page.keyboard.type("713")
        page.reload()
        expect(page.get_by_role("radio", name="7")).to_be_checked()
        go_on(page)
        wait_until_saved(page)
        assert [value for *_, value in answers_of(page, server)] == ["8", f"{url};pace"]
