"""The `soundalike` command."""

import io
import sys
from importlib import import_module

import typer

from ...stimuli.errors import InputError, UnavailableError
from .arguments import with_shared_options

COMMANDS = (
    *("demo", "lab", "init", "translate", "check", "serve", "simulate", "export", "backup", "restore"),
    *("import_", "analyze", "fit", "power"),
    *("embed", "score", "clone", "accent"),
)
"""Modules of this package. Each has a `command`: a function, or a `Typer` of subcommands."""

cli = typer.Typer(
    help="Listening experiments on voice clones, from recordings to a report.",
    epilog="Example: soundalike demo",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)

for module in COMMANDS:
    command = import_module(f".{module}", __package__).command
    if isinstance(command, typer.Typer):
        cli.add_typer(command, name=module.rstrip("_"))
    else:
        cli.command(module)(command)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        # Windows would write a file or a pipe in a code page that has no "−" and no Chinese.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        with_shared_options(cli)(prog_name="soundalike")
    except (InputError, UnavailableError) as error:
        sys.exit(str(error))
    except OSError as error:
        sys.exit(f"{error.filename}: {error.strerror}." if error.filename else error.strerror or str(error))


if __name__ == "__main__":
    main()
