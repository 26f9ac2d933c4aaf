"""Words in the listener's language: the study's own, and the stock wording that catalogues translate."""

from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, Self, TypeVar

from pydantic import AfterValidator, ConfigDict, PrivateAttr, RootModel, model_validator

from ...stimuli.errors import Key
from .catalogues import Translation, with_blanks_filled
from .languages import language_code
from .model import Model

Language = Annotated[str, AfterValidator(language_code)]
TEMPLATES = Path(__file__).parents[2] / "templates"
_ANY_LANGUAGE = "*"
_Value = TypeVar("_Value")


class Text(RootModel[dict[str, str]]):
    """Wording by language code, as in `Text(en="Hello", zh="你好")`. A plain string stands for every one."""

    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _by_code(cls, given: object) -> object:
        if isinstance(given, str | int | float):
            given = {_ANY_LANGUAGE: str(given)}
        if not isinstance(given, dict):
            raise ValueError("write one string, or one for each language, as in {en: Hello, zh: 你好}")
        words = {
            code if code == _ANY_LANGUAGE else language_code(str(code)): value
            for code, value in given.items()
            if value not in (None, "")
        }
        if not words:
            raise ValueError("the wording is empty")
        return dict(sorted(words.items()))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Text) and self.root == other.root

    def __hash__(self) -> int:
        return hash(frozenset(self.root.items()))

    def given(self, language: Language) -> str | None:
        """None if there is no wording in this language."""
        return self.root.get(language) or self.root.get(_ANY_LANGUAGE)

    def __getitem__(self, language: Language) -> str:
        return self.given(language) or self.root.get("en") or next(iter(self.root.values()))

    @property
    def languages(self) -> list[Language]:
        return ["en" if code == _ANY_LANGUAGE else code for code in self.root]

    def translated(self, translations: Mapping[Language, Translation]) -> "Text":
        """With the words of each of these languages written out, as far as there are any."""
        if _ANY_LANGUAGE not in self.root:
            return self
        return Text({code: self[code] for code in (*self.languages, *translations)})

    def naming(self, **parts: "Text") -> "Text":
        """This wording with each `{name}` replaced by that part, language by language."""
        languages = {code for text in (self, *parts.values()) for code in text.languages}
        filled = {
            code: with_blanks_filled(self[code], {name: part[code] for name, part in parts.items()})
            for code in languages
        }
        return Text(filled)


class StockText(Text):
    """Wording that comes with Soundalike, which is why a catalogue can translate it."""

    _english: str = PrivateAttr(default="")

    @classmethod
    def of(cls, english: str, words: Mapping[Language, str | None]) -> Self:
        text = cls.model_validate({"en": english, **words})
        text._english = english
        return text

    @property
    def english(self) -> str:
        """What catalogues know it by. A study's own may reword English too."""
        return self._english

    def given(self, language: Language) -> str | None:
        return self.root.get(language) or Translation(language).get(self.english)

    def translated(self, translations: Mapping[Language, Translation]) -> "StockText":
        words = {
            code: each.own_words.get(self.english) or self.given(code) for code, each in translations.items()
        }
        return self.of(self.english, words)


def stock(english: str) -> StockText:
    return StockText.of(english, {})


def parts_of(value: object, key: Key = ()) -> Iterator[tuple[Key, Model | Text]]:
    """Every model and every wording within some settings, with its key."""
    if isinstance(value, Text):
        yield key, value
    elif isinstance(value, Model):
        yield key, value
        for name, member in value:
            yield from parts_of(member, (*key, name))
    elif isinstance(value, tuple):
        for number, member in enumerate(value):
            yield from parts_of(member, (*key, number))


def with_each_text(value: _Value, change: Callable[[Text], Text]) -> _Value:
    """A copy of some settings, with every wording in them changed."""
    changed: Any = value
    if isinstance(value, Text):
        changed = change(value)
    elif isinstance(value, Model):
        changed = value.model_copy(update={name: with_each_text(part, change) for name, part in value})
    elif isinstance(value, tuple):
        changed = tuple(with_each_text(part, change) for part in value)
    return changed  # type: ignore[no-any-return]


def as_shipped(value: _Value) -> _Value:
    """Some settings with their stock wording in English alone, to compare them with a default."""
    return with_each_text(value, lambda text: stock(text.english) if isinstance(text, StockText) else text)


def translated(value: _Value, translations: Mapping[Language, Translation]) -> _Value:
    """Some settings with their wording written out, so that a snapshot holds the very words shown."""
    return with_each_text(value, lambda text: text.translated(translations))
