"""A real server process on loopback."""

import socket
import subprocess
import tempfile
import time

import httpx

from soundalike.app.store.listening.progress import step_at
from soundalike.app.store.store import Store
from support.command import SOUNDALIKE


class Server:
    """Use as a context manager. `url` ends with a slash; `kill` then `start` restarts on the same port."""

    command = "serve"

    def __init__(self, folder, *options, port=0, **process_options):
        self.folder, self.options, self.port = folder, [*map(str, options)], port
        self._process_options = process_options
        self._log = tempfile.TemporaryFile("a+")  # noqa: SIM115

    def start(self):
        if not self.port:
            self.port = free_port()
        command = [*SOUNDALIKE, self.command, self.folder.root, "--port", str(self.port), *self.options]
        self.process = subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=self._log, text=True, **self._process_options
        )
        printed = [self.process.stdout.readline() for _ in range(2)]
        assert all(printed), self.log
        self.listener_link, self.sign_in_link = (line.split()[1] for line in printed)
        self.url = f"http://127.0.0.1:{self.port}/"
        deadline = time.monotonic() + 120
        while time.monotonic() < deadline and self.process.poll() is None:
            try:
                httpx.get(self.url + "health", verify=False).raise_for_status()
                return self
            except httpx.TransportError:
                time.sleep(0.05)
        self.kill()
        raise AssertionError(self.log)

    @property
    def log(self):
        self._log.seek(0)
        return self._log.read()

    def kill(self):
        self.process.kill()
        self.process.communicate()

    def stop(self):
        if self.process.poll() is None:
            self.process.terminate()
            self.process.communicate(timeout=30)

    def __enter__(self):
        return self.start()

    def __exit__(self, *exception):
        self.stop()


class LabServer(Server):
    """`soundalike lab`, for a `LabFolder`."""

    command = "lab"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def stored_step(folder, key, position):
    """What the server hides from a listener: the step's kind, recordings and `expected` answer."""
    with Store(folder) as store, store.read() as transaction:
        return step_at(transaction, int(key.partition("-")[0]), position)[1]
