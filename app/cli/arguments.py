"""Arguments that several commands share."""

import os
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option, Typer
from typer.main import get_command

from ..exchange.formats.files import ENCODING_VARIABLE

StudyPath = Annotated[Path, Argument(metavar="DIR", help="The study folder.")]
Port = Annotated[int, Option(min=0, max=65535, help="0 picks a free one.")]


def _name_encoding(encoding: str | None) -> None:
    if encoding:
        os.environ[ENCODING_VARIABLE] = encoding


def _shared_options(
    encoding: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="Of files that are not Unicode, such as windows-1252 or gb18030.",
            callback=_name_encoding,
            expose_value=False,
        ),
    ] = None,
) -> None:
    """Never called. Typer reads the options from its signature."""


def with_shared_options(cli: Typer) -> Any:
    """The command line, with `--encoding` on each command, since any of them may read a user's file."""
    holder = Typer(add_completion=False)
    holder.command()(_shared_options)
    options = get_command(holder).params

    def add_to(command: Any) -> Any:
        if hasattr(command, "commands"):
            for inner in command.commands.values():
                add_to(inner)
        else:
            command.params = [*command.params, *options]
        return command

    return add_to(get_command(cli))
