"""Saving study.yaml without losing its comments, or anyone else's edit."""

import hashlib
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from filelock import FileLock

from ...stimuli.errors import InputError, Problem
from ...stimuli.files import write_atomically
from ..exchange.formats.yaml_files import MAX_MEGABYTES, parse_yaml, read_yaml_text
from ..exchange.formats.yaml_tree import read_tree
from ..study.catalogues import translations_of
from ..study.folder import StudyFolder
from ..study.settings import Settings
from ..study.wording import translated
from .translating import read_catalogues


class EditedMeanwhileError(InputError):
    """The file is no longer the one that an edit began from."""


@dataclass(frozen=True)
class SettingsFile:
    """study.yaml as it was at one moment."""

    name: str
    text: str
    folder: StudyFolder | None = None
    """Whose catalogues translate the stock wording."""

    @classmethod
    def read(cls, folder: StudyFolder) -> "SettingsFile":
        return cls(str(folder.settings), read_yaml_text(folder.settings), folder)

    @property
    def revision(self) -> str:
        """A form sends this back with its changes, to show which text they were made to."""
        return hashlib.sha256(self.text.encode()).hexdigest()

    @property
    def values(self) -> Any:
        """What the file itself says, as text, lists and dictionaries, without the defaults."""
        return read_tree(self.text, self.name)[0].value

    @property
    def settings(self) -> Settings:
        settings = parse_yaml(self.text, Settings, name=self.name)
        with suppress(InputError):  # Checking the study reports a faulty catalogue, which need stop no edit.
            catalogues = read_catalogues(self.folder, settings.languages) if self.folder else {}
            return translated(settings, translations_of(settings.languages, catalogues))
        return settings

    def require_revision(self, revision: str) -> None:
        if revision != self.revision:
            message = (
                "it was changed meanwhile, so nothing was saved. Look at it again, then repeat your edit."
            )
            raise EditedMeanwhileError(Problem(message, self.name))


def replace_settings(folder: StudyFolder, text: str, revision: str) -> SettingsFile:
    """Write `text`, provided that it holds valid settings and that the file is still at `revision`."""
    new = SettingsFile(str(folder.settings), text.replace("\r\n", "\n"), folder)
    data = new.text.encode(errors="replace")
    if len(data) > MAX_MEGABYTES * 1e6:
        raise InputError(Problem(f"it would be larger than the limit of {MAX_MEGABYTES} MB.", new.name))
    parse_yaml(new.text, Settings, name=new.name)
    with FileLock(folder.cache / "settings.lock"):
        SettingsFile.read(folder).require_revision(revision)
        write_atomically(folder.settings, data)
    return new
