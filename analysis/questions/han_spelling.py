"""One spelling for Chinese or Japanese text that can be written in several ways, for error rates."""

import re
import warnings
from collections.abc import Callable
from functools import cache

# Forms of Taiwan and Hong Kong that OpenCC keeps, because each is also a simplified character of its own.
VARIANTS = str.maketrans("著妳牠甚麽藉乾瞭痺睪簷暱衞敍", "着你它什么借干了痹睾檐昵卫叙")
SAME_NUMERAL = str.maketrans("两〇幺", "二零一")
KATAKANA_TO_HIRAGANA = {code: code - 0x60 for code in range(ord("ァ"), ord("ヶ") + 1)}
DIGIT_NAMES = str.maketrans("0123456789", "零一二三四五六七八九")
THOUSANDS_COMMA = re.compile(r"(?<=\d),(?=\d{3}(?!\d))")
NUMERALS = re.compile("[零一二三四五六七八九十百千万亿]+")
WHOLE_NUMBER = re.compile(r"(?<![-0-9./])[0-9]+(?![0-9%/]|\.[0-9])")
"""Not negative, and no decimal, fraction or percentage: each of those has one reading."""
LONGEST_NUMBER = 16
"""Digits. A longer run is read one digit at a time."""


def simplified(text: str) -> str:
    return _simplifier()(text).translate(VARIANTS)


def hiragana(text: str) -> str:
    return text.translate(KATAKANA_TO_HIRAGANA)


def spell_numbers(reference: str, heard: str) -> tuple[str, str]:
    """Both texts with their digits as numerals.

    Digits do not show how they were spoken: 10年 is 十年, but 98年 may be 九八年. So they take the reading
    that either text spells out, and the usual one only if neither does.
    """
    import cn2an

    reference, heard = (THOUSANDS_COMMA.sub("", text).translate(SAME_NUMERAL) for text in (reference, heard))
    both = f"{reference}\n{heard}"
    spelt_out = set(NUMERALS.findall(both))
    years = set(re.findall(r"(?<!\d)(\d{4}) ?年", both))

    def reading(number: re.Match[str]) -> str:
        readings = _readings(number[0], is_year=number[0] in years)
        return next((one for one in readings if one in spelt_out), readings[0])

    def spell(text: str) -> str:
        # A decimal too long to be a number stays as typed, with a warning that is of no use here.
        with warnings.catch_warnings(action="ignore"):
            return str(cn2an.transform(WHOLE_NUMBER.sub(reading, text), "an2cn"))

    return spell(reference), spell(heard)


def _readings(digits: str, *, is_year: bool) -> list[str]:
    """The ways to say a whole number, the usual one first."""
    import cn2an

    one_by_one = digits.translate(DIGIT_NAMES)
    if digits.startswith("0") or len(digits) > LONGEST_NUMBER:
        return [one_by_one]
    amount = str(cn2an.an2cn(digits))
    japanese = re.sub("一(?=[十百千])|零", "", amount)
    return [one_by_one, amount, japanese] if is_year else [amount, one_by_one, japanese]


@cache
def _simplifier() -> Callable[[str], str]:
    from opencc import OpenCC

    convert: Callable[[str], str] = OpenCC("t2s").convert
    return convert
