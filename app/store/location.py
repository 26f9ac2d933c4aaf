"""Making sure that a folder and a database still belong together."""

from pathlib import Path

from sqlalchemy import Connection, text

from ...stimuli.errors import InputError
from ...stimuli.files import write_atomically
from ..study.folder import StudyFolder

_WRITER = "soundalike writer "
_CLIENTS = text("SELECT application_name FROM pg_stat_activity WHERE datname = current_database()")


def refuse_if_served(folder: StudyFolder) -> None:
    """For a folder with no database. A new one would hide that answers have gone missing."""
    if folder.played_audio.exists():
        raise InputError(
            f"{folder.root} has been served, but its database {folder.database} is missing or empty. "
            f"Put it back, or restore a backup. To start again with no answers, delete {folder.data}."
        )


def require_database(folder: StudyFolder, location: Path | str) -> None:
    if not folder.secret.exists() or (isinstance(location, Path) and not location.exists()):
        refuse_if_served(folder)
        raise InputError(f"{folder.root} has no database yet. `soundalike serve` makes one.")


class OpenFiles:
    """Notices when a file that a store has open is no longer the one at its path.

    The system goes on writing to a deleted file without complaint.
    """

    def __init__(self, folder: StudyFolder, location: Path | str) -> None:
        self._secret = folder.secret.absolute()
        self._database = location.absolute() if isinstance(location, Path) else None
        self._log: Path | None = None
        self._at_opening = self._identity()

    def include_log(self) -> None:
        """SQLite's log lasts for as long as the writer is connected."""
        self._log = Path(f"{self._database}-wal")

    def _identity(self) -> tuple[int, int, int | None]:
        # Copying one folder over another keeps the files' numbers, but writes the secret again.
        secret = self._secret.stat()
        return secret.st_ino, secret.st_mtime_ns, self._database.stat().st_ino if self._database else None

    def replaced(self) -> bool:
        try:
            return self._identity() != self._at_opening or (self._log is not None and not self._log.exists())
        except (FileNotFoundError, NotADirectoryError):
            return True


def writer_name(folder: StudyFolder) -> str:
    """The same for all processes that write from this folder, and another for a copy of it."""
    return f"{_WRITER}{folder.secret.stat().st_ino}"


def writers(connection: Connection) -> set[str]:
    """The `writer_name` of each folder that is writing to this PostgreSQL database."""
    return {name for name in connection.execute(_CLIENTS).scalars() if name and name.startswith(_WRITER)}


def claim_postgres(folder: StudyFolder, connection: Connection) -> None:
    """Refuse a copy of the folder, which names the original's database. A moved folder takes it over."""
    here = folder.root.resolve()
    home = StudyFolder(Path(folder.home.read_text("utf-8"))) if folder.home.exists() else folder
    original_remains = (
        home.secret.exists()
        and not home.root.samefile(here)
        and home.secret.read_bytes() == folder.secret.read_bytes()
    )
    if original_remains or writers(connection) - {writer_name(folder)}:
        original = home.root if original_remains else "a study that is being served"
        raise InputError(
            f"{folder.root} is a copy of {original}, and would change that study's PostgreSQL database. "
            f"To make it a study of its own, with no answers, delete {folder.data}. "
            "To copy the answers too, use `soundalike backup` and `soundalike restore`."
        )
    if not folder.home.exists() or home.root != here:
        write_atomically(folder.home, str(here).encode())
