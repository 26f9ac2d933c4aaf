from pathlib import Path
from typing import Annotated

from typer import Argument

from .arguments import Port
from .network import Host, PublicUrl, Share, TrustedProxies, Workers


def command(
    folder: Annotated[Path, Argument(metavar="DIR", help="The lab's folder. It is made if need be.")],
    host: Host = "127.0.0.1",
    port: Port = 8000,
    workers: Workers = 1,
    public_url: PublicUrl = None,
    trusted_proxy: TrustedProxies = None,
    share: Share = False,
) -> None:
    """Serve every study in a folder, and make new ones in the browser. Listeners are at /s/NAME/.

    Example: soundalike lab my-lab
    """
    from ..web.launch import Network, launch_lab

    launch_lab(folder, Network(host, port, workers, public_url, trusted_proxy or [], share))
