"""Reading a user's file, within a limit of size."""

from codecs import BOM_UTF8
from pathlib import Path

from bs4 import UnicodeDammit

from ....stimuli.errors import InputError

ENCODINGS = ["utf-8", "gb18030", "windows-1252"]
"""Tried in this order when a file has no byte-order mark. Guessing garbles short Chinese labels."""


def read_bytes(path: Path, *, megabytes: float) -> bytes:
    if not path.is_file():
        raise InputError(f"{path} is a folder. Name a file." if path.is_dir() else f"{path} does not exist.")
    if path.stat().st_size > megabytes * 1e6:
        raise InputError(f"{path} is larger than the limit of {megabytes:g} MB for this kind of file.")
    data = path.read_bytes()
    if not data.removeprefix(BOM_UTF8):
        raise InputError(f"{path} is empty.")
    return data


def unescaped(text: str) -> str:
    """Text from a JSON or YAML string, whose escapes can spell a NUL or half of an emoji."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").replace("\0", "")


def decode(data: bytes, path: Path) -> str:
    """The text of a file, with every line ending in a line feed."""
    decoded = UnicodeDammit(data, user_encodings=ENCODINGS)
    if decoded.unicode_markup is None or decoded.contains_replacement_characters:
        raise InputError(f"{path} is not text in a known encoding. Save it as UTF-8.")
    return decoded.unicode_markup.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
