"""Real Chromium, and a listener who takes any study in it. Import both fixtures into a conftest.py."""

import shutil
from random import Random
from typing import NamedTuple

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

from soundalike.app.store.store import Store
from soundalike.app.study.runs.steps import DIFFERENT_ANCHOR, SAME_ANCHOR
from soundalike.app.web.listener.visitors import simulation_headers
from soundalike.app.workspace.study import load_settings
from support.server import stored_step

PHONE = {"viewport": {"width": 360, "height": 740}, "is_mobile": True, "has_touch": True}
DESKTOP = {"viewport": {"width": 1280, "height": 800}}
LAB_HOST = "lab.test"
"""Loopback under another name, which Chromium treats as it does plain http on a lab network."""
_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-proxy-server",
    f"--host-resolver-rules=MAP {LAB_HOST} 127.0.0.1",
]
# Sound and the page's clock speed up together, so the timing rule sees an honest listener.
_HURRY = """(speed) => {
  const [play, now] = [HTMLMediaElement.prototype.play, performance.now.bind(performance)];
  performance.now = () => speed * now();
  HTMLMediaElement.prototype.play = function () {
    this.defaultPlaybackRate = this.playbackRate = speed;
    return play.call(this);
  };
  // At this speed a busy machine's decoder falls behind, which is no stall of the product's.
  addEventListener("waiting", (event) => event.target.playbackRate > 1 && event.stopPropagation(), true);
}"""
_NAMES_AND_OPTIONS = """(questions) => questions.map((question) => [
  question.querySelector("[name]").name, question.querySelectorAll("[type=radio]").length,
])"""
_SMALL_TARGETS = """() => [...document.querySelectorAll("button, a, summary, label, textarea, [type=text]")]
  .filter((target) => target.checkVisibility() && Math.min(target.offsetWidth, target.offsetHeight) < 44)
  .map((target) => target.outerHTML)"""
_PATIENCE_MS = 30_000
_WCAG_AND_GOOD_PRACTICE = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa", "best-practice"]


@pytest.fixture(scope="module")
def chromium():
    """One per module: while Playwright runs, its event loop bars a second one and `asyncio.run`."""
    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not program:
        pytest.skip("Chromium is not on PATH")
    expect.set_options(timeout=_PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=_FLAGS)


@pytest.fixture
def new_page(chromium):
    """Opens a page with cookies of its own. An uncaught script error or a blocked resource fails the test."""
    contexts, errors = [], []

    def open_page(*, speed=16, **options):
        context = chromium.new_context(**options)
        contexts.append(context)
        context.add_init_script(f"({_HURRY})({speed})")
        context.on("weberror", lambda thrown: errors.append(thrown.error.stack))
        context.on(
            "console", lambda line: "Content Security Policy" in line.text and errors.append(line.text)
        )
        return context.new_page()

    yield open_page
    for context in contexts:
        context.close()
    assert not errors


def violations(page):
    """What axe finds wrong with the page as it stands."""
    options = {"runOnly": _WCAG_AND_GOOD_PRACTICE, "resultTypes": ["violations"]}
    found = Axe().run(page, options=options).response["violations"]
    return [(rule["id"], node["html"]) for rule in found for node in rule["nodes"]]


def assert_usable(page):
    assert violations(page) == []
    assert page.evaluate(_SMALL_TARGETS) == []
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]


class Given(NamedTuple):
    position: int
    step: object
    """As the server planned it."""
    values: dict


def attempt_key(page):
    return page.evaluate("history.state?.attempt")


def shown_position(page):
    """Waits for a step, or for the end, which has no position."""
    shown = page.wait_for_selector("[data-position]:not([inert]), [data-page=ending]", state="attached")
    position = shown.get_attribute("data-position")
    return position and int(position)


def agree(page):
    page.locator("[data-action=consent][value=yes]").click()


def listen(page):
    """Plays each sound of the step that is not yet heard, to its end."""
    for sound in page.locator(".sound").all():
        if sound.get_attribute("data-heard") is None:
            sound.locator(".play").click()
            page.wait_for_function("sound => 'heard' in sound.dataset", arg=sound.element_handle())


def fill_in(page, folder, **values):
    """Listens and answers as a suitable, attentive listener would, except for the `values` given."""
    position = shown_position(page)
    step = stored_step(folder, attempt_key(page), position)
    screening = load_settings(folder).screening
    criteria = [*screening.eligibility, *filter(None, [screening.headphones])]
    accepted = {c.name: c.values.index(c.accept[0]) + 1 for c in criteria}
    random = Random(position)
    listen(page)
    given = {}
    for name, options in page.eval_on_selector_all(".question", _NAMES_AND_OPTIONS):
        if options:
            anchor = {SAME_ANCHOR: options, DIFFERENT_ANCHOR: 1}.get(step.stimulus)
            right = step.expected or accepted.get(name) or anchor or random.randint(1, options)
            given[name] = str(values.get(name, right))
            page.locator(f'[name="{name}"][value="{given[name]}"]').click()
        else:
            given[name] = values.get(name, f"what I heard at step {position}")
            page.locator(f'[name="{name}"]').fill(given[name])
    return Given(position, step, given)


def go_on(page):
    page.locator("#stage [type=submit]").click()


def wait_until_saved(page):
    page.wait_for_function("""() => !Object.values(localStorage).join().includes('"submitted":true')""")


def take_step(page, folder, **values):
    given = fill_in(page, folder, **values)
    go_on(page)
    return given


def take_study(page, server, *, link=None, until=None):
    """Goes on to the end, or to the first step of the kind `until`. Returns what was given at each step.

    A page that is already in the study goes on from where it is. Otherwise it opens `link` and consents.
    """
    with Store(server.folder) as store:  # Sounds play faster here than the server's clock would allow.
        page.context.set_extra_http_headers(simulation_headers(store))
    if link or not page.locator("#stage [data-page]").count():
        page.goto(link or server.url)
        page.wait_for_selector("#stage [data-page]")
    if page.locator("[data-page=consent]").count():
        agree(page)
    given = []
    while shown_position(page) is not None and not page.locator(f"[data-step={until}]").count():
        given.append(take_step(page, server.folder))
    return given
