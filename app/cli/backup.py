from pathlib import Path
from typing import Annotated

from typer import Option

from .arguments import StudyPath
from .console import progress


def command(folder: StudyPath, out: Annotated[Path, Option(help="The zip file to write.")]) -> None:
    """Save a study's database, audio, files and secret in one file. Safe while it is being served.

    Example: soundalike backup my-study --out my-study-monday.zip
    """
    from ..study.folder import StudyFolder
    from ..workspace.backup import back_up

    with progress("Backing up") as report:
        back_up(StudyFolder.existing(folder), out, report)
    print(out)
