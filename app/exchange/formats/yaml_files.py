"""The one reader of YAML: safe, bounded, and checked against a model with every problem told by line."""

from pathlib import Path
from typing import Any, Literal, TypeVar, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from ....stimuli.errors import InputError, Key, Problem
from .files import decode, read_bytes
from .spelling import suggestion
from .yaml_tree import Node, read_tree

Model = TypeVar("Model", bound=BaseModel)

MAX_MEGABYTES = 1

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


def read_yaml(path: Path, model: type[Model]) -> Model:
    return parse_yaml(read_yaml_text(path), model, name=str(path))


def read_yaml_text(path: Path) -> str:
    return decode(read_bytes(path, megabytes=MAX_MEGABYTES), path)


def parse_yaml(text: str, model: type[Model], *, name: str, extra: Literal["ignore"] | None = None) -> Model:
    """Scalars reach the model as typed, so that `007`, `1.10` and `no` stay text where text is wanted.

    With `extra="ignore"`, unknown keys are passed over.
    """
    root, problems = read_tree(text, name)
    try:
        result = model.model_validate(root.value, extra=extra)
    except ValidationError as error:
        errors = error.errors()
        holding_errors = {each["loc"][:length] for each in errors for length in range(len(each["loc"]))}
        for details in errors:
            # Pydantic leaves a faulty item out, and then finds its list too short.
            if not (details["type"] == "too_short" and details["loc"] in holding_errors):
                problems += _problems(details, root, model, name)
    if problems:
        raise InputError(*dict.fromkeys(problems))
    return result


def _problems(error: ErrorDetails, root: Node, model: type[BaseModel], name: str) -> list[Problem]:
    """Pydantic's location also holds steps that are not in the file, such as a question's type."""
    node = root
    key: Key = ()
    for step in error["loc"]:
        if step in node.entries:
            node, key = node.entries[step].node, (*key, step)
    if error["type"] == "missing":
        key = (*key, error["loc"][-1])
    return [Problem(message, name, key, root.line_of(key)) for message in _messages(error, node, model)]


def _messages(error: ErrorDetails, node: Node, model: type[BaseModel]) -> list[str]:
    last = str(error["loc"][-1]) if error["loc"] else ""
    if error["type"] == "missing":
        return [f"the key {last} is missing. Add it."]
    if error["type"] == "extra_forbidden":
        known = [key for key in _keys_at(model, error["loc"][:-1]) if key != last]
        return [f"unknown key.{suggestion(last, known) or ' Use one of ' + ', '.join(known) + '.'}"]
    if error["type"] == "value_error":
        return str(error["ctx"]["error"]).splitlines()
    if node.value is None:
        return ["has no value. Give one, or remove the key."]
    wanted = _WORDING.get(error["type"], error["msg"].removeprefix("Input "))
    given = f", not {node.value[:80]!r}" if isinstance(node.value, str) else ""
    return [f"{wanted}{given}."]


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
