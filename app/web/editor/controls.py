"""The settings as a tree of form controls. It follows the settings' own models, so nothing is listed here."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from ....stimuli.errors import Key
from ...exchange.formats.yaml_writing import as_read, inline
from ...study.presentations import PRESENTATIONS
from ...study.questions import TYPES
from ...study.questions.base import Question
from ...study.settings import Block, Settings
from ...study.wording import Text
from .labels import ADVANCED, FIXED, NOT_SET, choice_label, describe

Kind = Literal["line", "number", "lines", "choice", "ticks", "wording", "wordings", "group", "list", "yaml"]


@dataclass
class Control:
    key: Key
    kind: Kind
    label: str
    help: str = ""
    shown: dict[str, str] = field(default_factory=dict)
    """The text of each of its inputs, by the input's name. Wording has one for each language."""
    options: dict[str, str] = field(default_factory=dict)
    """Of a choice, or the types that a list can add: each value with its label."""
    children: list["Control"] = field(default_factory=list)
    optional: bool = False
    """Whether it may have no value."""
    advanced: bool = False
    member: Any = None
    """The model of a group, or of a list's items."""
    present: bool = True
    """False for an optional group that the study does without."""

    @property
    def name(self) -> str:
        return ".".join(map(str, self.key))

    @property
    def noun(self) -> str:
        """What a list holds: "a block", "an option"."""
        word = "question" if issubclass(self.member, Question) else self.member.__name__.lower()
        return f"an {word}" if word[0] in "aeiou" else f"a {word}"

    def walk(self) -> Iterator["Control"]:
        yield self
        for child in self.children:
            yield from child.walk()


def controls_of(settings: Settings) -> Control:
    return _group(Control((), "group", "", member=Settings), settings, settings.languages)


def bare(annotation: Any) -> tuple[Any, bool]:
    """The type without its validators and without `| None`, and whether it had that."""
    if get_origin(annotation) is Annotated:
        return bare(get_args(annotation)[0])
    if get_origin(annotation) in (Union, UnionType) and NoneType in get_args(annotation):
        others = [each for each in get_args(annotation) if each is not NoneType]
        return bare(others[0])[0] if len(others) == 1 else annotation, True
    return annotation, False


def is_model(annotation: Any) -> bool:
    return isinstance(annotation, type) and issubclass(annotation, BaseModel) and annotation is not Text


def _group(control: Control, value: BaseModel, languages: Sequence[str]) -> Control:
    for name, info in type(value).model_fields.items():
        if _applies(value, name, control.key):
            control.children.append(_control((*control.key, name), info, getattr(value, name), languages))
    return control


def _applies(model: BaseModel, name: str, key: Key) -> bool:
    """A setting that does not apply is still shown once it has a value, so that it can be taken back."""
    if name in FIXED:
        return False
    if getattr(model, name) != type(model).model_fields[name].default:
        return True
    if isinstance(model, Block):
        readers = [each for each in PRESENTATIONS.values() if name in each.settings]
        return not readers or model.presentation in readers
    if isinstance(model, Question) and name in ("about", "follows_side"):
        return key[0] == "blocks" and not model.needs_audio
    return True


def _control(key: Key, info: FieldInfo, value: Any, languages: Sequence[str]) -> Control:
    annotation, optional = bare(info.annotation)
    label, help = describe(key, info)
    control = Control(key, "yaml", label, help, optional=optional, advanced=key[-1] in ADVANCED)
    item = bare(get_args(annotation)[0])[0] if get_origin(annotation) is tuple else None
    if annotation is Text:
        control.kind = "wording"
        control.shown = {f"{control.name}:{code}": _words(value, code) for code in languages}
    elif item is Text:
        control.kind = "wordings"
        control.shown = {
            f"{control.name}:{code}": "\n".join(_words(each, code) for each in value) for code in languages
        }
    elif is_model(annotation):
        control.kind, control.member, control.present = "group", annotation, value is not None
        if value is not None:
            _group(control, value, languages)
    elif is_model(item):
        control.kind, control.member = "list", item
        control.children = [_item((*key, place), each, languages) for place, each in enumerate(value)]
        if item is Question:
            in_a_block = key[0] == "blocks"
            types = sorted(name for name, kind in TYPES.items() if in_a_block or not kind.needs_audio)
            control.options = {name: choice_label("type", name) for name in types}
    elif item is not None:
        control.options = _options(key, item, info)
        control.kind = "ticks" if control.options else "lines"
        control.shown = {control.name: "\n".join(map(_plain, value or ()))}
    elif options := _options(key, annotation, info):
        control.kind, control.options = "choice", ({"": NOT_SET} if optional else {}) | options
        control.shown = {control.name: _plain(value)}
    elif annotation in (int, float, str):
        control.kind = "line" if annotation is str else "number"
        control.shown = {control.name: _plain(value)}
    else:
        control.shown = {control.name: inline(value) if value else ""}
    return control


def _item(key: Key, value: BaseModel, languages: Sequence[str]) -> Control:
    names = (getattr(value, name, None) for name in ("name", "value", "title"))
    name = next(filter(None, names), "")
    label = name[languages[0]] if isinstance(name, Text) else str(name)
    return _group(Control(key, "group", label, member=type(value)), value, languages)


def _options(key: Key, annotation: Any, info: FieldInfo) -> dict[str, str]:
    values: Sequence[object] = ()
    if annotation is bool:
        values = (True, False)
    elif get_origin(annotation) is Literal:
        values = get_args(annotation)
    elif isinstance(info.json_schema_extra, dict) and isinstance(info.json_schema_extra.get("enum"), list):
        values = info.json_schema_extra["enum"]  # type: ignore[assignment]
    return {_plain(value): choice_label(str(key[-1]), _plain(value)) for value in values}


def _plain(value: object) -> str:
    return str(as_read(value) or "")


def _words(text: Text | None, language: str) -> str:
    """Empty where the wording lacks this language, so that the gap can be seen."""
    return "" if text is None else str(text.model_dump().get(language) or "").strip()
