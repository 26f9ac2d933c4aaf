"""Reading a user's file, within a limit of size."""

import codecs
import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from ....stimuli.errors import InputError

ENCODING_VARIABLE = "SOUNDALIKE_ENCODING"
"""Names the encoding of files that are not Unicode. `--encoding` sets it, for child processes too."""

_ENCODING: ContextVar[str | None] = ContextVar("encoding", default=None)
_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF32_LE: "utf-32",  # It begins with UTF-16's mark, and so comes first.
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_SAMPLE_CHARACTERS = 20


class AmbiguousEncodingError(InputError):
    """A file that reads as Chinese and as Western European text. Only its user can tell which it is."""

    def __init__(self, path: Path, samples: dict[str, str]) -> None:
        super().__init__(
            f"{path} is not Unicode, and can be read in more than one way. "
            'Save it as UTF-8 ("CSV UTF-8" in Excel), or add the option that shows it right:',
            *(f"  --encoding {encoding:<14}{sample}" for encoding, sample in samples.items()),
        )
        self.args = (path, samples)
        self.samples = samples
        """The same stretch of the file in each encoding."""


@contextmanager
def named_encoding(encoding: str | None) -> Iterator[None]:
    """Within this block, and this thread, files that are not Unicode are read in `encoding`."""
    token = _ENCODING.set(encoding)
    try:
        yield
    finally:
        _ENCODING.reset(token)


def read_bytes(path: Path, *, megabytes: float) -> bytes:
    if not path.is_file():
        raise InputError(f"{path} is a folder. Name a file." if path.is_dir() else f"{path} does not exist.")
    if path.stat().st_size > megabytes * 1e6:
        raise InputError(f"{path} is larger than the limit of {megabytes:g} MB for this kind of file.")
    data = path.read_bytes()
    if not data.removeprefix(codecs.BOM_UTF8):
        raise InputError(f"{path} is empty.")
    return data


def unescaped(text: str) -> str:
    """Text from a JSON or YAML string, whose escapes can spell a NUL or half of an emoji."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").replace("\0", "")


def decode(data: bytes, path: Path) -> str:
    """The text of a file, with every line ending in a line feed."""
    marked = next((encoding for mark, encoding in _MARKS.items() if data.startswith(mark)), None)
    text = _read_as(data, marked or "utf-8")
    if text is None and marked:
        raise InputError(f"{path} is marked as {marked.upper()}, but is damaged. Save it again as UTF-8.")
    if text is None:
        text = _not_unicode(data, path)
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def _not_unicode(data: bytes, path: Path) -> str:
    if named := _ENCODING.get() or os.environ.get(ENCODING_VARIABLE):
        if (text := _read_as(data, named)) is None:
            raise InputError(f"{path} is not text in {named}. Name another --encoding, or save it as UTF-8.")
        return text
    chinese, western = _read_as(data, "gb18030"), _read_as(data, "windows-1252")
    everyday_chinese = _read_as(data, "gb2312") is not None
    if chinese and western and not everyday_chinese:
        raise AmbiguousEncodingError(path, {"windows-1252": _sample(western), "gb18030": _sample(chinese)})
    if text := chinese or western:
        return text
    raise InputError(f"{path} is not text in a known encoding. Save it as UTF-8, or name its --encoding.")


def _read_as(data: bytes, encoding: str) -> str | None:
    try:
        return data.decode(encoding)
    except UnicodeError:
        return None
    except LookupError:
        raise InputError(f"There is no encoding {encoding}. Name one such as windows-1252 or big5.") from None


def _sample(text: str) -> str:
    """The surroundings of the first character that is not ASCII."""
    first = next(position for position, letter in enumerate(text) if not letter.isascii())
    start = max(first - _SAMPLE_CHARACTERS, text.rfind("\n", 0, first) + 1)
    line = text[start : first + _SAMPLE_CHARACTERS].partition("\n")[0]
    return "".join(filter(str.isprintable, line))
