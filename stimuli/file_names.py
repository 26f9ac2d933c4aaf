"""Finding files whose names were written on another system."""

import os
import posixpath
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path


def forward_slashes(file: str) -> str:
    return file and posixpath.normpath(file.replace("\\", "/"))


def as_typed(path: Path) -> str:
    """For a suggested command. Double quotes are the only ones that every system's terminal knows."""
    return str(path) if re.fullmatch(r"[\w./\\:-]+", str(path)) else f'"{path}"'


def same_name_key(name: str) -> str:
    """Equal for names that are one file on a Mac, which ignores case and may store é as e and an accent."""
    return unicodedata.normalize("NFC", name.casefold())


def locate(folder: Path, files: Iterable[str]) -> list[Path]:
    """The path of each file, under the name that it has on disk where just one could be meant."""

    @cache
    def listing(parent: Path) -> dict[str, list[str]]:
        names = defaultdict(list)
        with suppress(OSError, ValueError):
            for child in parent.iterdir():
                names[same_name_key(child.name)].append(child.name)
        return names

    def on_disk(file: str) -> Path:
        if os.path.isfile(folder / file):  # noqa: PTH113  # Unlike Path's, it takes a name that is too long.
            return folder / file
        path = folder
        for part in Path(file).parts:
            alike = listing(path).get(same_name_key(part), [])
            same_case = [name for name in alike if unicodedata.normalize("NFC", name) == part]
            candidates = same_case or alike
            path /= candidates[0] if len(candidates) == 1 else part
        return path

    return [on_disk(file) for file in files]
