import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from soundalike.analysis.error_rates import character_error_rate, error_rate, word_error_rate


@pytest.mark.parametrize(
    ("reference", "heard"),
    [
        ("The ferry, at last, came in.", "  the FERRY at last\ncame in "),
        ("I don't know", "I don’t know"),
        ("I don't know", "i dont know"),
        ("We cannot go", "we can't go"),
        ("Twenty-one grey boats", "21 gray boats"),
        ("It cost five dollars.", "it cost $5"),
        ("Mr. Hale is here", "mister hale is here"),
        ("the red door", "the (red) [door]"),
        ("the red door", "ｔｈｅ\u00a0red do\u200bor 🙂"),
        ("今天天气很好。", "今天 天氣 很好！"),
        ("我买了两本书，花了三十五元。", "我買了2本書,花了３５元"),
        ("二〇二四年增长了百分之五", "2024年增长了5%"),
        ("一共一千二百人", "一共1,200人"),
        ("我用iPhone打电话", "我用 iphone 打电话"),
        ("十年", "10年"),
        ("30年", "三十年"),
        ("九八年", "98年"),
        ("两千年前", "2000年前"),
        ("2024年", "2024 年"),
        ("请打幺幺零", "请打110"),
        ("房间是零零七", "房间是007"),
        ("一点五万", "1.5万"),
        ("他笑着说", "他笑著說"),
        ("你看它在干什么", "妳看牠在幹甚麼"),
        ("百二十円のりんご", "120円のリンゴ"),
        ("コーヒーを 飲む。", "ｺｰﾋｰを飲む"),
        ("วันนี้อากาศดี", "วันนี้ อากาศ ดี"),
    ],
)
def test_ways_of_writing_the_same_speech_are_not_errors(reference, heard):
    assert word_error_rate(reference, heard) == character_error_rate(reference, heard) == 0


@pytest.mark.parametrize(
    ("reference", "heard", "expected"),
    [
        ("the boat came in", "the goat came in", 1 / 4),
        ("the boat came in", "boat came in late", 2 / 4),
        ("the boat came in", "", 1),
        ("the boat came in", "???", 1),
        ("go home", "no no no no no", 5 / 2),
        ("It cost 5.20", "it cost 520", 1 / 3),
        ("今天天气很好", "今天天汽好", 2 / 6),
        ("今天天气很好", "no", 1),
        ("मेरा काम", "मेरा कम", 1 / 2),
        ("三十年", "40年", 1 / 3),
        ("ありがとう", "ありがとお", 1 / 5),
        ("国へ帰る", "国へ帰れ", 1 / 4),
        ("ตากลม", "ตากลน", 1 / 5),
        ("ພາສາລາວ", "ພາສາລານ", 1 / 7),
        ("학교에 간다", "학교에 갔다", 1 / 2),
    ],
)
def test_errors_are_counted_by_word_or_without_spaces_by_character(reference, heard, expected):
    assert error_rate(reference, heard) == pytest.approx(expected)


@pytest.mark.parametrize("language", ["ja", "th", "other"])
def test_whisper_is_scored_by_character_whatever_it_takes_the_language_for(language):
    assert word_error_rate("ตากลม", "ตากลน", language) == 1 / 5


def test_english_characters_include_spaces():
    assert character_error_rate("the boat", "the goat") == 1 / 8


def test_a_latin_word_in_chinese_is_one_word():
    assert word_error_rate("我用iPhone", "我用iPad") == 1 / 3


def test_other_languages_are_spared_the_english_rules():
    assert word_error_rate("um acht schön", "acht schon", "de") == 2 / 3


def test_a_reference_without_words_has_no_rate():
    assert math.isnan(error_rate("…", "anything"))


NUMBERS = "one oh point hundred and a half double minus dollars cents 1.5 $ % -"
NUMBER_WORDS = st.sampled_from(NUMBERS.split())


@given(
    st.text() | st.lists(NUMBER_WORDS).map(" ".join), st.sampled_from(["red door", "红色的门", "赤いドア"])
)
def test_whatever_is_typed_gets_a_rate(typed, reference):
    assert error_rate(reference, typed) >= 0
    assert error_rate(f"{reference} {typed}", f"{reference} {typed}") == 0


@pytest.mark.parametrize("reference", ["red door", "红色的门"])
def test_a_key_held_down_gets_a_rate(reference):
    assert error_rate(reference, "1" * 5000) >= 1
