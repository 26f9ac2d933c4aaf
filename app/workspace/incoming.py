"""Files that a browser has sent for a study, before they are labelled and added to it."""

import os
import re
import shutil
import unicodedata
import zlib
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from secrets import token_hex
from zipfile import BadZipFile, ZipFile

from ...stimuli.audio import SUFFIXES
from ...stimuli.errors import InputError
from ...stimuli.files import RESERVE_BYTES, RESERVED
from ..study.folder import StudyFolder

TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx")
MOST_FILES = 25_000
MOST_FILE_BYTES = 2 * 10**9
MOST_UNPACKED_BYTES = 10 * 10**9
"""Of one zip."""
MOST_TABLE_BYTES = 50 * 10**6
_MOST_FOLDERS = 12
_LONGEST_NAME_BYTES = 200
_FORBIDDEN_ON_WINDOWS = re.compile(r'[<>:"|?*\x00-\x1f]|[. ]$')


def plain_path(name: str) -> PurePosixPath:
    """A relative path that leads downwards only, on any system."""
    parts = unicodedata.normalize("NFC", name).replace("\\", "/").split("/")
    if len(parts) > _MOST_FOLDERS or not all(map(_is_plain, parts)):
        raise InputError(
            f"{name!r} cannot be taken. A path stays inside its folder, has at most {_MOST_FOLDERS} short "
            'parts, and has none of < > : " | ? *. Rename the file.'
        )
    return PurePosixPath(*parts)


def _is_plain(part: str) -> bool:
    fits = 0 < len(part.encode(errors="replace")) <= _LONGEST_NAME_BYTES
    return fits and not (_FORBIDDEN_ON_WINDOWS.search(part) or RESERVED.fullmatch(part.partition(".")[0]))


def is_wanted(path: PurePosixPath) -> bool:
    """Audio or a table, and not one of the hidden files that a Mac puts beside them."""
    hidden = any(part.startswith((".", "__MACOSX")) for part in path.parts)
    return not hidden and _has_wanted_suffix(path.name)


def _has_wanted_suffix(name: str) -> bool:
    return name.lower().endswith((*SUFFIXES, *TABLE_SUFFIXES))


@dataclass(frozen=True)
class Incoming:
    folder: StudyFolder

    @property
    def root(self) -> Path:
        return self.folder.data / "incoming"

    @property
    def labels(self) -> Path:
        """The stimulus table that is drafted for the files. Hidden, so that no upload can replace it."""
        return self.root / ".labels.csv"

    def sizes(self) -> dict[str, int]:
        """Each file's size in bytes, by its path."""
        found = {}
        for parent, _, names in os.walk(self.root):
            for path in (Path(parent, name) for name in names if not name.startswith(".")):
                found[path.relative_to(self.root).as_posix()] = path.stat().st_size
        return dict(sorted(found.items()))

    def place_for(self, name: str) -> Path:
        """Where to receive the file `name`, if it can be taken. `keep` then gives it its name."""
        path = plain_path(name)
        if not (is_wanted(path) or path.suffix.lower() == ".zip"):
            raise InputError(f"{name} is not audio, a table or a zip.")
        self.root.mkdir(exist_ok=True)
        self._require_room(1)
        return self.root / f".receiving-{token_hex(8)}"

    def keep(self, received: Path, name: str) -> None:
        """A zip is unpacked beside where it stood. A file that is sent again replaces the earlier one."""
        path = plain_path(name)
        try:
            if path.suffix.lower() == ".zip":
                self._unpack(received, path)
            else:
                self._place(received, path)
        finally:
            received.unlink(missing_ok=True)

    def discard(self) -> None:
        shutil.rmtree(self.root, ignore_errors=True)

    def _place(self, received: Path, path: PurePosixPath) -> None:
        if path.suffix.lower() in TABLE_SUFFIXES and received.stat().st_size > MOST_TABLE_BYTES:
            raise InputError(f"{path} is over the limit of {MOST_TABLE_BYTES // 10**6} MB for a table.")
        target = self.root / path
        try:
            self._require_own_spelling(path)
            target.parent.mkdir(parents=True, exist_ok=True)
            is_new = not target.exists()
            received.replace(target)
        except (FileExistsError, NotADirectoryError, IsADirectoryError):
            raise InputError(f"{path} names both a file and a folder. Rename one.") from None
        if is_new:
            (self.root / ".count").write_text(str(self._count() + 1))

    def _require_own_spelling(self, path: PurePosixPath) -> None:
        """A Mac or Windows would let `S1/a.wav` replace `s1/a.wav`, or put `S1/b.wav` beside it."""
        parent = self.root
        for part in path.parts:
            if not (parent / part).exists():
                return
            if part not in (unicodedata.normalize("NFC", child.name) for child in parent.iterdir()):
                raise InputError(
                    f"{path}: another upload differs from {part} only in capital letters, which this "
                    "computer does not tell apart. Rename one."
                )
            parent /= part

    def _count(self) -> int:
        """Kept in a file, since counting anew for each of thousands of uploads would take minutes."""
        with suppress(FileNotFoundError, ValueError):
            return int((self.root / ".count").read_text())
        return 0

    def _require_room(self, files: int) -> None:
        if self._count() + files > MOST_FILES:
            raise InputError(f"That is over the limit of {MOST_FILES:,} files. Add them in several batches.")

    def _unpack(self, archive: Path, path: PurePosixPath) -> None:
        unpacking = archive.with_name(f"{archive.name}-member")
        try:
            with ZipFile(archive, metadata_encoding="utf-8") as zipped:
                # Other files may have any name, as the icon of a Mac's folder has a line break in its own.
                members = [each for each in zipped.infolist() if _has_wanted_suffix(each.filename)]
                files = [(plain_path(each.filename), each) for each in members]
                wanted = [(name, member) for name, member in files if is_wanted(name)]
                self._require_room(len(wanted))
                # No more is read of a member than it declares, so the declared sizes can be trusted.
                room = min(MOST_UNPACKED_BYTES, shutil.disk_usage(self.root).free - RESERVE_BYTES)
                if sum(member.file_size for _, member in wanted) > room:
                    raise InputError(
                        f"{path} unpacks to more than the {room / 10**9:.1f} GB that are allowed."
                    )
                for name, member in wanted:
                    with zipped.open(member) as source, unpacking.open("wb") as target:
                        shutil.copyfileobj(source, target)
                    self._place(unpacking, path.parent / name)
        except UnicodeDecodeError:
            raise InputError(
                f"The names in {path} are not Unicode. Unpack it, and send the folder."
            ) from None
        except (BadZipFile, zlib.error, EOFError, RuntimeError) as error:
            raise InputError(f"{path} cannot be unpacked ({error}). Send the folder instead.") from error
        finally:
            unpacking.unlink(missing_ok=True)
