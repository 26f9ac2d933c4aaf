"""Telling apart the holders of one listener number.

A restored database gives out numbers again, while their first holders may still have a page open.
"""

import json
import secrets

from ...stimuli.files import write_atomically
from ..study.folder import StudyFolder


class Eras:
    def __init__(self, folder: StudyFolder) -> None:
        self._file = folder.eras
        self._eras: list[tuple[int, str]] = json.loads(self._file.read_bytes()) if self._file.exists() else []

    def begin(self, last_listener: int) -> None:
        """From now on, any higher number is somebody new."""
        self._eras.insert(0, (last_listener, secrets.token_hex(8)))
        write_atomically(self._file, json.dumps(self._eras).encode())

    def of(self, listener_id: int) -> str:
        return next((era for last_listener, era in self._eras if listener_id > last_listener), "")
