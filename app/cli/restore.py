from pathlib import Path
from typing import Annotated

from typer import Argument

from ...stimuli.file_names import as_typed
from .console import progress


def command(
    backup: Annotated[Path, Argument(metavar="BACKUP", help="A file that `backup` wrote.")],
    folder: Annotated[Path, Argument(metavar="DIR", help="A new study folder.")],
) -> None:
    """Make a study again from a backup; in PostgreSQL, if SOUNDALIKE_DATABASE_URL is set.

    Example: soundalike restore my-study-monday.zip my-study
    """
    from ..workspace.restoring import restore

    with progress("Restoring") as report:
        restore(backup, folder, report)
    print(f"Restored {folder}. Serve it with: soundalike serve {as_typed(folder)}")
