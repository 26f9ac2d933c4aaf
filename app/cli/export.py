from pathlib import Path
from typing import Annotated

from typer import Option

from ...stimuli.errors import InputError
from .arguments import StudyPath
from .console import progress, warn
from .edits import Edits, ask_about_edits


def command(
    folder: StudyPath,
    out: Annotated[Path, Option(help="A folder for CSV files, or a file ending in .xlsx.")],
    everything: Annotated[
        bool, Option("--all", help="Put practice trials, checks and excluded listeners in trials.csv too.")
    ] = False,
    recruiter_ids: Annotated[
        bool, Option("--recruiter-ids", help="Add Prolific or SONA ids to listeners.csv.")
    ] = False,
    edits: Edits = None,
) -> None:
    """Write a study's answers, listeners, codebook and audit log. Safe while it is being served.

    Example: soundalike export my-study --out results
    """
    from ..exchange.dataset import write_dataset
    from ..exchange.export import collect
    from ..study.folder import StudyFolder
    from ..workspace.publishing import edit_notes

    workbook = out.suffix.lower() == ".xlsx"
    if not workbook and not out.is_dir() and (out.exists() or out.suffix.lower() == ".csv"):
        raise InputError(
            f"--out {out}: an export is several tables. Name a folder, or a file ending in .xlsx."
        )
    study = StudyFolder.existing(folder)
    ask_about_edits(folder, edits)
    dataset = collect(study, recruiter_ids=recruiter_ids)
    if workbook:
        from ..exchange.formats.workbook import write_workbook

        with progress("Writing the workbook") as report:
            write_workbook(dataset, out, everything=everything, progress=report)
        print(out)
    else:
        print(*write_dataset(dataset, out, everything=everything), sep="\n")
    for note in edit_notes(study):
        warn(note)
    if dataset.trials["rehearsal"].any():
        warn("This is a rehearsal: its answers are simulated data.")
