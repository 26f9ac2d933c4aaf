"""A stimulus table from the paths of a folder's audio."""

import os
import re
import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import pandas as pd

from .audio import SUFFIXES
from .errors import InputError
from .file_names import forward_slashes
from .manifest import validate
from .patterns import Pattern

_BEFORE_A_VALUE = re.compile(r"\s*;\s*(?=[A-Za-z_]\w*\s*=)")
_NAME_IN_BRACES = re.compile(r"\{(\w+)\}")


class PathPattern:
    """A pattern of paths, then any values that the paths lack: `orig/{speaker}/{item}.wav; system=original`.

    A value can hold the names that the path gives: `reference=prompt/{speaker}.wav`.
    """

    def __init__(self, text: str) -> None:
        self.text = text
        path, *values = _BEFORE_A_VALUE.split(unicodedata.normalize("NFC", text.strip()))
        pairs = (value.split("=", 1) for value in values)
        self.values = {column.strip(): value.strip() for column, value in pairs}
        shape = PurePosixPath(forward_slashes(path))
        self.depth = len(shape.parts)
        self.suffix = shape.suffix.lower() if shape.suffix.lower() in SUFFIXES else None
        stem = str(shape.with_suffix("") if self.suffix or shape.suffix == ".*" else shape)
        self.stem = Pattern(stem)
        self.fixed_letters = len(stem) - sum(map(len, self.stem.wildcards))
        if problems := [f"The pattern {text} {problem}" for problem in self._problems()]:
            raise InputError(*problems)

    def _problems(self) -> Iterator[str]:
        columns = {*self.stem.names, *self.values}
        for column, example in (("speaker", "anna"), ("system", "original")):
            if column not in columns:
                yield f'needs {{{column}}}, or one value for all its files: add "; {column}={example}".'
        if "file" in columns:
            yield "cannot set the column file. Choose another name."
        for name in _NAME_IN_BRACES.findall(" ".join(self.values.values())):
            if name not in self.stem.names:
                yield f"uses {{{name}}} in a value, but its path has no {{{name}}}."

    def labels(self, file: str) -> dict[str, str] | None:
        """The columns of a file whose path fits, whatever its format."""
        path = PurePosixPath(unicodedata.normalize("NFC", file)).with_suffix("")
        taken = self.stem.match(str(path)) if len(path.parts) == self.depth else None
        if taken is None:
            return None
        filled = {
            column: _NAME_IN_BRACES.sub(lambda name: taken[name[1]], value)
            for column, value in self.values.items()
        }
        labels = taken | filled
        return {"item": _item(path.name, labels), **labels}

    def takes_format_of(self, file: str) -> bool:
        return self.suffix is None or file.lower().endswith(self.suffix)


def _item(name: str, labels: dict[str, str]) -> str:
    """The file's name without its system, so that one sentence has one item whoever says it."""
    system = rf"(?<![^\W_]){re.escape(labels['system'])}(?![^\W_])[_ .-]?"
    return re.sub(system, "", name, count=1).strip("_ .-") or labels["speaker"]


class Labelling(NamedTuple):
    table: pd.DataFrame
    """A row for each file that fits, with its path in `file`, numbered from 2 as below a header."""
    others: list[str]
    """The files that fit no pattern."""


def label(files: Sequence[str], patterns: Sequence[str]) -> Labelling:
    """Labels for relative paths, which need not exist. Of the patterns that fit, the most exact counts."""
    shapes = sorted(map(PathPattern, patterns), key=lambda shape: -shape.fixed_letters)
    rows, others, unused = [], [], dict.fromkeys(shapes)
    for file in files:
        for shape in shapes:
            if shape.takes_format_of(file) and (labels := shape.labels(file)):
                rows.append({"file": file, **labels})
                unused.pop(shape, None)
                break
        else:
            others.append(file)
    example = f" Paths start inside the folder, like {(others or files)[0]}." if files else ""
    if unused:
        raise InputError(*(f"No audio is labelled by {shape.text}.{example}" for shape in unused))
    return Labelling(pd.DataFrame(rows, index=range(2, len(rows) + 2)).fillna(""), others)


def table_of(folder: Path, patterns: Sequence[str], *, skip_others: bool = False) -> Labelling:
    """A valid stimulus table of the audio under `folder`, with each file's `path`.

    Audio that fits no pattern is a problem unless `skip_others`, so that none is left out unnoticed.
    """
    table, others = label(audio_files(folder), patterns)
    if others and not skip_others:
        first, *more = others
        other_format = any(PathPattern(pattern).labels(first) for pattern in patterns)
        remedy = "End the pattern in .* to take every format" if other_format else "Add a --pattern for it"
        like = f", like {len(more)} more" if more else ""
        raise InputError(
            f"{folder / first} does not fit {' or '.join(patterns)}{like}. "
            f"{remedy}, or leave such files out with --skip-others."
        )
    table["path"] = [str(folder.absolute() / file) for file in table["file"]]
    table.attrs["name"] = name = f"The table drafted from {folder}"
    return Labelling(validate(table, name), others)


def audio_files(folder: Path) -> list[str]:
    """Paths relative to `folder`, with forward slashes. Hidden files are passed over."""
    found = []
    for parent, folders, files in os.walk(folder, followlinks=True):
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__MACOSX")))
        audio = (name for name in files if name.lower().endswith(SUFFIXES) and not name.startswith("."))
        found += [Path(parent, name).relative_to(folder).as_posix() for name in sorted(audio)]
    if not found:
        raise InputError(f"{folder} holds no audio: no file ends in {', '.join(SUFFIXES)}.")
    return found
