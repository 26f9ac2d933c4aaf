"""Receiving a large file.

FastAPI reads a `Form` or `File` parameter before any check has run. So an upload is a PUT whose body is the
file itself, to a route that declares no body: sign-in and role are then checked before a byte is read.
"""

import os
import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import BinaryIO

from fastapi import HTTPException, Request
from fastapi.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect

from ....stimuli.errors import InputError
from ....stimuli.files import RESERVE_BYTES

_BATCH_BYTES = 4 * 2**20


def _write(file: BinaryIO, chunks: Iterable[bytes]) -> None:
    file.writelines(chunks)
    file.flush()
    os.fsync(file.fileno())  # As it comes. A gigabyte in one sync would hold up the answers behind it.


async def receive_file(request: Request, path: Path) -> None:
    """Write the request's body to the new file `path`, whole or not at all.

    The route's `max_body_size` is the limit on its size.
    """
    length = request.headers.get("content-length", "")
    if not length.isdecimal():
        raise HTTPException(411, "An upload must state its size.")
    if int(length) > shutil.disk_usage(path.parent).free - RESERVE_BYTES:
        raise InputError("The server's disk has no room for this file.")
    batch: list[bytes] = []
    size = 0
    file = path.open("xb")
    try:
        with file:
            async for chunk in request.stream():
                batch.append(chunk)
                size += len(chunk)
                if size >= _BATCH_BYTES:
                    await run_in_threadpool(_write, file, batch)
                    batch, size = [], 0
            await run_in_threadpool(_write, file, batch)
    except BaseException as error:
        path.unlink()
        if isinstance(error, ClientDisconnect):
            raise InputError("The connection was lost during the upload.") from error
        raise
