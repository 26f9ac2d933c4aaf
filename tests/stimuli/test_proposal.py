from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from soundalike.stimuli.folders import label
from soundalike.stimuli.proposal import propose_patterns

SPEAKERS = {"anna": "north", "bo": "north", "chen": "south", "dara": "south"}


@pytest.mark.parametrize(
    ("real", "clones"),
    [
        ("orig/{speaker}/{item}.wav", "exp1a/{system}/{speaker}/{item}.wav"),
        ("{speaker}/original/{item}.flac", "{speaker}/{system}/{item}.wav"),
        ("{set}/{speaker}/GT/{item}.wav", "{set}/{speaker}/{system}/{item}.wav"),
        ("{speaker}_original_{item}.ogg", "{speaker}_{system}_{item}.ogg"),
        ("demo/natural/{speaker}_{item}.wav", "demo/{system}/{speaker}_{item}.wav"),
        ("prompt/{speaker}.wav", "{system}/{speaker}.wav"),
    ],
)
def test_common_layouts_give_back_their_speakers_and_systems(real, clones):
    truth = {}
    for speaker, system, item in product(SPEAKERS, ("original", "alder", "birch"), ("one", "two_b")):
        layout = real if system == "original" else clones
        truth[layout.format(speaker=speaker, system=system, item=item, set=SPEAKERS[speaker])] = (
            speaker,
            system,
        )
    table = label(list(truth), propose_patterns(list(truth))).table.set_index("file")
    assert {file: (row.speaker, row.system) for file, row in table.iterrows()} == truth
    assert not table.duplicated(["speaker", "system", "item"]).any()
    assert ("speaker_set" in table) == ("{set}" in real)


def test_a_prompt_is_not_taken_to_say_the_words_of_its_clones():
    files = [f"{folder}/{speaker}.wav" for folder in ("prompt", "gt", "vits") for speaker in SPEAKERS]
    rows = label(files, propose_patterns(files)).table.set_index("file")
    assert rows.at["prompt/bo.wav", "role"] == "enrolment"
    assert rows.at["gt/bo.wav", "item"] == rows.at["vits/bo.wav", "item"] != rows.at["prompt/bo.wav", "item"]


def test_one_name_in_two_experiments_is_two_systems():
    files = [f"{group}/{system}/p{n}/x.wav" for group in "ab" for system in ("base", "tts") for n in (1, 2)]
    assert set(label(files, propose_patterns(files)).table["system"]) == {
        "a_base",
        "a_tts",
        "b_base",
        "b_tts",
    }


NAMES = st.sampled_from(
    ["orig", "prompt", "p1", "p2", "a_b", "a__b", "_", "vits", "x.y", "{x}", "a;b=c", "*"]
)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(st.lists(NAMES, min_size=1, max_size=4).map("/".join), min_size=1, unique=True))
def test_every_file_of_any_folder_gets_a_label(stems):
    files = [f"{stem}.wav" for stem in stems]
    assert label(files, propose_patterns(files)).others == []
