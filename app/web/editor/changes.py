"""From a submitted settings form to the changes that it makes in study.yaml."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import count, zip_longest
from typing import Any, get_args, get_origin

from pydantic import BaseModel

from ....stimuli.errors import InputError, Key, Problem
from ...exchange.formats.yaml_editing import REMOVE, edited
from ...exchange.formats.yaml_tree import read_tree
from ...study.questions import TYPES
from ...study.questions.base import Question
from ...study.screening import STOCK_CRITERIA
from ...study.settings import Block
from ...study.wording import Text, as_shipped
from ...workspace.settings_file import SettingsFile
from .controls import Control, bare, controls_of, is_model

Typed = Mapping[str, str]
"""By the name of an input. Ticks are lines of one text."""


def differences(file: SettingsFile, typed: Typed) -> dict[str, str]:
    """The inputs that no longer hold what the form showed of this file."""
    shown = {name: text for each in controls_of(file.settings).walk() for name, text in each.shown.items()}
    return {name: typed[name] for name, text in shown.items() if typed.get(name, text) != text}


def text_after(file: SettingsFile, typed: Typed, action: str = "") -> str:
    """study.yaml with what was typed, and then with what the pressed button adds, removes or moves."""
    draft, changed = _Draft(file), differences(file, typed)
    controls = list(controls_of(file.settings).walk())
    for control in controls:
        if changed.keys() & control.shown.keys():
            texts = [changed.get(name, text) for name, text in control.shown.items()]
            draft.set(control.key, draft.value_of(control, texts))
    for control in controls:
        if action == f"add:{control.name}" and control.kind == "list":
            items = draft.spelt_out(control.key)
            new = draft.new_item(control.member, typed.get(f"new:{control.name}", ""))
            draft.set((*control.key, len(items)), new)
        elif action == f"add:{control.name}" and control.optional:
            draft.set(control.key, REMOVE)  # Its default comes back.
        elif action == f"remove:{control.name}" and control.kind == "group":
            draft.set(control.key, None if control.optional else REMOVE)
        elif action == f"up:{control.name}" and control.key and isinstance(place := control.key[-1], int):
            items = list(draft.spelt_out(control.key[:-1]))
            items.insert(max(place - 1, 0), items.pop(place))
            draft.set(control.key[:-1], items)
    return draft.text


def changed_list(file: SettingsFile, action: str) -> str:
    """The name of the control around the pressed button, to which the page should return."""
    for control in controls_of(file.settings).walk():
        buttons = [f"{verb}:{child.name}" for child in control.children for verb in ("remove", "up")]
        if action in (f"add:{control.name}", *buttons):
            return control.name
    return ""


class _Draft:
    """The file's text, changed one key at a time."""

    def __init__(self, file: SettingsFile) -> None:
        self.text, self.name, self.settings = file.text, file.name, file.settings
        self.languages: Sequence[str] = self.settings.languages

    def set(self, key: Key, value: object) -> None:
        self.spelt_out(key[:-1])
        self.text = edited(self.text, {key: value}, self.name)

    def spelt_out(self, key: Key) -> Any:
        """What the file has at `key`, after writing out what it left to a default or gave by name alone."""
        written, value = read_tree(self.text, self.name)[0].value, self.settings
        for depth, step in enumerate(key, start=1):
            written = written[step] if isinstance(step, int) else written.get(step)
            value = value[step] if isinstance(step, int) else getattr(value, step)  # type: ignore[index]
            if not isinstance(written, list if isinstance(value, tuple) else dict):
                written = self._fields(value) if isinstance(value, BaseModel) else self._written(value)
                self.text = edited(self.text, {key[:depth]: written}, self.name)
        return written

    def _written(self, value: Any) -> Any:
        """As a person would write it."""
        if isinstance(value, Text):
            texts = [value.given(language) for language in self.languages]
            return self._wording(texts) if all(texts) else value.model_dump()
        if isinstance(value, Question) and as_shipped(value) in STOCK_CRITERIA.values():
            return value.name
        if isinstance(value, BaseModel):
            return self._fields(value)
        return [self._written(each) for each in value] if isinstance(value, tuple) else value

    def _fields(self, model: BaseModel) -> dict[str, Any]:
        defaults = {name: info.default for name, info in type(model).model_fields.items()}
        if isinstance(model, Question):
            defaults |= {"type": None, "name": model.type}
        return {name: self._written(value) for name, value in model if as_shipped(value) != defaults[name]}

    def _wording(self, texts: Sequence[str | None]) -> object:
        if len(texts) == 1:
            return texts[0]
        return {language: text for language, text in zip(self.languages, texts, strict=True) if text}

    def value_of(self, control: Control, texts: list[str]) -> object:
        """What to write for a control whose inputs hold these texts."""
        lines = [[line.strip() for line in text.splitlines() if line.strip()] for text in texts]
        if control.kind == "ticks" or (control.kind == "lines" and (lines[0] or not control.optional)):
            return lines[0]
        if not any(texts):
            return None if control.optional else REMOVE
        if control.kind == "wording":
            before = self.spelt_out(control.key[:-1]).get(control.key[-1])
            if isinstance(before, dict):  # It may hold languages that the study does not offer just now.
                others = {code: text for code, text in before.items() if code not in self.languages}
                return {**others, **{c: t for c, t in zip(self.languages, texts, strict=True) if t}}
            return self._wording(texts)
        if control.kind == "wordings":
            return [self._wording(row) for row in zip_longest(*lines)]
        if control.kind == "yaml":
            try:
                return read_tree(f"value: {texts[0]}", self.name)[0].value["value"]
            except InputError as error:
                raise InputError(Problem(error.problems[0].message, key=control.key)) from None
        return texts[0]

    def new_item(self, model: type[BaseModel], question_type: str) -> dict[str, object]:
        """With stand-in words for whatever has no default, so that the file stays valid."""
        item: dict[str, object] = {}
        stem = model.__name__.lower()
        if model is Question:
            if question_type not in TYPES:
                raise InputError("Choose the type of question to add.")
            model, item, stem = TYPES[question_type], {"type": question_type}, question_type
        for name, info in model.model_fields.items():
            if name == "name":
                item[name] = next(each for each in _numbered(stem) if each not in self._names())
            elif info.is_required():
                item[name] = self._stand_in(name, bare(info.annotation)[0], model)
        return item

    def _stand_in(self, name: str, annotation: Any, model: type[BaseModel]) -> object:
        if get_origin(annotation) is not tuple:
            words = (each.replace("_", " ") for each in _numbered(f"New {name}"))
            return next(each for each in words if each not in self.text)
        item = bare(get_args(annotation)[0])[0]
        if is_model(item):
            return [self.new_item(item, "naturalness" if model is Block else "comment")]
        return ["Lowest", "Highest"]

    def _names(self) -> "frozenset[str]":
        settings = self.settings
        named = (*settings.blocks, *settings.listener_questions, *settings.trial_questions)
        return frozenset(each.name for each in named)  # type: ignore[attr-defined]


def _numbered(stem: str) -> Iterator[str]:
    yield stem
    yield from (f"{stem}_{number}" for number in count(2))
