"""The one reader of YAML: safe, bounded, and checked against a model with every problem told by line."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, TypeVar, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails
from ruamel.yaml import YAML, events
from ruamel.yaml.error import MarkedYAMLError, YAMLError

from ....stimuli.errors import InputError
from .files import decode, read_bytes, unescaped
from .spelling import suggestion

Model = TypeVar("Model", bound=BaseModel)

MAX_MEGABYTES = 1
MAX_DEPTH = 20
MAX_EXPANDED_CHARACTERS = 2_000_000

_NULLS = ("", "~", "null", "Null", "NULL")
_ODD_SPACES = re.compile(r"(?:^|(?<=[:-]))[ \xa0\u3000]+", re.MULTILINE)
"""Indents and gaps as they come from a web page or a Chinese keyboard."""
_TAGS = {None, *(f"tag:yaml.org,2002:{kind}" for kind in ("str", "int", "float", "bool", "seq", "map"))}
_WORDING = {
    "model_type": "should hold keys and values (key: value), indented below it",
    "dict_type": "should hold keys and values (key: value), indented below it",
    "list_type": "should be a list, such as [a, b]",
    "tuple_type": "should be a list, such as [a, b]",
    "string_type": "should be text; put it in quotes if it holds a colon or brackets",
    "int_parsing": "should be a whole number",
    "float_parsing": "should be a number, with a decimal point and no unit",
    "bool_parsing": "should be true or false",
}


def read_yaml(path: Path, model: type[Model], *, extra: Literal["ignore"] | None = None) -> Model:
    """With `extra="ignore"`, unknown keys are passed over."""
    text = decode(read_bytes(path, megabytes=MAX_MEGABYTES), path)
    return parse_yaml(text, model, name=str(path), extra=extra)


def parse_yaml(text: str, model: type[Model], *, name: str, extra: Literal["ignore"] | None = None) -> Model:
    """Scalars reach the model as typed, so that `007`, `1.10` and `no` stay text where text is wanted."""
    document = _Document(name)
    root = document.read(text)
    try:
        result = model.model_validate(root.value, extra=extra)
    except ValidationError as error:
        for details in error.errors():
            document.problems += _describe(details, root, model, name)
    if document.problems:
        raise InputError(*dict.fromkeys(document.problems))
    return result


@dataclass
class _Node:
    value: Any
    line: int
    size: int = 1
    """Characters once aliases are expanded."""
    children: dict[str | int, tuple[int, "_Node"]] = field(default_factory=dict)
    """The line and the node of each key or list position."""


class _Document:
    """Builds plain values from the parser's events, so that no tag ever constructs an object."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.problems: list[str] = []
        self.anchors: dict[str, _Node] = {}

    def read(self, text: str) -> _Node:
        stream = YAML(typ="safe", pure=True).parse(_ODD_SPACES.sub(lambda found: " " * len(found[0]), text))
        try:
            roots = [
                self.node(next(stream), stream, 0)
                for event in stream
                if isinstance(event, events.DocumentStartEvent)
            ]
        except MarkedYAMLError as error:
            mark = error.context_mark if "scanning" in (error.context or "") else None
            raise self.refusal(
                (mark or error.problem_mark).line + 1,
                f"not valid YAML ({error.problem}). Indent with spaces, put a space after each key's colon, "
                "and put quotes around text that holds a colon.",
            ) from None
        except (YAMLError, ValueError, OverflowError, AssertionError) as error:
            raise InputError(f"{self.name} is not valid YAML: {' '.join(str(error).split())}") from None
        roots = [root for root in roots if root.value is not None]
        if len(roots) > 1:
            raise self.refusal(roots[1].line, "a second document starts here. Remove the --- above it.")
        return roots[0] if roots else _Node({}, 1)

    def node(self, event: Any, stream: Iterator[Any], depth: int) -> _Node:
        line = event.start_mark.line + 1
        if isinstance(event, events.AliasEvent):
            if event.anchor not in self.anchors:
                raise self.refusal(line, f"*{event.anchor} refers to nothing above. If it is text, quote it.")
            return self.anchors[event.anchor]
        if event.tag not in _TAGS:
            raise self.refusal(line, f"the tag {event.tag} is not allowed. If it is text, quote it.")
        if depth > MAX_DEPTH:
            raise self.refusal(line, f"nested more deeply than the limit of {MAX_DEPTH} levels.")
        if isinstance(event, events.ScalarEvent):
            empty = not event.style and not event.tag and event.value in _NULLS
            node = _Node(None if empty else unescaped(event.value), line, len(event.value) + 1)
        else:
            node = self.collection(event, stream, depth + 1)
        if event.anchor:
            self.anchors[event.anchor] = node
        return node

    def collection(self, start: Any, stream: Iterator[Any], depth: int) -> _Node:
        node = _Node(None, start.start_mark.line + 1)
        keyed = isinstance(start, events.MappingStartEvent)
        while not isinstance(event := next(stream), events.CollectionEndEvent):
            line = event.start_mark.line + 1
            child = self.node(event, stream, depth)
            if start.flow_style and not keyed and _may_be_several(event):
                raise self.refusal(
                    line,
                    f"{child.value[:80]} has a Chinese comma. Separate a list's items with the ASCII comma "
                    "(,), or put quotes around one that holds a comma.",
                )
            key = child.value if keyed else len(node.children)
            if not isinstance(key, str | int):
                raise self.refusal(line, "a key must be text. Put quotes around it.")
            if keyed:
                child = self.node(next(stream), stream, depth)
            if key in node.children:
                first = node.children[key][0]
                self.problems.append(f"{self.name}, line {line}, {key}: already on line {first}. Keep one.")
            node.children[key] = line, child
            node.size += child.size
            if node.size > MAX_EXPANDED_CHARACTERS:
                raise self.refusal(line, f"expands past the limit of {MAX_EXPANDED_CHARACTERS:,} characters.")
        values = {key: child.value for key, (_, child) in node.children.items()}
        node.value = values if keyed else list(values.values())
        return node

    def refusal(self, line: int, problem: str) -> InputError:
        return InputError(f"{self.name}, line {line}: {problem}")


