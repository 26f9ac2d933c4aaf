"""Words in the listener's language: the study's own, and the stock wording of the gettext catalogue."""

import io
from functools import cache
from gettext import GNUTranslations, NullTranslations
from pathlib import Path
from typing import Literal, Self, get_args

from babel.messages import Catalog
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po
from pydantic import model_validator

from .model import Model

Language = Literal["en", "zh"]
LANGUAGES: tuple[Language, ...] = get_args(Language)
TEMPLATES = Path(__file__).parents[2] / "templates"


def read_catalogue(language: Language) -> Catalog:
    """A language's stock wording, from all its files, such as `zh.po` and `zh_tests.po`."""
    catalogue = Catalog(charset="utf-8", fuzzy=False)
    for path in sorted((TEMPLATES / "locale").glob(f"{language}*.po")):
        with path.open("rb") as file:
            for message in read_po(file):
                if message.id:
                    catalogue[message.id] = message
    return catalogue


@cache
def translations(language: Language) -> NullTranslations:
    if language == "en":
        return NullTranslations()
    compiled = io.BytesIO()
    write_mo(compiled, read_catalogue(language))
    compiled.seek(0)
    return GNUTranslations(compiled)


class Text(Model):
    """One wording per language. A plain string stands for every language."""

    en: str | None = None
    zh: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _same_in_every_language(cls, value: object) -> object:
        return dict.fromkeys(cls.model_fields, str(value)) if isinstance(value, str | int | float) else value

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if not (self.en or self.zh):
            raise ValueError("the wording is empty")
        return self

    def __getitem__(self, language: Language) -> str:
        return str(getattr(self, language) or self.en or self.zh)

    def naming(self, **parts: "Text") -> "Text":
        """This wording with each `{name}` replaced by that part, language by language."""

        def fill(language: Language) -> str:
            words = self[language]
            for name, part in parts.items():
                words = words.replace(f"{{{name}}}", part[language])
            return words

        return Text(en=fill("en"), zh=fill("zh"))


def stock(english: str) -> Text:
    """Default wording in every language, so that a design's snapshot holds the very words shown."""
    return Text(en=english, zh=translations("zh").gettext(english))
