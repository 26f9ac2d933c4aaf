from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from .arguments import Port
from .console import progress, warn

_HOST = "127.0.0.1"


def command(
    path: Annotated[Path, Argument(metavar="[DIR]", help="Where to make it.")] = Path("demo-study"),
    port: Port = 8000,
    serve: Annotated[bool, Option(help="Whether to serve it afterwards.")] = True,
) -> None:
    """Make a rehearsal from synthetic speech, fill it with simulated listeners, analyse it and serve it.

    Example: soundalike demo
    """
    from ..rehearsal.crowd import simulate
    from ..rehearsal.demo import is_demo, make_demo, make_report, missing_listeners
    from ..study.folder import StudyFolder
    from ..web.launch import Network, free_port, launch
    from ..workspace.study import load_checked

    if serve:
        free_port(_HOST, port)  # A busy one is refused now, not after the analysis.
    folder = StudyFolder(path)
    if is_demo(folder):
        warn(f"Using the demo that is already in {path}.")
    else:
        with progress("Standardising audio") as report:
            make_demo(folder, report)
    if missing := missing_listeners(folder):
        with progress("Simulating listeners") as report:
            simulate(path, missing, progress=report)
    warn("Analysing the simulated answers.")
    print(f"Report:    {make_report(folder).resolve().as_uri()}")
    if serve:
        launch(load_checked(path), Network(_HOST, port))
