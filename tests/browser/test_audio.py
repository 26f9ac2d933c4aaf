"""Playback: what a tap does, what it unlocks, what is loaded, and what is recorded."""

import re

from playwright.sync_api import expect

from support.attempts import answers_of, listener_of, steps_of
from support.browser import (
    attempt_key,
    fill_in,
    go_on,
    listen,
    shown_position,
    take_step,
    take_study,
    wait_until_saved,
)
from support.server import Server

SLOW_NEXT_PLAY = """(audio) => {
  audio.addEventListener("play", () => (audio.playbackRate = 0.0625), { once: true });
}"""
RESUME = """(audio) => {
  audio.onpause = () => audio.ended || console.log("paused again");
  audio.play().catch(() => {});
  audio.playbackRate = 0.0625;
}"""
# It passes for a play at the usual speed, since `support.browser` ignores the stalls of a faster one.
STALL_ONCE = """(audio) => audio.ontimeupdate = () => {
  if (!audio.currentTime || !document.querySelector("[data-playback=playing]")) return;
  audio.ontimeupdate = null;
  Object.defineProperty(audio, "playbackRate", { value: 1, configurable: true });
  audio.dispatchEvent(new Event("waiting"));
  delete audio.playbackRate;
}"""
SHORTEN_NEXT_TIMER = """() => {
  const usual = setTimeout;
  window.setTimeout = (action) => (window.setTimeout = usual)(action, 200);
}"""


def play_slowly(page, name):
    """Leaves the recording part of the way through."""
    page.eval_on_selector("audio", SLOW_NEXT_PLAY)
    page.get_by_role("button", name=name).click()
    page.wait_for_function("() => document.querySelector('audio').currentTime > 0")


def saved_trial(page, server):
    take_step(page, server.folder)
    wait_until_saved(page)
    return steps_of(page, server)[2]


def test_b_follows_a_and_each_rating_unlocks_once_its_recordings_are_heard(page, server):
    def unlocked():
        return page.eval_on_selector_all(".question", "all => all.map((question) => !question.disabled)")

    page.get_by_role("button", name="Play recording B").click(force=True)
    go_on(page)
    expect(page.get_by_text("Please play this to the end first.")).to_be_visible()
    play_slowly(page, "Play recording A")
    assert unlocked() == [False, False, False]
    page.eval_on_selector("audio", "audio => (audio.playbackRate = 16)")
    page.wait_for_selector("[data-heard]")
    assert unlocked() == [True, False, False]
    listen(page)
    assert unlocked() == [True, True, True]

    go_on(page)
    expect(page.get_by_text("Please answer this question.")).to_have_count(3)
    expect(page.get_by_role("radio").first).to_be_focused()
    step = saved_trial(page, server)
    assert (step.plays, step.faults) == ("[1, 1]", None)


def test_one_media_element_plays_one_clip_at_a_time_from_its_start_inside_the_tap(page, server):
    page.evaluate("""() => {
      window.starts = [];
      window.AudioContext = undefined;
      const play = HTMLMediaElement.prototype.play;
      HTMLMediaElement.prototype.play = function () {
        starts.push([this === document.querySelector("audio"), this.currentTime, window.event?.type]);
        return play.call(this);
      };
    }""")
    listen(page)
    play_slowly(page, "Play recording A")
    play_slowly(page, "Play recording B")
    page.locator("audio").dispatch_event("waiting")
    expect(page.locator("[data-playback]")).to_have_accessible_name("Play recording B")
    play_slowly(page, "Play recording A")
    assert page.evaluate("starts") == [[True, 0, "click"]] * 5

    # A headset's button pauses the sound, then tries to resume it.
    page.eval_on_selector("audio", "audio => audio.pause()")
    expect(page.locator("[data-playback]")).to_have_count(0)
    with page.expect_console_message(lambda line: line.text == "paused again"):
        page.eval_on_selector("audio", RESUME)
    step = saved_trial(page, server)
    assert (step.plays, step.faults) == ("[3, 2]", "stall")


def test_a_blocked_play_offers_a_retry_and_is_recorded(page, server):
    page.eval_on_selector(
        "audio",
        """audio => audio.play = () => {
          delete audio.play;
          return Promise.reject(new DOMException("", "NotAllowedError"));
        }""",
    )
    page.get_by_role("button", name="Play recording A").click()
    expect(page.get_by_text("Press the button to try again.")).to_be_visible()
    step = saved_trial(page, server)
    assert (step.plays, step.faults, step.skipped) == ("[1, 1]", "blocked", False)


def test_the_play_button_waits_for_no_download_and_a_stall_is_recorded(page, server):
    page.route("**/audio/**", lambda route: None)
    page.reload()
    page.evaluate(SHORTEN_NEXT_TIMER)
    with page.expect_request(lambda request: request.resource_type == "media"):
        page.get_by_role("button", name="Play recording A").click()
    expect(page.get_by_text("Press the button to try again.")).to_be_visible()
    page.unroute_all(behavior="ignoreErrors")
    assert saved_trial(page, server).faults == "stall"


