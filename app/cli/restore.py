from pathlib import Path
from typing import Annotated

from typer import Argument


def command(
    backup: Annotated[Path, Argument(metavar="BACKUP", help="A file that `backup` wrote.")],
    folder: Annotated[Path, Argument(metavar="DIR", help="A new study folder.")],
) -> None:
    """Make a study again from a backup; in PostgreSQL, if SOUNDALIKE_DATABASE_URL is set.

    Example: soundalike restore my-study-monday.zip my-study
    """
    from ..workspace.backup import restore

    restore(backup, folder)
    print(f"Restored {folder}. Serve it with: soundalike serve {folder}")
