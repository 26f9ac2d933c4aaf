"""Which questions of a study's design versions are the same question."""

from collections.abc import Mapping, Sequence

from pydantic import BaseModel

from ..design import Design
from ..questions.base import Question
from ..wording import Language, Text

_NOT_ASKED = ("required", "accept")
"""Settings of a question that leave the meaning of an answer as it is."""


def shared_languages(earlier: Sequence[Language], later: Sequence[Language]) -> list[Language]:
    """Adding a translation rewords nothing. Stock wording always keeps its English."""
    return [language for language in earlier if language in later] or ["en"]


def _leaves(value: object, languages: Sequence[Language]) -> list[object]:
    if isinstance(value, Text):
        return [value[language] for language in languages]
    if isinstance(value, BaseModel):
        value = tuple(part for name, part in value if name not in _NOT_ASKED)
    if isinstance(value, tuple):
        return [leaf for part in value for leaf in _leaves(part, languages)]
    return [value]


def wordings(question: Question, languages: Sequence[Language]) -> list[str]:
    return [leaf for leaf in _leaves(question, languages) if isinstance(leaf, str)]


def asked_alike(earlier: Question, later: Question, languages: Sequence[Language]) -> bool:
    """With the same words and settings. The options of a choice may stand in another order."""
    old, new = _leaves(earlier, languages), _leaves(later, languages)
    if earlier.analysis == "categorical":
        return sorted(map(repr, old)) == sorted(map(repr, new))
    return old == new


def could_be_a_typo(earlier: Question, later: Question, language: Language, *, of_trials: bool) -> bool:
    """Whether every earlier answer has its counterpart among the later ones."""
    if _comparable(earlier, later, language, of_trials=of_trials):
        return True
    same_kind = (earlier.type, earlier.about) == (later.type, later.about)
    as_many = len(earlier.scale(language)) == len(later.scale(language))
    return same_kind and as_many and earlier.analysis == "categorical"


def _comparable(earlier: Question, later: Question, language: Language, *, of_trials: bool) -> bool:
    """A reworded label leaves ratings comparable. Another length, or a label moved, does not.

    Nor do other options in a trial, since they change what a guess would score.
    """
    if (earlier.type, earlier.about) != (later.type, later.about):
        return False
    old, new = earlier.scale(language), later.scale(language)
    if earlier.analysis != "ordinal":
        return not of_trials or set(old) == set(new)
    if len(old) != len(new):
        return False
    return not any(label != was and label in old for was, label in zip(old, new, strict=True))


class Catalogue:
    """Every question ever served, by its name in exports.

    A question that changed under the same name is exported as `name_v2` from version 2 on, so that answers to
    different questions are never pooled. From version `strict_from` on, other words make another question,
    since corrections have been carried back. Before it nobody was asked, and only another scale does.
    """

    def __init__(self, designs: Mapping[int, Design], strict_from: int | None = None) -> None:
        self.language: Language = next((design.settings.languages[0] for design in designs.values()), "en")
        self.of_trials: dict[str, Question] = {}
        self.of_listeners: dict[str, Question] = {}
        self.scales: dict[str, list[str]] = {}
        """The latest labels, or every option that was ever offered."""
        self._names: dict[tuple[int, str], str] = {}
        self._strict_from = strict_from
        self._languages = {version: design.settings.languages for version, design in designs.items()}
        self._last_asked: dict[str, int] = {}
        for version, design in sorted(designs.items()):
            for question in design.settings.trial_questions:
                self._add(version, question, self.of_trials)
            for question in design.settings.listener_questions:
                self._add(version, question, self.of_listeners)

    def _add(self, version: int, question: Question, known: dict[str, Question]) -> None:
        def is_same(name: str, other: Question) -> bool:
            if self._strict_from is None or version < self._strict_from:
                return _comparable(other, question, self.language, of_trials=known is self.of_trials)
            languages = shared_languages(self._languages[self._last_asked[name]], self._languages[version])
            return asked_alike(other, question, languages)

        same = (name for name, other in known.items() if other.name == question.name and is_same(name, other))
        if (name := next(same, None)) is None:
            name = question.name
            while name in self.scales:
                name += f"_v{version}"
        scale = question.scale(self.language)
        if question.analysis == "categorical":
            scale = list(dict.fromkeys([*scale, *self.scales.get(name, [])]))
        known[name], self.scales[name] = question, scale
        self._names[version, question.name], self._last_asked[name] = name, version

    def name(self, version: int, question: str) -> str:
        return self._names.get((version, question), question)
