"""The MUSHRA page: its fades, its sliders and its keys."""

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from soundalike.stimuli.audio import wav_bytes
from support.attempts import steps_of
from support.browser import DESKTOP, go_on, take_study
from support.inline import command
from support.server import Server
from support.studies import NO_SCREENING, tone_study

RATE = 48000
# The real graph, rendered offline so that a busy machine cannot disturb it. It pauses for each switch.
RENDER_SWITCHES = """async ([rate, switches]) => {
  const context = new OfflineAudioContext(1, 2 * rate, rate);
  const proceed = context.resume.bind(context);
  context.resume = async () => {};
  window.AudioContext = function () { return context; };
  const { Deck } = await import("./static/listener/switching.js");
  const deck = new Deck(["probe/0", "probe/1"], () => {});
  for (const [time, slot] of switches) context.suspend(time).then(() => deck.switchTo(slot)).then(proceed);
  return [...(await context.startRendering()).getChannelData(0)];
}"""


@pytest.fixture(scope="module")
def mushra_server(tmp_path_factory):
    block = {"present": "mushra", "questions": ["mushra"], "low_pass_anchors": [], "practice": 0}
    folder = tone_study(tmp_path_factory.mktemp("mushra"), screening=NO_SCREENING, blocks=[block])
    with Server(folder) as running:
        yield running


def test_a_switch_fades_out_then_in_keeps_its_place_and_cuts_no_sound(new_page, mushra_server):
    """Each probe's level tells the place in it. The short one is positive, and the long one negative."""
    short, long = (0.2 + 0.5 * np.arange(round(RATE * seconds)) / RATE for seconds in (0.6, 1.2))
    page = new_page()
    page.goto(mushra_server.url)
    for slot, probe in enumerate((short, -long)):
        page.route(
            f"**/probe/{slot}",
            lambda route, _, probe=probe: route.fulfill(
                body=wav_bytes(probe, RATE), content_type="audio/wav"
            ),
        )
    heard = np.array(page.evaluate(RENDER_SWITCHES, [RATE, [[0.1, 0], [0.4, 1]]]))

    start, switch, fade = np.flatnonzero(heard)[0] - 1, np.flatnonzero(heard < 0)[0] - 1, RATE // 200
    gain = np.abs(heard[start : start + len(long)]) / long
    at, rise = switch - start, 0.5 - 0.5 * np.cos(np.pi * np.arange(fade) / fade)
    np.testing.assert_allclose(gain[at - fade : at], 1 - rise, atol=0.02)
    np.testing.assert_allclose(gain[at : at + fade], rise, atol=0.02)
    np.testing.assert_allclose(gain[fade : at - fade], 1, atol=0.001)
    np.testing.assert_allclose(gain[at + fade : -2], 1, atol=0.001)


def test_the_keyboard_scores_a_page_and_an_untouched_slider_is_unanswered(new_page, mushra_server, tmp_path):
    page = new_page(**DESKTOP)
    take_study(page, mushra_server, until="test")
    sliders = page.get_by_role("slider")

    def press(*keys):
        for key in keys:
            page.keyboard.press(key)
        expect(page.locator("[data-playback]")).to_have_count(0)

    press("r")
    press("a")
    press("End", "ArrowLeft")
    press("b")
    press("c")
    press("Enter")
    expect(page.get_by_text("Please answer this question.")).to_have_count(2)
    page.reload()
    expect(page.locator(".score")).to_have_text(["99", "–", "–"])
    sliders.nth(1).click()  # On the very value that it holds unseen.
    press("c", "Home")
    go_on(page)
    expect(page.locator("h1")).to_have_text("Trial 2 of 2")

    go_on(page)
    expect(page.get_by_text("Please listen to this one for a little longer.")).to_have_count(4)
    step = steps_of(page, mushra_server)[2]
    assert step.faults is None
    assert step.listened_ms >= 4 * 300
    command("export", mushra_server.folder.root, "--out", tmp_path)
    scores = pd.read_csv(tmp_path / "other_trials.csv").set_index("side")["score"]
    assert scores.to_dict() == {"A": 99, "B": 50, "C": 0}
