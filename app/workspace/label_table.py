"""Correcting the labels of a stimulus table: the study's own, or the draft for uploaded files."""

import hashlib
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from filelock import FileLock

from ...stimuli import manifest
from ...stimuli.errors import InputError
from ...stimuli.file_names import locate
from ..exchange.tables import read_table, write_table
from ..study.folder import StudyFolder
from .incoming import Incoming
from .recordings import AUDIO

LABELS = ("speaker", "speaker_set", "system", "item", "role", "text", "accent")
"""The columns that can be corrected. `file` is not among them, so no correction can name another file."""


@dataclass(frozen=True)
class LabelTable:
    folder: StudyFolder
    path: Path

    @classmethod
    def of(cls, folder: StudyFolder) -> "LabelTable | None":
        """The draft while uploads are waiting, and otherwise the study's."""
        paths = (Incoming(folder).labels, folder.stimuli)
        return next((cls(folder, path) for path in paths if path.exists()), None)

    @property
    def is_draft(self) -> bool:
        return self.path != self.folder.stimuli

    @property
    def revision(self) -> str:
        return hashlib.sha256(self.path.read_bytes()).hexdigest()

    def read(self) -> pd.DataFrame:
        """As text, with every one of `LABELS`, indexed by row number."""
        table = read_table(self.path, required=["file"], known=manifest.COLUMNS)
        return table.assign(**{name: "" for name in LABELS if name not in table})

    def audio(self, row: int) -> Path:
        files = self.read()["file"]
        if row in files.index:
            path = locate(self.path.parent, [files[row]])[0].resolve()
            if path.is_relative_to(self.path.parent.resolve()) and path.is_file():
                return path
        raise InputError("This row has no audio in the study's folder.")

    def correct(
        self, cells: Mapping[tuple[int, str], str], *, without: Collection[int] = (), revision: str
    ) -> None:
        """Set cells, by row and column, and take rows out.

        The table may be left with problems, as it is halfway through giving each speaker a set.
        """
        (self.folder.root / AUDIO).mkdir(exist_ok=True)
        with FileLock(self.folder.root / AUDIO / ".lock"):
            if revision != self.revision:
                raise InputError(
                    "The labels were changed meanwhile, so nothing was saved. Look at them again."
                )
            before = self.read()
            table = before.copy()
            for (row, column), value in cells.items():
                is_a_label = row in table.index and column in LABELS
                # A form gives a cell back with its spaces tidied, which is no correction.
                if is_a_label and str(table.loc[row, column]).split() != value.split():
                    table.loc[row, column] = value
            table = table.drop(index=list(without), errors="ignore")
            if table.equals(before):
                return
            if table.empty:
                raise InputError("That would leave no recording. Add the new ones first, or start again.")
            write_table(table, self.path)
