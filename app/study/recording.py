"""A row of the stimulus table, and what is made of some of them to be rated."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...stimuli.manifest import ORIGINAL
from .columns import exported_name


@dataclass(frozen=True)
class Recording:
    id: str
    speaker: str
    speaker_set: str
    system: str
    item: str
    role: str
    sentence: str
    """Equal for recordings of the same words."""
    sha256: str
    seconds: float
    columns: dict[str, str]
    """The table's other columns, such as `text`, `accent` and `reference`, where they are not empty."""

    @property
    def source(self) -> str:
        return ORIGINAL if self.system == ORIGINAL else "clone"

    @property
    def further_columns(self) -> dict[str, str]:
        """Those that the export carries over. One that has the name of an export's own column is renamed."""
        return {
            exported_name(name): cell for name, cell in sorted(self.columns.items()) if name != "reference"
        }

    def value(self, column: str) -> str:
        """This recording's cell in a column of the stimulus table."""
        return self.columns.get(column) or str(vars(self).get(column, ""))


@dataclass(frozen=True)
class Stimulus:
    """What a test trial presents, such as one recording, or an original and its clone."""

    id: str
    recordings: tuple[str, ...]
    speaker: str
    speaker_set: str
    system: str
    item: str
    sentence: str
    group: str = ""
    """Within a design cell, a listener gets as many of one group as of another: see `allocation`."""

    @classmethod
    def of(cls, subject: Recording, recordings: Sequence[Recording]) -> "Stimulus":
        """A page of these recordings, with the id and labels of the one that it is about."""
        ids = tuple(recording.id for recording in recordings)
        return cls(
            subject.id,
            ids,
            subject.speaker,
            subject.speaker_set,
            subject.system,
            subject.item,
            subject.sentence,
        )

    @property
    def cell(self) -> tuple[str, str]:
        return self.speaker_set, self.system

    def is_in_order(self, shown: tuple[str, ...]) -> bool:
        """Whether a page begins with these recordings as they stand here, and not reversed or shuffled."""
        return shown[: len(self.recordings)] == self.recordings
