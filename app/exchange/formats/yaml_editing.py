"""Changing values in YAML text, and leaving every other character, comments included, as it was."""

from collections.abc import Mapping
from enum import Enum
from typing import Any, NamedTuple

from ....stimuli.errors import InputError, Key, Problem
from .yaml_tree import Node, read_tree
from .yaml_writing import as_read, entry_text, fits_a_line, inline


class Removal(Enum):
    REMOVE = "remove"


REMOVE = Removal.REMOVE
"""As the value of a change, this takes the key out."""


def edited(text: str, changes: Mapping[Key, object], name: str) -> str:
    """The text with a new value at each key, in turn. The position after a list's last item adds one."""
    root, _ = read_tree(text, name)
    wanted = root.value
    for key, value in changes.items():
        try:
            wanted = _changed(wanted, key, value)
        except LookupError:
            raise InputError(Problem("there is no such place for a value.", name, key)) from None
    if wanted == root.value:
        return text
    if root.indented and wanted:
        spans = _spans(text, root)
        result = text[: spans[0].start] + _entries(text, root, wanted) + text[spans[-1].end :]
    else:
        result = _written_anew(text, root, wanted)
    if not _reads_as(result, wanted):
        message = "this change cannot be made without touching others, as with & and *. Edit the text itself."
        raise InputError(Problem(message, name))
    return result


def overlaid(text: str, top: str, name: str) -> str:
    """The text with the keys of `top`, and their comments, in place of its own. Dictionaries are merged."""

    def merged(lower: Node, upper: Node) -> str:
        spans = dict(zip(lower.entries, _spans(text, lower), strict=True))
        parts = {key: span.gap + text[span.start : span.end] for key, span in spans.items()}
        for (key, entry), span in zip(upper.entries.items(), _spans(top, upper), strict=True):
            if key not in spans:
                parts[key] = (span.gap or f"\n{span.margin}") + top[span.start : span.end]
            elif _is_dictionary(below := lower.entries[key].node) and _is_dictionary(entry.node):
                opening = text[spans[key].start : _spans(text, below)[0].start]
                parts[key] = spans[key].gap + opening + merged(below, entry.node)
            else:
                parts[key] = spans[key].gap + top[span.start : span.end]
        return "".join(parts.values())

    root, _ = read_tree(text, name)
    if not root.value:
        return top
    if not root.indented:  # In braces, as when a program wrote it as JSON.
        return overlaid(_written_anew(text, root, root.value), top, name)
    whole = _spans(text, root)
    return text[: whole[0].start] + merged(root, read_tree(top, name)[0]) + text[whole[-1].end :]


def _written_anew(text: str, root: Node, wanted: Any) -> str:
    body = "\n".join(entry_text(key, value, "") for key, value in wanted.items())
    return f"{text[: root.start]}{body}\n{text[root.end :].lstrip()}"


def _is_dictionary(node: Node) -> bool:
    return node.indented and isinstance(node.value, dict)


def _reads_as(text: str, wanted: Any) -> bool:
    try:
        return bool(read_tree(text, "")[0].value == wanted)
    except InputError:
        return False


def _changed(old: Any, key: Key, value: object) -> Any:
    if not key:
        return as_read(value)
    step, rest = key[0], key[1:]
    if isinstance(step, int):
        members: dict[Any, Any] = dict(enumerate(old if isinstance(old, list) else []))
        if step not in range(len(members) + 1):
            raise IndexError(step)
    else:
        members = dict(old) if isinstance(old, dict) else {}
    if value is REMOVE and step not in members:
        return old
    if value is REMOVE and not rest:
        del members[step]
    else:
        members[step] = _changed(members.get(step), rest, value)
    return list(members.values()) if isinstance(step, int) else members


class _Span(NamedTuple):
    """An entry of an indented collection, from its key or dash to the end of its last line."""

    gap: str
    """What stands between it and the entry before: a line break, any comments, and the margin."""
    margin: str
    start: int
    end: int


def _spans(text: str, parent: Node) -> list[_Span]:
    spans: list[_Span] = []
    for entry in parent.entries.values():
        start = text.rindex("-", 0, entry.start) if isinstance(parent.value, list) else entry.start
        end = text.find("\n", entry.node.end)
        gap = text[spans[-1].end : start] if spans else ""
        column = start - (text.rfind("\n", 0, start) + 1)
        spans.append(_Span(gap, " " * column, start, len(text) if end < 0 else end))
    return spans


def _entries(text: str, parent: Node, wanted: Any) -> str:
    """New text for the entries of an indented list or dictionary."""
    spans = dict(zip(parent.entries, _spans(text, parent), strict=True))
    margin = next(iter(spans.values())).margin
    parts = []

    def add(key: str | None, value: Any, old: str | int | None) -> None:
        if old is None:
            parts.append(f"\n{margin}{entry_text(key, value, margin)}")
        else:
            entry = _entry(text, spans[old], parent.entries[old].node, key, value)
            parts.append((spans[old].gap or f"\n{margin}") + entry)

    if isinstance(wanted, list):
        for value, position in zip(wanted, _old_positions(parent.value, wanted), strict=True):
            add(None, value, position)
    else:
        for key in {**parent.value, **wanted}:
            if key in wanted:
                add(key, wanted[key], key if key in spans else None)
            else:
                parts.append(spans[key].gap.rstrip())  # The comments above a key outlive it.
    return "".join(parts).lstrip()


def _old_positions(old: list[Any], new: list[Any]) -> list[int | None]:
    """For each item, the old one whose text it takes over: its equal, or else the next that is left."""
    left = dict(enumerate(old))
    equals = []
    for value in new:
        position = next((position for position, item in left.items() if item == value), None)
        equals.append(position)
        if position is not None:
            del left[position]
    others = iter(left)
    return [next(others, None) if position is None else position for position in equals]


def _entry(text: str, span: _Span, node: Node, key: str | None, value: Any) -> str:
    if node.value == value:
        return text[span.start : span.end]
    if node.indented and value and type(value) is type(node.value):
        return text[span.start : _spans(text, node)[0].start] + _entries(text, node, value)
    first, line_break, rest = entry_text(key, value, span.margin).partition("\n")
    if value is None and key is not None and fits_a_line(node.value):
        first = f"{inline(key)}:"
    return first + _remark(text, span, node) + line_break + rest


def _remark(text: str, span: _Span, node: Node) -> str:
    """The comment beside a value that is replaced, or beside the key that it stood below."""
    opening = text[span.start : node.start].partition("\n")[0]
    if " #" in opening:
        return "  #" + opening.partition(" #")[2]
    return "" if node.indented else text[node.end : span.end].rstrip()