def test_a_listener_can_report_a_sound_that_will_not_play_and_go_on(page, server):
    page.route("**/audio/*/2/*", lambda route: route.fulfill(body="not a sound", content_type="audio/wav"))
    page.reload()
    page.get_by_role("button", name="Play recording A").click()
    expect(page.get_by_text("The sound did not play.")).to_be_visible()
    page.get_by_text("Problem with the sound?").click()
    page.get_by_role("button", name="Report and skip").click()
    page.get_by_text("Problem with the sound?").click()
    page.get_by_label("Report that the sound was faulty").check()
    take_study(page, server)
    trials = steps_of(page, server)[2:]
    assert [(t.faults, t.skipped) for t in trials] == [
        ("error;reported", True),
        ("reported", False),
        (None, False),
    ]
    assert {position for position, *_ in answers_of(page, server)} == {3, 4}


def test_a_limit_on_plays_holds_across_a_reload_but_a_cut_off_play_is_made_good_once(new_page, once_server):
    page = new_page()
    take_study(page, once_server, until="test")
    button = page.get_by_role("button", name="Play the recording")
    play_slowly(page, "Play the recording")
    button.click()
    expect(page.locator("[data-playback=playing]")).to_be_visible()
    page.reload()
    fill_in(page, once_server.folder)
    page.reload()
    expect(button).to_be_disabled()
    button.click(force=True)
    go_on(page)

    for _ in range(2):
        play_slowly(page, "Play the recording")
        page.reload()
    expect(button).to_be_disabled()
    page.get_by_role("button", name="Report and skip").click()
    expect(page.locator("h1")).to_have_text("You have finished")
    first, second = steps_of(page, once_server)[2:]
    assert (first.plays, first.skipped, second.plays, second.skipped) == ("[2]", False, "[2]", True)
    assert min(first.listened_ms, first.elapsed_ms) >= 300
    assert "timing" not in listener_of(page, once_server).reasons


def test_audio_is_served_in_ranges(page, server):
    url = f"{server.url}audio/{attempt_key(page)}/2/0"
    whole = page.request.get(url).body()
    for asked, part in {"0-1": whole[:2], "44-": whole[44:], "-4": whole[-4:], "99999-": b""}.items():
        reply = page.request.get(url, headers={"range": f"bytes={asked}"})
        assert (reply.status, reply.body()) == (206 if part else 416, part)
    other = page.request.get(url.removesuffix("0") + "1").body()
    assert len(other) == len(whole)


def test_of_two_thousand_stimuli_only_this_trial_and_the_next_load(new_page, short_study):
    design = {"speakers": 1, "systems": [f"system{n}" for n in range(64)]}
    block = {"present": "system_pairs", "questions": ["preference"], "per_listener": 2000, "practice": 0}
    with Server(short_study(design=design, blocks=[block])) as server:
        page, loaded = new_page(), []
        page.on("request", lambda request: loaded.extend(re.findall(r"/audio/[^/]+/(\d+/\d)$", request.url)))
        take_study(page, server, until="test")
        expect(page.locator("h1")).to_have_text("Trial 1 of 2000")
        page.wait_for_timeout(300)
        assert {*loaded} == {"0/0", "2/0", "2/1", "3/0", "3/1"}


def test_typing_after_the_one_play_lands_in_the_box(new_page, once_server):
    page = new_page()
    take_study(page, once_server, until="test")
    listen(page)
    page.keyboard.type("a bad pun")
    expect(page.get_by_role("textbox")).to_have_value("a bad pun")


def test_a_sound_that_hangs_in_memory_is_next_played_from_the_server(page):
    page.wait_for_load_state("networkidle")
    page.eval_on_selector("audio", "audio => audio.play = () => new Promise(() => delete audio.play)")
    page.evaluate(SHORTEN_NEXT_TIMER)
    page.get_by_role("button", name="Play recording A").click()
    expect(page.get_by_text("Press the button to try again.")).to_be_visible()
    expect(page.locator("audio")).to_have_attribute("src", re.compile("^blob:"))
    page.get_by_role("button", name="Play recording A").click()
    page.wait_for_selector("[data-heard]")
    expect(page.locator("audio")).to_have_attribute("src", re.compile("^audio/"))


def test_a_headphone_question_plays_once_and_again_only_after_a_fault(new_page, varied_server):
    page = new_page()
    take_study(page, varied_server, until="headphone_test")
    button = page.get_by_role("button", name="Play the three sounds")
    listen(page)
    expect(button).to_be_disabled()
    take_step(page, varied_server.folder)

    shown_position(page)
    page.eval_on_selector("audio", STALL_ONCE)
    button.click()
    expect(page.get_by_text("Heard. You can play it again.")).to_be_visible()
    button.click()
    expect(page.get_by_text("Heard. It cannot be played again.")).to_be_visible()
