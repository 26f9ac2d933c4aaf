"""A pair study and MUSHRA in Safari's engine. `make test-webkit` runs it; pytest alone does not collect it.

The listener answers by what comes out of the sound card. So the export has the expected answers only if
each button played its own recording, and each answer was stored with that recording.
"""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import pytest
from platforms.webkit import until, webkit

from soundalike.app.study.folder import StudyFolder
from soundalike.stimuli.audio import wav_bytes
from support.ears import RATE, hear, write_recordings
from support.inline import command
from support.server import Server
from support.studies import NO_SCREENING, PAPER_BLOCK, write_settings

RATINGS = {"original": 5, "cedar": 4, "alder": 3, "birch": 2}
SCORES = {"original": 100, "cedar": 99, "alder": 97, "birch": 96, "mid_anchor": 94, "low_anchor": 93}
SECONDS = 2
END_KEY, LEFT_KEY = "\ue010", "\ue012"
STEP = "[data-position]:not([inert])"


@pytest.fixture
def browser():
    # Not in pytest's own folder, whose path may be too long for a socket.
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch, webkit(Path(scratch)) as browser:
        yield browser


def play(browser, player):
    """What was heard."""
    samples = browser.sound_of(lambda: browser.click(browser.find(".play", player)))
    until(lambda: browser.evaluate("'heard' in arguments[0].dataset", player), "the sound to count as heard")
    print(f"Heard {len(samples) / RATE:.2f} of {SECONDS} s")
    assert len(samples) > RATE * SECONDS / 2  # On a busy machine, WebKitGTK drops samples that come late.
    return hear(wav_bytes(samples, RATE))


def take_study(browser, parent, block, answer_trial):
    """The export's tables, and what `answer_trial` returned for each trial."""
    folder, table = StudyFolder(parent / "study"), write_recordings(parent, SECONDS)
    # Unlike the default template, this one keeps the high tones by which an anchor is heard.
    command("init", folder.root, "--stimuli", table, "--template", "mos", "--rehearsal")
    blocks = [{**block, "practice": 0}]
    write_settings(folder, screening=NO_SCREENING, blocks=blocks, audio={"sample_rate": RATE})
    given = []
    with Server(folder) as server:
        browser.open(server.url)
        browser.click(browser.find("[data-action=consent][value=yes]"))
        shown = browser.find(STEP)
        while (step := browser.evaluate("({...arguments[0].dataset})", shown)).get("page") != "ending":
            if step["step"] == "test":
                given.append(answer_trial(browser.find_all(".sound")))
            elif step["step"] == "volume":
                (player,) = browser.find_all(".sound")
                browser.click(browser.find(".play", player))
                browser.find(".sound[data-heard]")
            browser.click(browser.find("#stage [type=submit]"))
            shown = browser.find(f'{STEP}:not([data-position="{step["position"]}"]), [data-page=ending]')
        assert browser.errors() == []
        browser.evaluate("void setTimeout(() => noSuchFunction())")
        until(browser.errors, "an error that was made on purpose")
    command("export", folder.root, "--all", "--out", parent / "export")
    tables = {file.stem: pd.read_csv(file) for file in (parent / "export").glob("*.csv")}
    assert tables["listeners"][["underway", "steps_with_faults"]].to_numpy().tolist() == [[False, 0]]
    return tables, given


def test_pairs_are_heard_and_their_ratings_are_exported(browser, tmp_path):
    def rate(players):
        sounds = []
        for player in players:
            sounds.append(play(browser, player))
            browser.click(browser.find(f'label:has([value="{RATINGS[sounds[-1].system]}"])', player))
        (clone,) = (sound for sound in sounds if sound.system != "original")
        similarity = 1 + clone.speaker % 5
        browser.click(browser.find(f'label:has([name=similarity][value="{similarity}"])'))
        speaker, system, item = f"spk{clone.speaker}", clone.system, f"i{clone.item}"
        return {
            (speaker, system, item, "intelligibility", "original", RATINGS["original"]),
            (speaker, system, item, "intelligibility", "clone", RATINGS[system]),
            (speaker, system, item, "similarity", "", similarity),
        }

    tables, given = take_study(browser, tmp_path, {**PAPER_BLOCK, "per_listener": 4}, rate)
    exported = tables["trials"][["speaker", "system", "item", "question", "source", "rating"]].fillna("")
    assert len(given) == 4
    assert sorted(exported.itertuples(index=False, name=None)) == sorted(set().union(*given))


def test_mushra_is_heard_with_its_anchors_and_its_scores_are_exported(browser, tmp_path):
    def score(players):
        time.sleep(5)  # A listener reads the page. Meanwhile Web Audio opens the sound card.
        reference, *sounds = (play(browser, player) for player in players)
        assert reference.system == "original"
        assert sorted(sound.system for sound in sounds) == sorted(SCORES)
        for player, sound in zip(players[1:], sounds, strict=True):
            keys = END_KEY + LEFT_KEY * (100 - SCORES[sound.system])
            browser.press(browser.find("[type=range]", player), keys)
        until(lambda: not browser.find_all("[data-playback]"), "the last slider's sound to end")
        return {(f"spk{sound.speaker}", sound.system, SCORES[sound.system]) for sound in sounds}

    block = {"present": "mushra", "questions": ["mushra"], "per_listener": 2}
    tables, given = take_study(browser, tmp_path, block, score)
    exported = tables["trials"][["speaker", "system", "score"]]
    assert len(given) == 2
    assert sorted(exported.itertuples(index=False, name=None)) == sorted(
        row for page in given for row in page
    )
