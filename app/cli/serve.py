from typing import Annotated

from typer import Option

from .arguments import Port, StudyPath


def command(
    folder: StudyPath,
    host: Annotated[str, Option(help="0.0.0.0 opens the study to your network.")] = "127.0.0.1",
    port: Port = 8000,
    workers: Annotated[int, Option(min=1, max=64, help="More than one needs PostgreSQL.")] = 1,
    public_url: Annotated[
        str | None, Option(help="The address that listeners use, behind a proxy. It may have a path.")
    ] = None,
    trusted_proxy: Annotated[
        list[str] | None, Option(help="An address or network whose X-Forwarded headers are believed.")
    ] = None,
) -> None:
    """Serve a study: listeners at /, experimenters at /dashboard.

    Example: soundalike serve my-study
    """
    from ..web.launch import launch
    from ..workspace.study import load_checked

    launch(load_checked(folder), host, port, workers, public_url, trusted_proxy or [])
