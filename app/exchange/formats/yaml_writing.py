"""Plain values as YAML text that the reader gives back unchanged."""

import json
import re
from collections.abc import Mapping
from typing import Any

from .cells import as_text

INDENT = "  "
_INLINE_CHARACTERS = 80
_NEEDS_NO_QUOTES = re.compile(r"-?\w([\w ./?'()-]*[\w./?')-])?")


def as_read(value: object) -> Any:
    """A value in the form in which it would be read: text, None, lists and dictionaries."""
    if isinstance(value, Mapping):
        return {as_text(key): as_read(member) for key, member in value.items()}
    if isinstance(value, list | tuple):
        return [as_read(member) for member in value]
    return None if value is None else as_text(value)


def inline(value: object) -> str:
    """On one line, with brackets, and with quotes only where they are needed."""
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{inline(key)}: {inline(member)}" for key, member in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(inline, value)) + "]"
    if value is None:
        return "null"
    text = as_text(value)
    if _NEEDS_NO_QUOTES.fullmatch(text) and text.lower() != "null":
        return text
    quoted = json.dumps(text, ensure_ascii=False)
    return "".join(letter if letter.isprintable() else f"\\U{ord(letter):08x}" for letter in quoted)


def comment(text: str) -> str:
    """One line, with the middle of a long text left out."""
    short = text if len(text) < 130 else f"{text[:80]} ... {text[-40:]}"
    return "# " + "".join(filter(str.isprintable, short))


def fits_a_line(value: Any) -> bool:
    """Whether a person would write it after its key: a word, a sentence, or a short list of words."""
    if not isinstance(value, dict | list):
        return not _is_paragraphs(value)
    members = value.values() if isinstance(value, dict) else value
    flat = all(not isinstance(member, dict | list) and fits_a_line(member) for member in members)
    return flat and len(inline(value)) <= _INLINE_CHARACTERS


def entry_text(key: str | None, value: Any, margin: str) -> str:
    """`key: value`, or without a key an item of a list. Lines after the first start with `margin`."""
    opening = "-" if key is None else f"{inline(key)}:"
    if fits_a_line(value):
        return f"{opening} {inline(value)}"
    inner = margin + INDENT
    if isinstance(value, str):
        lines = [inner + line if line else "" for line in value.removesuffix("\n").split("\n")]
        return "\n".join([f"{opening} {'|' if value.endswith(chr(10)) else '|-'}", *lines])
    members = value.items() if isinstance(value, dict) else [(None, member) for member in value]
    body = f"\n{inner}".join(entry_text(name, member, inner) for name, member in members)
    return f"- {body}" if key is None else f"{opening}\n{inner}{body}"


def _is_paragraphs(text: str | None) -> bool:
    """Text of several lines that can stand below a `|`, which keeps no outer spaces or hidden characters."""
    if not text or "\n" not in text:
        return False
    body = text.removesuffix("\n")
    return bool(body) and body == body.strip() and body.replace("\n", "").isprintable()
