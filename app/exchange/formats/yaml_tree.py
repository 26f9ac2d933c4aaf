"""YAML text as plain values, each with its place in the text. No tag ever constructs an object."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ruamel.yaml import YAML, events
from ruamel.yaml.error import MarkedYAMLError, YAMLError

from ....stimuli.errors import InputError, Key, Problem
from .files import unescaped

MAX_DEPTH = 20
MAX_EXPANDED_CHARACTERS = 2_000_000

_NULLS = ("", "~", "null", "Null", "NULL")
_ODD_SPACES = re.compile(r"(?:^|(?<=[:-]))[ \xa0\u3000]+", re.MULTILINE)
"""Indents and gaps as they come from a web page or a Chinese keyboard."""
_TAGS = {None, *(f"tag:yaml.org,2002:{kind}" for kind in ("str", "int", "float", "bool", "seq", "map"))}


class Entry(NamedTuple):
    """A key with its value, or an item of a list."""

    line: int
    start: int
    """The position in the text of the key, or of the item."""
    node: "Node"


@dataclass
class Node:
    value: Any
    """Text, None, a list or a dictionary."""
    line: int
    start: int = 0
    end: int = 0
    """The value is written in `text[start:end]`."""
    indented: bool = False
    """A list or dictionary with an entry to a line, not one in brackets."""
    size: int = 1
    """Characters once aliases are expanded."""
    entries: dict[str | int, Entry] = field(default_factory=dict)

    def line_of(self, key: Key) -> int | None:
        """The line of a key, or of the nearest one that would hold it."""
        node, line = self, None
        for step in key:
            if step not in node.entries:
                break
            line, _, node = node.entries[step]
        return line


def read_tree(text: str, name: str) -> tuple[Node, list[Problem]]:
    """The document and its repeated keys. Whatever else is wrong with it stops the reading."""
    builder = _Builder(_ODD_SPACES.sub(lambda found: " " * len(found[0]), text), name)
    return builder.read(), builder.repeats


class _Builder:
    def __init__(self, text: str, name: str) -> None:
        self.text = text
        self.name = name
        self.repeats: list[Problem] = []
        self.anchors: dict[str, Node] = {}

    def read(self) -> Node:
        stream = YAML(typ="safe", pure=True).parse(self.text)
        try:
            roots = [
                self.node(next(stream), stream, ())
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
        except InputError:
            raise
        except (YAMLError, ValueError, OverflowError, AssertionError) as error:
            raise self.refusal(None, f"not valid YAML ({' '.join(str(error).split())}).") from None
        roots = [root for root in roots if root.value is not None]
        if len(roots) > 1:
            raise self.refusal(roots[1].line, "a second document starts here. Remove the --- above it.")
        return roots[0] if roots else Node({}, 1)

    def node(self, event: Any, stream: Iterator[Any], key: Key) -> Node:
        line, start, end = event.start_mark.line + 1, event.start_mark.index, event.end_mark.index
        if isinstance(event, events.AliasEvent):
            if event.anchor not in self.anchors:
                raise self.refusal(line, f"*{event.anchor} refers to nothing above. If it is text, quote it.")
            original = self.anchors[event.anchor]
            return Node(original.value, line, start, end, size=original.size, entries=original.entries)
        if event.tag not in _TAGS:
            raise self.refusal(line, f"the tag {event.tag} is not allowed. If it is text, quote it.")
        if len(key) > MAX_DEPTH:
            raise self.refusal(line, f"nested more deeply than the limit of {MAX_DEPTH} levels.")
        if isinstance(event, events.ScalarEvent):
            end = start + len(self.text[start:end].rstrip())  # Text under a | ends after its empty lines.
            empty = not event.style and not event.tag and event.value in _NULLS
            node = Node(
                None if empty else unescaped(event.value), line, start, end, size=len(event.value) + 1
            )
        else:
            node = self.collection(event, stream, key)
        if event.anchor:
            self.anchors[event.anchor] = node
        return node

    def collection(self, opening: Any, stream: Iterator[Any], key: Key) -> Node:
        node = Node(None, opening.start_mark.line + 1, opening.start_mark.index)
        node.indented = not opening.flow_style
        keyed = isinstance(opening, events.MappingStartEvent)
        while not isinstance(event := next(stream), events.CollectionEndEvent):
            line = event.start_mark.line + 1
            step: str | int = len(node.entries)
            child = self.node(event, stream, (*key, step))
            if keyed:
                step = child.value
                if not isinstance(step, str):
                    raise self.refusal(line, "a key must be text. Put quotes around it.")
                after_key = child.end
                child = self.node(next(stream), stream, (*key, step))
                if child.start == child.end:  # The parser places an absent value at whatever comes next.
                    child.start = child.end = self.text.find(":", after_key) + 1
            elif opening.flow_style and _may_be_several(event):
                raise self.refusal(
                    line,
                    f"{child.value[:80]} has a Chinese comma. Separate a list's items with the ASCII comma "
                    "(,), or put quotes around one that holds a comma.",
                )
            if step in node.entries:
                message = f"already on line {node.entries[step].line}. Keep one."
                self.repeats.append(Problem(message, self.name, (*key, step), line))
            node.entries[step] = Entry(line, event.start_mark.index, child)
            node.end = child.end
            node.size += child.size
            if node.size > MAX_EXPANDED_CHARACTERS:
                raise self.refusal(line, f"expands past the limit of {MAX_EXPANDED_CHARACTERS:,} characters.")
        if opening.flow_style:
            node.end = event.end_mark.index
        values = {step: entry.node.value for step, entry in node.entries.items()}
        node.value = values if keyed else list(values.values())
        return node

    def refusal(self, line: int | None, message: str) -> InputError:
        return InputError(Problem(message, self.name, line=line))


def _may_be_several(event: Any) -> bool:
    return isinstance(event, events.ScalarEvent) and not event.style and bool({"，", "、"} & set(event.value))
