"""A lab's folder: a folder for each study, and a hidden one with the lab's own database."""

import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from ...stimuli.errors import InputError
from ...stimuli.files import RESERVED
from ..study.folder import StudyFolder

NAME_PATTERN = r"[a-z0-9][a-z0-9\-]{0,49}"
"""For a study that is made in the lab. One that is moved in keeps its folder's name."""


@dataclass(frozen=True)
class LabFolder:
    root: Path

    @property
    def own(self) -> StudyFolder:
        """Laid out as a study's, so that its accounts are stored and upgraded by the same code."""
        return StudyFolder(self.root / ".lab")

    @property
    def _incoming(self) -> Path:
        return self.own.data / "incoming"

    def study(self, name: str) -> StudyFolder:
        return StudyFolder(self.root / name)

    def names(self) -> list[str]:
        return sorted(path.parent.name for path in self.root.glob("[!.]*/study.yaml"))

    def require_free(self, name: str) -> None:
        if not re.fullmatch(NAME_PATTERN, name) or RESERVED.fullmatch(name):
            raise InputError(
                "A study's name holds up to 50 small letters, digits and hyphens, such as accents-2."
            )
        if name in {path.name.casefold() for path in self.root.iterdir()}:
            raise InputError(f"The name {name} is taken. Choose another.")

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """A place to build a study, so that it appears in the lab whole or not at all."""
        self._incoming.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=self._incoming, ignore_cleanup_errors=True) as scratch:
            yield Path(scratch)

    def clear_scratch(self) -> None:
        """What a killed server left, which may be a backup with answers in it."""
        shutil.rmtree(self._incoming, ignore_errors=True)
