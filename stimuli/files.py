"""Writing files so that a crash leaves no half of one, under names that every system allows."""

import hashlib
import os
import re
import secrets
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import BinaryIO

from .errors import InputError

RESERVED = re.compile(r"con|prn|aux|nul|com\d|lpt\d", re.IGNORECASE)
RESERVE_BYTES = 500 * 2**20
"""The room that an upload must leave on the disk, so that answers can still be saved."""
_UNFINISHED_SET = ".soundalike-unfinished"


def _in_use(path: Path) -> InputError:
    return InputError(
        f"{path} cannot be replaced: it is open in another program, or protected. "
        "Close it and try again. Nothing was changed."
    )


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once it is complete and on disk."""
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_name(f".{path.name}.{secrets.token_hex(4)}")
    try:
        with unfinished.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        try:
            unfinished.replace(path)
        except PermissionError as error:
            raise _in_use(path) from error
    finally:
        unfinished.unlink(missing_ok=True)


def write_atomically(path: Path, data: bytes) -> None:
    with replacing(path) as file:
        file.write(data)


def replace_files(
    folder: Path, files: Mapping[str, bytes | Iterable[bytes]], outdated: Iterable[str] = ()
) -> None:
    """Write `files` and remove `outdated` ones, all or none. Both are named relative to `folder`.

    Old and new files never stand side by side, even if the process is killed. The first of `files` is the
    first to go and the last to come, so whoever finds it has found a whole set.
    """
    work = folder / _UNFINISHED_SET
    shutil.rmtree(work, ignore_errors=True)  # What a killed run left.
    work.mkdir(parents=True, exist_ok=True)
    try:
        staged = {name: work / f"new-{number}" for number, name in enumerate(files)}
        for name, content in files.items():
            with replacing(staged[name]) as file:
                file.writelines([content] if isinstance(content, bytes) else content)
        with ExitStack() as undo:
            for number, name in enumerate(dict.fromkeys([*files, *outdated])):
                if (folder / name).is_file():
                    _move(folder / name, work / f"old-{number}", undo)
            for name in reversed(staged):
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                _move(staged[name], folder / name, undo)
            undo.pop_all()
    finally:
        shutil.rmtree(work, ignore_errors=True)


def _move(source: Path, target: Path, undo: ExitStack) -> None:
    try:
        source.rename(target)
    except PermissionError as error:  # Windows moves no file that Excel or a viewer has open.
        raise _in_use(source) from error
    undo.callback(target.rename, source)


def safe_name(text: str) -> str:
    """`text` if it is a plain file name, else its plain part with a hash that keeps it distinct."""
    plain = re.sub(r"[^\w-]+", "_", text)[:60]
    if plain == text and not RESERVED.fullmatch(text):
        return text
    return f"{plain}-{hashlib.sha256(text.encode()).hexdigest()[:8]}"
