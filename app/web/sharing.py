"""A public HTTPS address for this computer, through Tailscale Funnel."""

import json
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ...stimuli.errors import UnavailableError

_MAC_APP = Path("/Applications/Tailscale.app/Contents/MacOS/Tailscale")
"""The Mac app does not put its command on PATH."""
_APPROVAL_SECONDS = 600
_HINT_SECONDS = 5
_NOT_READY = {
    "NeedsLogin": "You are not signed in to Tailscale. Sign in in its app, or run `tailscale up`.",
    "NeedsMachineAuth": "Your Tailscale administrator has yet to approve this computer.",
    "Stopped": "Tailscale is turned off. Connect in its app, or run `tailscale up`.",
}


def _program() -> str:
    if program := shutil.which("tailscale") or shutil.which(_MAC_APP):
        return program
    raise UnavailableError(
        "--share needs Tailscale, which is not installed. "
        "Get it from https://tailscale.com/download, sign in, and try again."
    )


def _ask(program: str, *question: str) -> dict[str, Any]:
    try:
        done = subprocess.run(
            [program, *question, "--json"], capture_output=True, encoding="utf-8", timeout=30
        )
        if done.returncode == 0:
            return dict(json.loads(done.stdout) or {})
        why = done.stderr.strip()
    except (subprocess.TimeoutExpired, ValueError) as error:
        why = str(error)
    raise UnavailableError(f"Tailscale does not answer. Start its app, and try again. It said: {why}")


def _host_name(program: str) -> str:
    status = _ask(program, "status")
    if (state := status.get("BackendState")) != "Running":
        raise UnavailableError(
            _NOT_READY.get(str(state), f"Tailscale is not ready ({state}). Try again shortly.")
        )
    if name := str((status.get("Self") or {}).get("DNSName", "")).rstrip("."):
        return name
    raise UnavailableError(
        "This computer has no Tailscale name. Turn on MagicDNS in Tailscale's admin console."
    )


def _configurations(program: str, host: str) -> list[dict[str, Any]]:
    """Those that serve this host's HTTPS port, in the background or from a running command."""
    status = _ask(program, "funnel", "status")
    every = [status, *(status.get("Foreground") or {}).values()]
    return [each for each in every if f"{host}:443" in (each.get("Web") or {})]


def _wait_until_open(program: str, host: str, funnel: subprocess.Popen[bytes]) -> None:
    began, hinted = time.monotonic(), False
    while not any(
        (each.get("AllowFunnel") or {}).get(f"{host}:443") for each in _configurations(program, host)
    ):
        waited = time.monotonic() - began
        if funnel.poll() is not None or waited > _APPROVAL_SECONDS:
            raise UnavailableError(
                "Tailscale did not open the public link; its own words are above. Funnel and HTTPS must be "
                "allowed for your account. On Linux, first run `sudo tailscale set --operator=$USER`."
            )
        if waited > _HINT_SECONDS and not hinted:
            print(
                "Waiting for Tailscale. If it shows a link above, open it and allow Funnel.", file=sys.stderr
            )
            hinted = True
        time.sleep(0.3)


@contextmanager
def shared(port: int) -> Iterator[str]:
    """The public address of `port` on this computer. Tailscale closes it when its command ends."""
    program = _program()
    host = _host_name(program)
    if _configurations(program, host):
        raise UnavailableError(
            f"Tailscale already serves something at https://{host}. Stop the program that shares it, or run "
            "`tailscale funnel --https=443 off`. To share several studies at once, use `soundalike lab`."
        )
    with subprocess.Popen(
        [program, "funnel", str(port)], stdin=subprocess.DEVNULL, stdout=sys.stderr
    ) as funnel:
        try:
            _wait_until_open(program, host, funnel)
            yield f"https://{host}"
        finally:
            funnel.terminate()
