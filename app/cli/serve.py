from .arguments import Port, StudyPath
from .edits import Edits, asker
from .network import Host, PublicUrl, Share, TrustedProxies, Workers


def command(
    folder: StudyPath,
    host: Host = "127.0.0.1",
    port: Port = 8000,
    workers: Workers = 1,
    public_url: PublicUrl = None,
    trusted_proxy: TrustedProxies = None,
    share: Share = False,
    edits: Edits = None,
) -> None:
    """Serve a study: listeners at /, experimenters at /dashboard.

    Example: soundalike serve my-study
    """
    from ..web.launch import Network, launch
    from ..workspace.study import load_checked

    network = Network(host, port, workers, public_url, trusted_proxy or [], share)
    launch(load_checked(folder), network, asker(edits))
