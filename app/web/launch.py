"""Running the web application under uvicorn."""

import gc
import ipaddress
import os
import socket
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import urlsplit

import uvicorn
from fastapi import FastAPI

from ...stimuli.errors import InputError
from ..store.dashboard.accounts import sign_in_token
from ..store.engines import URL_VARIABLE, postgres_url
from ..store.store import Store
from ..study.folder import StudyFolder
from ..workspace.serving import open_for_listeners
from ..workspace.study import Study
from .server import create_app

_FOLDER, _PUBLIC_URL = "_SOUNDALIKE_FOLDER", "_SOUNDALIKE_PUBLIC_URL"
"""How each worker process learns what to serve."""


def worker() -> FastAPI:
    store = Store(StudyFolder(Path(os.environ[_FOLDER])), write=True)
    app = create_app(store, os.environ[_PUBLIC_URL] or None)
    app.router.add_event_handler("shutdown", store.close)
    gc.freeze()  # Or each full collection walks everything imported, and holds every answer for 0.1 s.
    return app


def free_port(host: str, port: int) -> int:
    try:
        with socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        ) as probe:
            return int(probe.getsockname()[1])
    except OSError as error:
        raise InputError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Try another --port or --host."
        ) from error


def _check_options(folder: StudyFolder, workers: int, public_url: str | None, proxies: Sequence[str]) -> None:
    if workers > 1 and not postgres_url(folder):
        raise InputError(
            f"More than one worker needs PostgreSQL. Set {URL_VARIABLE}, or leave out --workers."
        )
    if public_url and not ((url := urlsplit(public_url)).scheme in ("http", "https") and url.netloc):
        raise InputError("--public-url must be a whole address, such as https://lab.example.org/study.")
    for proxy in proxies:
        try:
            ipaddress.ip_network(proxy)
        except ValueError as error:
            raise InputError(
                f"--trusted-proxy: {error}. Give one such as 127.0.0.1 or 10.0.0.0/24."
            ) from error


def launch(
    study: Study,
    host: str,
    port: int,
    workers: int = 1,
    public_url: str | None = None,
    trusted_proxies: Sequence[str] = (),
) -> None:
    """Publish the study's design, print its links, and serve until stopped."""
    _check_options(study.folder, workers, public_url, trusted_proxies)
    port = free_port(host, port)
    with open_for_listeners(study) as store:
        token = sign_in_token(store)
    name = socket.gethostname() if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    base = (public_url or f"http://{name}:{port}").rstrip("/")
    print(f"Listeners: {base}/{study.settings.recruitment.link_query}")
    print(f"Dashboard: {base}/dashboard/sign-in?token={token}", flush=True)
    os.environ.update({_FOLDER: str(study.folder.root), _PUBLIC_URL: public_url or ""})
    uvicorn.run(
        f"{__name__}:worker",
        factory=True,
        host=host,
        port=port,
        workers=workers,
        ws="none",
        log_level="warning",
        access_log=False,  # It would hold listeners' addresses and tokens.
        server_header=False,
        proxy_headers=bool(trusted_proxies),
        forwarded_allow_ips=list(trusted_proxies),
        timeout_keep_alive=75,
        timeout_graceful_shutdown=5,
    )
