import pytest
from pydantic import ValidationError

from soundalike.app.study.languages import best_match, direction, language_code, own_name, shipped_for
from soundalike.app.study.screening import spoken_language
from soundalike.app.study.settings import Settings
from soundalike.app.study.sides import speaks_of_sides
from soundalike.app.study.wording import Text
from soundalike.stimuli.errors import InputError


@pytest.mark.parametrize(
    ("wishes", "offered", "chosen"),
    [
        ("zh-TW zh en", "en zh zh-Hant", "zh-Hant"),
        ("zh-HK", "zh zh-Hant", "zh-Hant"),
        ("zh-CN", "zh-Hant zh", "zh"),
        ("zh-Hans-HK", "zh-TW zh", "zh"),
        ("zh-hk", "zh-TW zh-HK", "zh-HK"),
        ("zh-TW en", "en zh", "zh"),
        ("fr es-419 en", "en es", "es"),
        ("* ../x q=1 fr", "ja en", "ja"),
    ],
)
def test_a_browser_gets_the_nearest_language_on_offer(wishes, offered, chosen):
    assert best_match(wishes.split(), offered.split()) == chosen


@pytest.mark.parametrize(
    ("typed", "code", "shipped", "way"),
    [
        ("ES_mx", "es-MX", "es", "ltr"),
        ("zh-tw", "zh-TW", "zh-Hant", "ltr"),
        ("ja-latn", "ja-Latn", None, "ltr"),
        ("he", "he", None, "rtl"),
        ("ur", "ur", None, "rtl"),
        ("pa", "pa", None, "ltr"),
        ("pa-PK", "pa-PK", None, "rtl"),
        ("qaa-Arab", "qaa-Arab", None, "rtl"),
        ("qaa-x-ours", "qaa-x-ours", None, "ltr"),
    ],
)
def test_a_code_gives_its_catalogue_and_direction(typed, code, shipped, way):
    assert (language_code(typed), shipped_for(code), direction(code)) == (code, shipped, way)
    assert own_name(code)
    assert spoken_language([code])[code]


@pytest.mark.parametrize("typed", ["", "Japanese", "../ar", "ar/x", "ar\n.po", "日本"])
def test_what_is_no_code_is_refused(typed):
    with pytest.raises(InputError, match="not a language code"):
        language_code(typed)
    with pytest.raises(ValidationError, match="not a language code"):
        Text({typed: "words"})


def test_the_language_to_be_spoken_is_named_in_each_language():
    assert spoken_language(["de", "ja"]).model_dump() == {"de": "Deutsch", "en": "German", "ja": "ドイツ語"}
    assert spoken_language(["en", "zh"])["zh"] == "英语"
    assert spoken_language(["zh-TW"])["zh-TW"] == "華語"


def test_only_stock_wording_is_translated_for_the_experimenter():
    given = {"title": "Voices", "screening": {"language": {"en": "Spanish"}}}
    settings = Settings(languages=["en", "ja"], blocks=[{"questions": ["similarity"]}], **given)
    assert settings.title.model_dump() == {"en": "Voices", "ja": "Voices"}
    assert settings.trial_questions[0].labels[0].model_dump()["ja"] == "まったく似ていない"
    assert settings.screening.language.given("ja") is None  # The catalogue's “Spanish” is an accent.


@pytest.mark.parametrize(
    ("prompt", "is_sided"),
    [
        ("AとBはどのくらい似ていますか。", False),
        ("二つ目の音声のほうが自然ですか。", True),
        ("¿Cuánto se parecen A y B?", False),
        ("¿Es más natural la segunda voz?", True),
        ("錄音 A 與錄音 B 有多像？", False),
        ("後者比較自然嗎？", True),
    ],
)
def test_a_question_about_one_side_is_recognised_in_the_shipped_languages(prompt, is_sided):
    assert speaks_of_sides(prompt, ["1", "2", "3"]) == is_sided
