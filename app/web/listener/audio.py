"""A listener's audio. No URL, header, size or byte beyond the sound tells one recording from another."""

import asyncio
import re
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from fastapi import APIRouter, HTTPException, Request, Response

from ....stimuli import headphones
from ....stimuli.audio import wav_bytes
from ...store.listening.progress import step_at
from ...store.store import Store
from ...study.runs.steps import Step
from ..site import CurrentSite
from .compression import flac_on_page
from .routes import Position
from .visitors import listener_of

router = APIRouter()
_THREADS = ThreadPoolExecutor(2, "audio")
"""Few, so that a rush of sounds cannot crowd out the thread that saves answers."""
_RANGE = re.compile(r"bytes=(\d{0,12})-(\d{0,12})")


class _Sound(NamedTuple):
    content: bytes
    media_type: str


def _in_ranges(request: Request, sound: bytes, media_type: str) -> Response:
    """Safari plays nothing without byte ranges. `FileResponse` has them, but adds an ETag and a date."""
    headers = {"accept-ranges": "bytes"}
    asked = _RANGE.fullmatch(request.headers.get("range", ""))
    if not asked or not any(asked.groups()):
        return Response(sound, headers=headers, media_type=media_type)
    first, last = asked.groups()
    start = int(first) if first else max(0, len(sound) - int(last))
    stop = min(len(sound), int(last) + 1) if first and last else len(sound)
    if start >= stop:
        return Response(status_code=416, headers={"content-range": f"bytes */{len(sound)}"})
    headers["content-range"] = f"bytes {start}-{stop - 1}/{len(sound)}"
    return Response(sound[start:stop], 206, headers, media_type)


def _synthesised(step: Step, seed: int) -> bytes:
    sound = (
        headphones.TESTS[step.part](step.expected, seed) if step.expected else headphones.volume_noise(seed)
    )
    return wav_bytes(sound, headphones.RATE)


def _sound(store: Store, listener_id: int, position: int, slot: int) -> _Sound:
    with store.read() as transaction:
        found = step_at(transaction, listener_id, position)
    if found:
        design, step = found
        if slot < len(step.slots):
            page = [(design.recordings[each.recording].sha256, each.role) for each in step.slots]
            return _Sound(flac_on_page(store.folder, page, slot), "audio/flac")
        if slot == 0 and step.seed is not None:
            return _Sound(_synthesised(step, step.seed), "audio/wav")
    raise HTTPException(404, "There is no such sound.")


@router.get("/audio/{key}/{position}/{slot}", response_class=Response)
async def audio(
    site: CurrentSite, request: Request, key: str, position: Position, slot: Position
) -> Response:
    fetching = _THREADS.submit(_sound, site.store, listener_of(site, request, key), position, slot)
    return _in_ranges(request, *await asyncio.wrap_future(fetching))
