"""A row of the stimulus table, and what is made of one or two of them to be rated."""

from dataclasses import dataclass

from ...stimuli.manifest import ORIGINAL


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

    def value(self, column: str) -> str:
        """This recording's cell in a column of the stimulus table."""
        return self.columns.get(column) or str(vars(self).get(column, ""))


@dataclass(frozen=True)
class Stimulus:
    """What a test trial presents: one recording, an original and its clone, or two systems' clones."""

    id: str
    recordings: tuple[str, ...]
    speaker: str
    speaker_set: str
    system: str
    item: str
    sentence: str

    @property
    def cell(self) -> tuple[str, str]:
        return self.speaker_set, self.system

    def is_in_order(self, shown: tuple[str, ...]) -> bool:
        """Whether a page begins with these recordings as they stand here, and not reversed or shuffled."""
        return shown[: len(self.recordings)] == self.recordings
