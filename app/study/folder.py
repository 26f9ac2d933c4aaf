"""Where things are in a study folder."""

from dataclasses import dataclass
from pathlib import Path

from ...stimuli.errors import InputError


@dataclass(frozen=True)
class StudyFolder:
    root: Path

    @classmethod
    def existing(cls, path: Path) -> "StudyFolder":
        if cls(path).settings.is_file():
            return cls(path)
        if not path.exists():
            raise InputError(
                f"{path} does not exist. Check the name, or make a study with `soundalike init`."
            )
        for parent in path.absolute().parents:
            if cls(parent).settings.is_file():
                raise InputError(f"{path} is not a study, but lies in one. Name its folder: {parent}")
        raise InputError(f"{path} is not a study: it has no study.yaml. Make one with `soundalike init`.")

    @property
    def settings(self) -> Path:
        return self.root / "study.yaml"

    @property
    def stimuli(self) -> Path:
        return self.root / "stimuli.csv"

    @property
    def audio(self) -> Path:
        return self.root / "audio"

    @property
    def locale(self) -> Path:
        return self.root / "locale"

    def catalogue(self, language: str) -> Path:
        """The study's own translations into a language, if it has any."""
        return self.locale / f"{language}.po"

    @property
    def distances(self) -> Path:
        return self.root / "distances.csv"

    @property
    def pair_distances(self) -> Path:
        return self.root / "pair_distances.csv"

    @property
    def scores(self) -> Path:
        return self.root / "scores.csv"

    @property
    def accent_scores(self) -> Path:
        return self.root / "accent_scores.csv"

    @property
    def data(self) -> Path:
        return self.root / "data"

    @property
    def database(self) -> Path:
        return self.data / "study.sqlite3"

    @property
    def database_url(self) -> Path:
        """Names the PostgreSQL database, once the study has used one."""
        return self.data / "database-url"

    @property
    def secret(self) -> Path:
        return self.data / "secret"

    @property
    def eras(self) -> Path:
        """Exists once the database has been restored."""
        return self.data / "eras"

    @property
    def home(self) -> Path:
        """Where the folder of a PostgreSQL study was last used, which tells a copy from the original."""
        return self.data / "home"

    @property
    def cache(self) -> Path:
        """Results that can be computed again from the audio."""
        return self.data / "cache"

    @property
    def reports(self) -> Path:
        """What the dashboard's jobs make, such as reports and downloads."""
        return self.data / "reports"

    @property
    def backups(self) -> Path:
        """Made before the database is upgraded."""
        return self.data / "backups"

    @property
    def backing_up(self) -> Path:
        """The snapshot of the database, while a backup is being made."""
        return self.data / "backing-up"

    @property
    def played_audio(self) -> Path:
        """Exists once the study has been served."""
        return self.data / "played"

    def played(self, sha256: str) -> Path:
        """The copy of a recording that listeners hear, which no edit of `audio/` reaches."""
        if not sha256.isalnum():  # A design may have come in somebody else's backup.
            raise InputError("The study's design names a recording outside the study.")
        return self.played_audio / f"{sha256}.wav"
