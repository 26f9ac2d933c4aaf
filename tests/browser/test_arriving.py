"""Consent, a shared browser, recruiters' links and withdrawal, as the listener meets them."""

import re
from urllib.parse import parse_qs, urlsplit

import httpx
from playwright.sync_api import expect

from support.attempts import answers_of, listener_of
from support.browser import LAB_HOST, agree, attempt_key, take_step, take_study, violations, wait_until_saved
from support.dashboard import Dashboard
from support.server import Server, free_port
from support.studies import NO_SCREENING

ONE_PAIR = [{"questions": ["similarity"], "per_listener": 1, "practice": 0}]


def test_a_listener_can_change_language_decline_and_think_again(new_page, varied_server):
    page = new_page()
    page.goto(varied_server.url)
    expect(page.locator("h1")).to_have_text("Voices </script> & <i>clones</i>")
    assert page.locator(".prose p").inner_html() == "Please <strong>read</strong> &lt;u&gt;this&lt;/u&gt;."
    page.get_by_role("button", name="简体中文").click()
    page.get_by_role("button", name="我不同意").click()
    expect(page.locator("h1")).to_have_text("您已选择不参加")
    assert attempt_key(page) is None
    page.get_by_role("button", name="返回首页").click()
    agree(page)
    take_step(page, varied_server.folder, adult=2)
    expect(page.locator("h1")).to_have_text("实验到此结束")
    assert listener_of(page, varied_server).reasons == "ineligible"


def test_consent_that_is_lost_or_was_given_to_an_older_text_is_asked_for_again(new_page, server):
    page = new_page()
    page.goto(server.url)
    page.route("**/api/consent", lambda route: route.abort(), times=1)
    agree(page)
    expect(page.locator("#status")).to_contain_text("try again")
    page.eval_on_selector("[data-version]", "consent => (consent.dataset.version -= 1)")
    agree(page)
    expect(page.get_by_text("The study was updated")).to_be_visible()
    agree(page)
    expect(page.locator("h1")).to_have_text("Set the volume")
    expect(page.locator("#status")).to_be_empty()


def test_a_lab_takes_listeners_in_turn_over_plain_http_under_a_prefix(new_page, short_study):
    port = free_port()
    link = f"http://{LAB_HOST}:{port}/phonetics/voices"
    folder = short_study(blocks=ONE_PAIR, recruitment={"mode": "lab"})
    with Server(folder, "--public-url", link, port=port) as server:
        page, asked = new_page(), []
        page.on("request", lambda request: asked.append(request.url))
        take_study(page, server, link=link)
        assert not page.evaluate("isSecureContext")
        first = listener_of(page, server)
        page.get_by_role("button", name="Next listener").click()
        agree(page)
        expect(page.locator("h1")).to_have_text("Set the volume")
        take_study(page, server)
        second = listener_of(page, server)
    assert (first.id, first.included, second.id, second.included, second.flags) == (1, True, 2, True, "")
    assert all(url.startswith((link, "blob:")) for url in asked)


def test_prolific_ids_resume_in_another_browser_and_the_code_comes_only_at_the_end(new_page, short_study):
    recruitment = {"mode": "prolific", "codes": {"completed": "C0DE", "screened_out": "OUT"}}
    with Server(short_study(blocks=ONE_PAIR, recruitment=recruitment)) as server:
        page, link = new_page(), f"{server.url}?PROLIFIC_PID=p1&STUDY_ID=s&SESSION_ID=x1"
        page.goto(server.url)
        expect(page.locator("h1")).to_have_text("This link is not valid")
        assert violations(page) == []
        take_study(page, server, link=link, until="test")
        wait_until_saved(page)
        assert "C0DE" not in page.content()

        elsewhere = new_page()
        assert len(take_study(elsewhere, server, link=link)) == 1
        back = urlsplit(elsewhere.get_by_role("link", name="Return to Prolific").get_attribute("href"))
        assert (back.hostname, parse_qs(back.query)) == ("app.prolific.com", {"cc": ["C0DE"]})
        assert listener_of(elsewhere, server).recruiter_id == "p1"


def test_sona_credit_follows_the_antiphase_test_and_the_last_answer(new_page, short_study):
    credit = (
        "https://school.sona-systems.com/webstudy_credit.aspx?experiment_id=1&credit_token=t&survey_code="
    )
    recruitment = {"mode": "sona", "sona_url": f"{credit}XXXX"}
    screening = {**NO_SCREENING, "headphone_tests": ["antiphase"]}
    with Server(short_study(blocks=ONE_PAIR, recruitment=recruitment, screening=screening)) as server:
        page = new_page()
        take_study(page, server, link=f"{server.url}?survey_code=77", until="headphone_intro")
        assert violations(page) == []
        take_study(page, server, until="test")
        assert "credit_token" not in page.content()
        take_study(page, server)
        assert page.locator("[data-page=ending] a[href^=https]").get_attribute("href") == f"{credit}77"
        assert listener_of(page, server).headphone_scores == {"antiphase": [6]}


def test_an_invitation_from_the_dashboard_is_taken_once_in_any_browser(new_page, short_study):
    with Server(short_study(blocks=ONE_PAIR, recruitment={"mode": "invitation"})) as server:
        dashboard = Dashboard(httpx.Client(base_url=server.url))
        dashboard.use_link(server.sign_in_link)
        dashboard.do("/invitations", count=1)
        link = re.search(r"http\S+invitation=[\w-]+", dashboard.get("/recruitment").text)[0]
        take_study(page := new_page(), server, link=link, until="test")
        wait_until_saved(page)
        assert len(take_study(new_page(), server, link=link)) == 1
        assert take_study(new_page(), server, link=link) == []


def test_withdrawing_erases_the_answers_at_the_server_and_in_the_browser(page, server):
    take_step(page, server.folder)
    wait_until_saved(page)
    page.context.set_offline(True)
    take_step(page, server.folder)
    page.get_by_text("Withdraw from the study").click()
    page.get_by_role("button", name="Withdraw and erase my answers").click()
    expect(page.locator("#status")).to_contain_text("The server did not reply")
    assert len(answers_of(page, server)) == 3

    page.context.set_offline(False)
    page.get_by_role("button", name="Withdraw and erase my answers").click()
    expect(page.locator("h1")).to_have_text("You have withdrawn")
    expect(page.locator("#status")).to_be_empty()
    assert page.evaluate("localStorage.length") == 0
    page.reload()
    expect(page.locator("h1")).to_have_text("You have withdrawn")
    expect(page.get_by_text("Withdraw from the study")).to_be_hidden()
    assert answers_of(page, server) == []
