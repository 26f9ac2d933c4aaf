"""Running a study or a lab under uvicorn."""

import gc
import ipaddress
import os
import signal
import socket
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import urlsplit

import uvicorn
from fastapi import FastAPI

from ...stimuli.errors import InputError
from ..store.dashboard.accounts import sign_in_token
from ..store.engines import URL_VARIABLE, postgres_url
from ..store.store import Store
from ..study.checking.going_live import RECRUITERS, address_check, can_recruit, require_own_consent
from ..study.folder import StudyFolder
from ..study.settings import Settings
from ..workspace.publishing import Ask, undecided_notes
from ..workspace.serving import open_for_listeners
from ..workspace.study import Study
from .lab.application import LabApplication
from .lab.hosting import Lab
from .server import create_app
from .sharing import shared

_FOLDER, _PUBLIC_URL = "_SOUNDALIKE_FOLDER", "_SOUNDALIKE_PUBLIC_URL"
"""How each worker process learns what to serve."""
_LOOPBACK = "127.0.0.1"


@dataclass(frozen=True)
class Network:
    """Where a server listens, and how visitors reach it."""

    host: str = _LOOPBACK
    port: int = 8000
    workers: int = 1
    public_url: str | None = None
    trusted_proxies: Sequence[str] = ()
    share: bool = False

    @property
    def base_url(self) -> str:
        if self.public_url:
            return self.public_url.rstrip("/")
        if self.host in ("0.0.0.0", "::"):
            return f"http://{socket.gethostname()}:{self.port}"
        return f"http://[{self.host}]:{self.port}" if ":" in self.host else f"http://{self.host}:{self.port}"

    def checked(self) -> "Network":
        """With the port that 0 stands for."""
        if self.share and (self.public_url or self.trusted_proxies or self.host != _LOOPBACK):
            raise InputError(
                "--share finds its own address. Leave out --host, --public-url and --trusted-proxy."
            )
        if self.public_url and not (
            (url := urlsplit(self.public_url)).scheme in ("http", "https") and url.netloc
        ):
            raise InputError("--public-url must be a whole address, such as https://lab.example.org/study.")
        for proxy in self.trusted_proxies:
            try:
                ipaddress.ip_network(proxy)
            except ValueError as error:
                raise InputError(
                    f"--trusted-proxy: {error}. Give one such as 127.0.0.1 or 10.0.0.0/24."
                ) from error
        return replace(self, port=free_port(self.host, self.port))


def free_port(host: str, port: int) -> int:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        with socket.create_server((host, port), family=family) as probe:
            return int(probe.getsockname()[1])
    except OSError as error:
        raise InputError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Try another --port or --host."
        ) from error


@contextmanager
def _reachable(network: Network) -> Iterator[Network]:
    # Being stopped, or losing the terminal, would otherwise end the process at once and leave the link open.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) == signal.SIG_DFL:  # Not under nohup.
        signal.signal(signal.SIGHUP, lambda *_: signal.raise_signal(signal.SIGTERM))
    if network.share:
        with shared(network.port) as url:
            # Visitors arrive from Tailscale on this computer, which overwrites any address that they claim.
            yield replace(network, public_url=url, trusted_proxies=[_LOOPBACK])
    else:
        yield network


def _run(app: LabApplication | str, network: Network) -> None:
    gc.freeze()  # Or each full collection walks everything imported, and holds every answer for 0.1 s.
    uvicorn.run(
        app,
        factory=isinstance(app, str),
        host=network.host,
        port=network.port,
        workers=network.workers,
        ws="none",
        log_level="warning",
        access_log=False,  # It would hold listeners' addresses and tokens.
        server_header=False,
        proxy_headers=bool(network.trusted_proxies),
        forwarded_allow_ips=list(network.trusted_proxies),
        timeout_keep_alive=75,
        timeout_graceful_shutdown=5,
    )


def worker() -> FastAPI:
    store = Store(StudyFolder(Path(os.environ[_FOLDER])), write=True)
    app = create_app(store, os.environ[_PUBLIC_URL] or None)
    app.router.add_event_handler("shutdown", store.close)
    gc.freeze()
    return app


def announcement(settings: Settings, base_url: str, token: str) -> list[str]:
    """The lines that `serve` prints. A link that listeners could not open is not offered for recruiting."""
    recruitment = settings.recruitment
    recruits = can_recruit(base_url, recruitment.mode)
    lines = [
        f"Listeners: {base_url}/{recruitment.link_query if recruits else ''}",
        f"Dashboard: {base_url}/dashboard/sign-in?token={token}",
    ]
    why_not = address_check(base_url, recruitment.mode).message
    if not recruits and recruitment.mode in RECRUITERS:
        lines.append(f"There is no link for {RECRUITERS[recruitment.mode]} yet. {why_not}")
    elif not recruits and not settings.rehearsal:
        lines.append(why_not)
    return lines


def launch(study: Study, network: Network, ask: Ask | None = None) -> None:
    """Publish the study's design, print its links, and serve until stopped."""
    if network.workers > 1 and not postgres_url(study.folder):
        raise InputError(
            f"More than one worker needs PostgreSQL. Set {URL_VARIABLE}, or leave out --workers."
        )
    network = network.checked()
    if network.share:
        require_own_consent(study.settings)
    with open_for_listeners(study, ask) as store:
        token = sign_in_token(store)
        for note in undecided_notes(store):
            print(note, file=sys.stderr)
    with _reachable(network) as network:
        print(*announcement(study.settings, network.base_url, token), sep="\n", flush=True)
        os.environ.update({_FOLDER: str(study.folder.root), _PUBLIC_URL: network.public_url or ""})
        _run(f"{__name__}:worker", network)


def launch_lab(root: Path, network: Network) -> None:
    if network.workers > 1:
        raise InputError("A lab is one process. Leave out --workers, or give a large study its own `serve`.")
    with _reachable(network.checked()) as network, Lab(root, network.public_url) as lab:
        print(f"Listeners: {network.base_url}/s/NAME/")
        print(f"Dashboard: {network.base_url}/dashboard/sign-in?token={sign_in_token(lab.store)}", flush=True)
        _run(LabApplication(lab), network)
