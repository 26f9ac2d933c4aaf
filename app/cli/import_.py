"""`soundalike import`."""

from pathlib import Path
from typing import Annotated

import typer

from ...stimuli.errors import InputError
from ...stimuli.file_names import as_typed
from .console import warn

command = typer.Typer(
    help="Turn another tool's export into trials.csv and listeners.csv.\n\n"
    "The first run drafts a mapping file. Correct it, then run the same command again.\n\n"
    "Example: soundalike import qualtrics survey.csv --out imported",
    no_args_is_help=True,
)

Files = Annotated[list[Path], typer.Argument(help="The export: one file, several, or a folder of them.")]
Out = Annotated[Path, typer.Option(help="The folder for the tables.")]
MappingFile = Annotated[
    Path | None,
    typer.Option(help="The mapping file, drafted if it does not exist. [default: OUT/mapping.yaml]"),
]
Prolific = Annotated[
    Path | None, typer.Option(help="Prolific's demographic export, to join to the listeners.")
]

_OUT = Path("imported")
_TABLES = ("trials", "other_trials", "listeners", "codebook", "audit")


def _add_command(tool: str, what: str, example: str) -> None:
    @command.command(
        tool, help=f"Import {what}.\n\nExample: soundalike import {tool} {example} --out imported"
    )
    def run(files: Files, out: Out = _OUT, mapping: MappingFile = None, prolific: Prolific = None) -> None:
        _import(tool, files, out, mapping, prolific)


_add_command("qualtrics", "a Qualtrics export: CSV, TSV or Excel, with codes or choice text", "survey.csv")
_add_command("jspsych", "jsPsych's output: JSON or CSV, from version 6 on", "data/")
_add_command("webmushra", "webMUSHRA's result files", "results/my_test/mushra.csv")
_add_command("mturk", "a batch of results from Mechanical Turk", "batch_results.csv")
_add_command("praat", "the table of a Praat ExperimentMFC", "allResults.txt")
_add_command("table", "a long or wide table: CSV, TSV or Excel", "ratings.xlsx")


def _import(tool: str, files: list[Path], out: Path, mapping: Path | None, prolific: Path | None) -> None:
    from ...stimuli.files import write_atomically
    from ..exchange.dataset import write_dataset
    from ..exchange.importing.convert import import_dataset, read_export
    from ..exchange.importing.draft import draft_mapping

    written = {out.resolve(), *((out / f"{name}.csv").resolve() for name in _TABLES)}
    if clash := [file for file in (*files, prolific) if file and file.resolve() in written]:
        raise InputError(f"The tables would be written over or into {clash[0]}. Choose another --out.")
    mapping = mapping or out / "mapping.yaml"
    if not mapping.exists():
        write_atomically(mapping, draft_mapping(tool, read_export(tool, files)).encode())
        print(f"Drafted {mapping}. Correct it, then run this command again.")
        return
    dataset, notes = import_dataset(tool, files, mapping, prolific=prolific)
    write_dataset(dataset, out)
    for note in notes:
        warn(note)
    assert dataset.listeners is not None
    included = dataset.listeners["included"]
    print(f"Answers: {len(dataset.trials):,}. Listeners: {len(included):,}. Included: {included.sum():,}.")
    for reason, count in dataset.listeners["reasons"][~included].str.split(";").str[0].value_counts().items():
        print(f"  {reason}: {count:,}")
    print(f"Next: soundalike analyze {as_typed(out / 'trials.csv')} --out report")
