import pandas as pd
import pytest
import soundfile

from soundalike.app.exchange.tables import read_table, write_table
from support.checkpoints import DEMO_AUDIO
from support.inline import command


def checked(folder, change, *options):
    """What `check` says of two of the demo's speakers, after `change` to their table."""
    table = read_table(DEMO_AUDIO.parent / "stimuli.csv")
    table = table[table["speaker"].isin(["s01", "s07"]) & table["system"].isin(["original", "alder"])]
    table = table.assign(file=[str(DEMO_AUDIO.parent / file) for file in table["file"]])
    write_table(change(table.set_index(["speaker", "system", "item"])).reset_index(), folder / "table.csv")
    command("init", folder / "study", "--stimuli", folder / "table.csv", *options)
    return command("check", folder / "study")


def test_a_sound_study_gets_none_of_these_notes(tmp_path):
    said = checked(tmp_path, lambda table: table)
    assert [words for words in ("same audio", "enrolment", "admits only") if words in said] == []


@pytest.mark.parametrize("copy", ["copy.wav", "copy.mp3"])
def test_a_clone_that_is_its_original_is_named_whatever_its_level_and_format(tmp_path, copy):
    def with_a_copy(table):
        samples, rate = soundfile.read(table.loc[("s01", "original", "ferry"), "file"])
        soundfile.write(tmp_path / copy, samples / 3, rate)
        table.loc[("s01", "alder", "ferry"), "file"] = copy
        return table

    assert "s01/alder/ferry = s01/original/ferry." in checked(tmp_path, with_a_copy)


def test_test_sentences_in_the_enrolment_are_named(tmp_path):
    def enrolled(table):
        reading = table.loc[[("s01", "original", "ferry")]].rename(index={"ferry": "reading"})
        table.loc[("s07", "alder", "ferry"), "enrolment_overlap"] = "true"
        return pd.concat([table, reading.assign(role="enrolment")])

    assert "Test sentences of s01 and s07 were in the enrolment" in checked(tmp_path, enrolled)


@pytest.mark.parametrize(("language", "is_noted"), [("en", True), ("zh", False)])
def test_chinese_texts_are_noted_where_only_english_speakers_are_admitted(tmp_path, language, is_noted):
    said = checked(tmp_path, lambda table: table.assign(text="今天天气很好"), "--language", language)
    assert ("admits only speakers of English" in said) == is_noted
