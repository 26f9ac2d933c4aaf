"""Language codes (BCP 47): how each is written, named, and matched with what a browser asks for."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from babel import Locale, UnknownLocaleError
from babel.core import get_global

from ...stimuli.errors import InputError

SHIPPED = {"en": "English", "zh": "简体中文", "zh-Hant": "繁體中文", "es": "Español", "ja": "日本語"}
"""The languages that need no catalogue from the study, with their own names."""

_CODE = re.compile(
    r"(?P<language>[a-z]{2,3})(?:-(?P<script>[a-z]{4}))?(?:-(?P<region>[a-z]{2}|[0-9]{3}))?"
    r"(?:-(?P<variant>[a-z0-9]{5,8}|x-[a-z0-9]{1,8}))?"
)
_RIGHT_TO_LEFT = {
    "Adlm",
    "Arab",
    "Aran",
    "Hebr",
    "Mand",
    "Mend",
    "Nkoo",
    "Rohg",
    "Samr",
    "Syrc",
    "Thaa",
    "Yezi",
}


def _subtags(code: str) -> tuple[str, str, str, str]:
    """Language, script, region and variant. All but the first may be empty."""
    if not (found := _CODE.fullmatch(code.strip().lower().replace("_", "-"))):
        raise InputError(f"{code[:40]!r} is not a language code. Write one such as en, ar, pt-BR or zh-Hant.")
    language, script, region, variant = found.groups("")
    return language, script.title(), region.upper(), variant


def language_code(code: str) -> str:
    """In its usual spelling, so that `pt_br` is `pt-BR`. Raises InputError if it is no code."""
    return "-".join(filter(None, _subtags(code)))


def written_form(code: str) -> tuple[str, str]:
    """The language and its script, which a region may imply: `zh-TW` is `("zh", "Hant")`."""
    language, script, region, _ = _subtags(code)
    if not script:
        likely = get_global("likely_subtags")
        in_full = likely.get(f"{language}_{region}") or likely.get(language)
        script = _subtags(in_full)[1] if in_full else ""
    return language, script


@lru_cache
def shipped_for(code: str) -> str | None:
    """The shipped language that serves this one, as `es` serves `es-MX`."""
    if code in SHIPPED:
        return code
    return next((each for each in SHIPPED if written_form(each) == written_form(code)), None)


@lru_cache
def direction(code: str) -> str:
    return "rtl" if written_form(code)[1] in _RIGHT_TO_LEFT else "ltr"


def html_tag(code: str) -> str:
    """With the script of Chinese, by which a browser chooses the font."""
    return "zh-Hans" if code == "zh" else code


def _locale(code: str) -> Locale | None:
    language, script, region, _ = _subtags(code)
    try:
        return Locale.parse("_".join(filter(None, (language, script, region))))
    except (UnknownLocaleError, ValueError):
        return None


@lru_cache
def own_name(code: str) -> str:
    """What the language calls itself, for the button that changes to it."""
    locale = _locale(code)
    return SHIPPED.get(code) or (locale and locale.display_name) or code


@lru_cache
def name_in(code: str, language: str) -> str:
    """The name of the language `code` in `language`, or else in English."""
    base = _subtags(code)[0]
    names = (locale.languages.get(base) for locale in (_locale(language), Locale("en")) if locale)
    return next(filter(None, names), code)


def best_match(wishes: Iterable[str], offered: Sequence[str]) -> str:
    """For the first wish that any fits: that very code, or else its script, or else its language."""
    for wish in wishes:
        try:
            code = language_code(wish)
        except InputError:
            continue
        if code in offered:
            return code
        language, script = written_form(code)
        same_language = [each for each in offered if written_form(each)[0] == language]
        same_script = [each for each in same_language if written_form(each)[1] == script]
        if fitting := same_script or same_language:
            return fitting[0]
    return offered[0]