def _may_be_several(event: Any) -> bool:
    return isinstance(event, events.ScalarEvent) and not event.style and bool({"，", "、"} & set(event.value))


def _describe(error: ErrorDetails, root: _Node, model: type[BaseModel], name: str) -> list[str]:
    """Sentences for one of pydantic's errors, whose location also holds steps that are not in the file."""
    node, line, keys = root, 0, ""
    for step in error["loc"]:
        if step in node.children:
            line, node = node.children[step]
            keys += f"[{step + 1}]" if isinstance(step, int) else f".{step}"
    where = f"{name}, line {line}, {keys.lstrip('.')}" if line else name
    last = str(error["loc"][-1]) if error["loc"] else ""
    if error["type"] == "missing":
        return [f"{where}: the key {last} is missing. Add it."]
    if error["type"] == "extra_forbidden":
        known = [key for key in _keys_at(model, error["loc"][:-1]) if key != last]
        return [f"{where}: unknown key.{suggestion(last, known) or ' Use one of ' + ', '.join(known) + '.'}"]
    if error["type"] == "value_error":
        return [f"{where}: {problem}" for problem in str(error["ctx"]["error"]).splitlines()]
    wanted = _WORDING.get(error["type"], error["msg"].removeprefix("Input "))
    if node.value is None:
        return [f"{where}: has no value. Give one, or remove the key."]
    given = f", not {node.value[:80]!r}" if isinstance(node.value, str) else ""
    return [f"{where}: {wanted}{given}."]


def _keys_at(model: type[BaseModel], location: tuple[int | str, ...]) -> list[str]:
    fields = _fields_in(model)
    for step in location:
        if isinstance(step, str) and step in fields:
            fields = _fields_in(fields[step])
    return list(fields)


def _fields_in(annotation: Any) -> dict[str, Any]:
    """The fields of the models in a type, through lists, dictionaries and unions.

    Subclasses count too, since a validator may choose one.
    """
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        own = {info.alias or name: info.annotation for name, info in annotation.model_fields.items()}
        parts = annotation.__subclasses__()
    else:
        own, parts = {}, list(get_args(annotation))
    return {**own, **{name: inner for part in parts for name, inner in _fields_in(part).items()}}
