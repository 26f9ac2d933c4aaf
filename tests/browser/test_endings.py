"""However it ends, a Prolific listener is told why and has a way back."""

from urllib.parse import urlsplit

import httpx
import pytest
from playwright.sync_api import expect

from support.attempts import listener_of
from support.browser import shown_position, take_step, take_study, violations
from support.dashboard import Dashboard
from support.server import Server
from support.studies import tone_study

RETURN_IT = "please return your submission"


@pytest.fixture(scope="module")
def prolific(tmp_path_factory):
    folder = tone_study(
        tmp_path_factory.mktemp("prolific"),
        screening={"eligibility": ["adult"], "demographics": [], "headphone_tests": []},
        blocks=[{"questions": ["similarity"], "per_listener": 1, "practice": 0}],
        recruitment={"mode": "prolific", "codes": {"completed": "C0DE", "screened_out": "SENTAWAY"}},
    )
    with Server(folder) as server:
        server.dashboard = Dashboard(httpx.Client(base_url=server.url)).use_link(server.sign_in_link)
        yield server


def link(server, person, submission="first"):
    return f"{server.url}?PROLIFIC_PID={person}&SESSION_ID={person}-{submission}"


def asked_to_return(page, heading):
    expect(page.locator("h1")).to_have_text(heading)
    expect(page.locator("#stage")).to_contain_text(RETURN_IT)
    expect(page.locator(".receipt")).to_have_count(0)
    back = urlsplit(page.get_by_role("link", name="Return to Prolific").get_attribute("href"))
    assert (back.hostname, back.path) == ("app.prolific.com", "/submissions")


def test_someone_without_headphones_fetches_a_pair_and_is_retained(new_page, prolific):
    take_study(page := new_page(), prolific, link=link(prolific, "bare"), until="headphones")
    take_step(page, prolific.folder, headphones=2)
    expect(page.locator("h1")).to_have_text("This study needs headphones")
    expect(page.locator(".receipt code")).to_have_text("SENTAWAY")
    assert violations(page) == []
    page.get_by_role("button", name="I have them on now").click()
    expect(page.locator("h1")).to_have_text("Headphones")
    take_study(page, prolific)
    expect(page.locator(".receipt code")).to_have_text("C0DE")
    assert listener_of(page, prolific).included


def test_skipping_the_trials_is_neither_finishing_nor_being_screened_out(new_page, prolific):
    take_study(page := new_page(), prolific, link=link(prolific, "skipper"), until="test")
    page.get_by_text("Problem with the sound?").click()
    page.get_by_role("button", name="Report and skip").click()
    asked_to_return(page, "The study could not be completed")
    assert violations(page) == []


def test_a_screened_out_id_that_withdraws_cannot_start_again(new_page, prolific):
    take_study(page := new_page(), prolific, link=link(prolific, "young"), until="eligibility")
    take_step(page, prolific.folder, adult=2)
    expect(page.locator(".receipt code")).to_have_text("SENTAWAY")
    page.get_by_text("Withdraw from the study").click()
    page.get_by_role("button", name="Withdraw and erase my answers").click()
    asked_to_return(page, "You have withdrawn")
    (page := new_page()).goto(link(prolific, "young", "second"))
    asked_to_return(page, "You have already taken part")


def test_a_listener_who_returns_under_a_new_submission_is_approved_under_that_one(new_page, prolific):
    take_study(page := new_page(), prolific, link=link(prolific, "twice"), until="test")
    take_study(page, prolific, link=link(prolific, "twice", "second") + "。")
    listed = [
        prolific.dashboard.get("/payments.txt", advice=advice, ids="submission").text.split()
        for advice in ("approve", "unfinished")
    ]
    assert [[id for id in ids if id.startswith("twice")] for ids in listed] == [["twice-second"], []]


def test_declining_and_a_closed_study_ask_for_the_submission_back(new_page, prolific):
    (page := new_page()).goto(link(prolific, "late"))
    page.get_by_role("button", name="I do not agree").click()
    asked_to_return(page, "You have chosen not to take part")
    take_study(page, prolific, link=link(prolific, "slow"), until="instructions")
    assert shown_position(page)
    prolific.dashboard.do("/state", state="closed")
    try:
        for person in ("slow", "late"):
            page.goto(link(prolific, person))
            asked_to_return(page, "This study has closed")
    finally:
        prolific.dashboard.do("/state", state="open")
