"""A right-to-left study whose own catalogue holds hostile text."""

from playwright.sync_api import expect

from support.attempts import listener_of
from support.browser import DESKTOP, take_study
from support.catalogues import translate
from support.server import Server
from support.studies import tone_study

HOSTILE = """שלום "'></template></script><img src=x onerror="pwned=1"> % %s %(x)s { {a.b} {{ 7*7 }} """


def test_a_right_to_left_catalogue_is_shown_as_text_and_mirrors_the_scales(tmp_path, new_page):
    once = {"per_listener": 1, "practice": 0}
    judgement = {"type": "real_fake", "confidence": True}
    folder = tone_study(
        tmp_path,
        languages=["en", "he"],
        screening={"headphone_tests": []},
        blocks=[
            {**once, "questions": ["similarity"], "attention_checks": 1},
            {**once, "present": "recordings", "questions": [judgement]},
        ],
    )
    translate(folder, "he", lambda english: HOSTILE + english)
    with Server(folder) as server:
        page = new_page(**DESKTOP, locale="he-IL")
        take_study(page, server, until="test")
        expect(page.locator("html")).to_have_attribute("dir", "rtl")
        assert page.title() == f"{HOSTILE}Listening study"
        expect(page.locator("#stage h1")).to_contain_text(f"{HOSTILE}Trial ")
        options = page.locator(".option")
        expect(options.first).to_have_text(f"{HOSTILE}Not at all similar")
        lefts = [option.bounding_box()["x"] for option in options.all()]
        assert lefts == sorted(set(lefts), reverse=True)
        assert page.locator("img").count() == 0

        page.locator("body").dispatch_event("keydown", {"key": "ש", "code": "KeyA"})
        page.wait_for_selector(".sound[data-heard]")

        take_study(page, server)
        expect(page.locator("#stage h1")).to_have_text(f"{HOSTILE}You have finished")
        assert page.locator("img").count() == 0
        assert listener_of(page, server).language == "he"
