from dataclasses import replace

import pytest

from soundalike.stimuli.cloning.enrolment import Enrolment
from soundalike.stimuli.cloning.pack import Pack
from soundalike.stimuli.cloning.prompts import Prompt

PROMPTS = [Prompt("s1", "one", "第一句"), Prompt("s1", "two", "Second.")]
ENROLMENTS = {"s1": Enrolment(b"audio", (), False)}


@pytest.fixture
def pack(tmp_path):
    pack = Pack("anyvoice", tmp_path / "pack")
    pack.write(PROMPTS, ENROLMENTS, "v2")
    return pack


def collect(pack, *names, prompts=PROMPTS, enrolments=ENROLMENTS):
    for name in names:
        (pack.folder / "s1" / "downloads" / name).touch()
    pack.write(prompts, enrolments, "")
    found, problems = pack.collect(prompts, enrolments)
    return {prompt.item: file.name for prompt, file in found.items()}, " ".join(problems)


def test_a_pack_holds_the_enrolment_and_the_prompts_and_remembers_its_model(pack):
    assert collect(pack) == ({}, "")
    assert (pack.folder / "s1/enrolment.wav").read_bytes() == b"audio"
    assert (pack.folder / "s1/prompts/one.txt").read_text("utf-8") == "第一句"
    assert pack.model == "v2"


def test_downloads_are_found_as_people_save_them(pack):
    found = collect(pack, "ONE.MP3", "two.wav.wav", ".DS_Store", "Thumbs.db")
    assert found == ({"one": "ONE.MP3", "two": "two.wav.wav"}, "")


def test_a_download_that_could_be_mislabelled_is_reported(pack):
    found, problems = collect(pack, "one.mp3", "one.wav", "two (1).mp3")
    assert found == {}
    assert "one.wav are for the same prompt" in problems
    assert "two (1).mp3 is not named after" in problems


def test_a_download_is_not_given_a_text_or_an_enrolment_that_it_was_not_made_from(pack):
    reworded = [replace(prompt, text="New.") for prompt in PROMPTS]
    found, problems = collect(pack, "one.mp3", prompts=reworded)
    assert (found, "text that has changed" in problems) == ({}, True)
    assert (pack.folder / "s1/prompts/two.txt").read_text() == "New."
    found, problems = collect(pack, enrolments={"s1": Enrolment(b"other", (), False)})
    assert (found, "no longer the study's segment" in problems) == ({}, True)


def test_names_cannot_lead_out_of_the_pack(tmp_path):
    prompts = [Prompt("../a", "../../b", "One."), Prompt("../a", "..\\..\\b", "Two.")]
    Pack("x", tmp_path / "in" / "pack").write(prompts, {"../a": ENROLMENTS["s1"]}, "")
    assert len(list(tmp_path.rglob("*.txt"))) == len(list(tmp_path.glob("in/pack/*/prompts/*.txt"))) + 1 == 3


def test_a_download_is_found_under_the_name_that_a_mac_gives_it(pack):
    found = collect(pack, "cafe\u0301.wav", prompts=[Prompt("s1", "caf\u00e9", "Un café.")])
    assert found == ({"caf\u00e9": "cafe\u0301.wav"}, "")
