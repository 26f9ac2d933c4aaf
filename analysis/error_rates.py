"""Word and character error rates of a transcription, typed by a listener or made by a recogniser.

Both texts are normalised first, so that only what was heard counts, not how it was written.
"""

import math
import re
import unicodedata
from collections.abc import Callable
from functools import cache

import jiwer
from whisper_normalizer.basic import BasicTextNormalizer
from whisper_normalizer.english import EnglishTextNormalizer

from .questions.han_spelling import hiragana, simplified, spell_numbers

HAN = re.compile("[\u3005\u3007\u3400-\u9fff\U00020000-\U0003134f]")
KANA = re.compile("[\u3041-\u30fa\u30fc]")
THAI_LAO_TIBETAN_BURMESE_KHMER = re.compile("[\u0e00-\u109f\u1780-\u17ff]")
WITHOUT_SPACES = re.compile("|".join(s.pattern for s in (HAN, KANA, THAI_LAO_TIBETAN_BURMESE_KHMER)))
"""A character of a script that puts no spaces between words."""
OTHER_SCRIPT = re.compile(r"[^\W\x00-\u036f\u1e00-\u1eff]")
BARE_NEGATIVE = re.compile(r"\b(do|does|did|is|are|was|were|has|have|had|could|would|should|ca)nt\b")
ENDLESS_DIGITS = re.compile(r"\d{100}")  # Python refuses to read thousands of digits as one number.
# Whisper's rules know only the straight apostrophe, and would drop words that stand in brackets.
AS_TYPED = str.maketrans("’‘ʼ`()[]<>", "''''      ")


def word_error_rate(reference: str, heard: str, language: str | None = None) -> float:
    """Words substituted, dropped or added, per word of `reference`; NaN if it has none.

    Can exceed 1. In a script without spaces, such as Chinese, Japanese or Thai, each character is a word.
    `language` is a code such as "en" or "zh"; by default it follows the script of `reference`.
    """
    texts = normalise(reference, heard, language or language_of(reference))
    said, written = (WITHOUT_SPACES.sub(r" \g<0> ", text) for text in texts)
    return jiwer.wer(said, written) if said else math.nan


def character_error_rate(reference: str, heard: str, language: str | None = None) -> float:
    """As `word_error_rate`, by character. Spaces count only in a script that needs them."""
    said, written = normalise(reference, heard, language or language_of(reference))
    if WITHOUT_SPACES.search(said):
        said, written = said.replace(" ", ""), written.replace(" ", "")
    return jiwer.cer(said, written) if said else math.nan


def error_rate(reference: str, heard: str) -> float:
    """The customary rate: by character for a script without spaces, and by word otherwise.

    `reference` is what was said, and `heard` what was typed or recognised. 0 is no error.

    >>> error_rate("the boat came in", "the goat came in")
    0.25
    """
    by_character = WITHOUT_SPACES.search(unicodedata.normalize("NFKC", reference))
    return (character_error_rate if by_character else word_error_rate)(reference, heard)


def language_of(text: str) -> str | None:
    """Japanese for text with kana, Chinese for other Han text, English for Latin script, else unknown."""
    text = unicodedata.normalize("NFKC", text)
    if KANA.search(text):
        return "ja"
    if HAN.search(text):
        return "zh"
    return None if OTHER_SCRIPT.search(text) else "en"


def normalise(reference: str, heard: str, language: str | None) -> tuple[str, str]:
    """Both in lower case with no punctuation, and with one spelling where the language has several."""
    reference, heard = _as_typed(reference), _as_typed(heard)
    if language in ("zh", "yue"):
        reference, heard = spell_numbers(simplified(reference), simplified(heard))
    elif language == "ja":
        reference, heard = spell_numbers(hiragana(reference), hiragana(heard))
    return _words(reference, language), _words(heard, language)


def _as_typed(text: str) -> str:
    text = unicodedata.normalize("NFKC", text.replace("´", "'")).translate(AS_TYPED).lower()
    text = "".join(character for character in text if character.isprintable() or character.isspace())
    return ENDLESS_DIGITS.sub(r"\g<0> ", text)


def _words(text: str, language: str | None) -> str:
    if language == "en":
        text = _english()(BARE_NEGATIVE.sub(r"\1n't", text).replace("cannot", "can not"))
    else:
        text = BasicTextNormalizer(preserve_marks=True)(text)
    return " ".join(word for word in text.split() if any(map(str.isalnum, word)))


@cache
def _english() -> Callable[[str], str]:
    normaliser: Callable[[str], str] = EnglishTextNormalizer()
    return normaliser
