"""Catalogues: gettext .po files that put the stock wording, which is English, into other languages."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from babel.messages import Catalog, Message
from babel.messages.pofile import PoFileError, PoFileParser

from ...stimuli.errors import InputError, Problem
from ...stimuli.listing import a_few
from .languages import shipped_for

LOCALE = Path(__file__).parents[2] / "templates" / "locale"
Words = Mapping[str, str]
"""Translations, by their English."""

_QUOTED_CHARACTERS = 50
_BLANK = re.compile(r"\{(\w+)\}")
_LINE = re.compile(r'(#.*|((msgid|msgid_plural|msgctxt|msgstr(\[[0-9]\])?) +)?".*(?<!\\)(\\\\)*")?')


class _Entries(Catalog):
    """Keeps every entry, where Babel would merge those with the same English. The header is of no use."""

    def __init__(self) -> None:
        super().__init__()
        self.entries: list[Message] = []

    def __setitem__(self, id: object, message: Message) -> None:
        if message.id and not message.pluralizable:
            self.entries.append(message)


def parse_catalogue(text: str, name: str) -> list[Message]:
    lines, found = text.split("\n"), _Entries()
    # Babel drops the first and last character of a translation, whether or not they are quotation marks.
    for number, line in enumerate(lines, start=1):
        if not _LINE.fullmatch(line.strip()):
            remedy = 'Write a translation as msgstr "…", on one line and between straight quotation marks.'
            raise InputError(Problem(f"this is not a line of a .po file. {remedy}", name, line=number))
    try:
        PoFileParser(found, ignore_obsolete=True, abort_invalid=True).parse(lines)
    except PoFileError as error:
        message = "the entry here is damaged. Each is a msgid line and then a msgstr line."
        raise InputError(Problem(message, name, line=error.lineno + 1)) from error
    return found.entries


def is_translated(entry: Message) -> bool:
    """Editors of .po files mark a translation as fuzzy while it still needs work."""
    return bool(str(entry.string).strip()) and not entry.fuzzy


def words_of(entries: list[Message]) -> dict[str, str]:
    return {str(entry.id): str(entry.string) for entry in entries if is_translated(entry)}


@cache
def shipped_entries(name: str) -> list[Message]:
    path = LOCALE / f"{name}.po"
    return parse_catalogue(path.read_text("utf-8"), str(path))


@cache
def stock_wording() -> dict[str, list[str]]:
    """All the English, each with its notes for translators. Every shipped catalogue lists the whole of it."""
    return {str(entry.id): entry.auto_comments for entry in shipped_entries("zh")}


@cache
def _shipped_words(language: str) -> Words:
    return words_of(shipped_entries(language))


def quoted(wordings: Sequence[str]) -> str:
    """The beginnings of the first few, for a message."""
    cut = [
        words if len(words) <= _QUOTED_CHARACTERS else f"{words[:_QUOTED_CHARACTERS]}…" for words in wordings
    ]
    return a_few([f"“{words}”" for words in cut], most=6)


def blanks_in(words: str) -> set[str]:
    return set(_BLANK.findall(words))


def with_blanks_filled(words: str, values: Mapping[str, str]) -> str:
    """Each `{name}` that has a value is replaced. No other character means anything."""
    return _BLANK.sub(lambda blank: values.get(blank[1], blank[0]), words)


@dataclass(frozen=True)
class Translation:
    """The stock wording in one language: a study's own words, and under them the shipped ones."""

    language: str
    own: frozenset[tuple[str, str]] = frozenset()
    """Each English with its translation."""

    @classmethod
    def of(cls, language: str, own: Words) -> "Translation":
        return cls(language, frozenset(own.items()))

    @cached_property
    def own_words(self) -> Words:
        return dict(self.own)

    def get(self, english: str) -> str | None:
        """None if it has not been translated."""
        if english in self.own_words:
            return self.own_words[english]
        if (shipped := shipped_for(self.language)) is None:
            return None
        return english if shipped == "en" else _shipped_words(shipped).get(english)


def translations_of(languages: tuple[str, ...], catalogues: Mapping[str, Words]) -> dict[str, Translation]:
    return {code: Translation.of(code, catalogues.get(code, {})) for code in languages}
