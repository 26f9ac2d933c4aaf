"""Recordings as they travel to a listener: FLAC, which loses nothing and takes about half the bytes."""

import io
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache

import numpy as np
import soundfile

from ....stimuli.errors import InputError
from ....stimuli.files import write_atomically
from ...study.folder import StudyFolder
from ...study.slots import ANCHOR_CUTOFFS_HZ, SlotRole

_FULL_SCALE = 32768
# A FLAC file (RFC 9639) is a marker, the stream's description, further blocks, and then the sound.
_DESCRIPTION_END = 42
_PADDING_TYPE = b"\x01"
_BLOCK_HEADER_BYTES = 4
_MOST_BLOCK_BYTES = 2**24 - 1


def _encoded(folder: StudyFolder, sha256: str, cutoff: int | None) -> bytes:
    """Only the samples are copied, so no tag of the file reaches the listener."""
    samples, rate = soundfile.read(folder.played(sha256), dtype="float32")
    if cutoff:
        from ....stimuli.low_pass import low_pass  # SciPy's filters take a second to import.

        samples = low_pass(samples, rate, cutoff)
    whole_numbers = np.rint(samples * _FULL_SCALE).clip(-_FULL_SCALE, _FULL_SCALE - 1).astype(np.int16)
    file = io.BytesIO()
    soundfile.write(file, whole_numbers, rate, format="FLAC")
    return file.getvalue()


def _flac_of(folder: StudyFolder, sha256: str, role: SlotRole) -> bytes:
    """A published recording, filtered if its role is an anchor's. Each is encoded once and then kept."""
    cutoff = ANCHOR_CUTOFFS_HZ.get(role)
    kept = folder.cache / "flac" / (f"{sha256}-{cutoff}.flac" if cutoff else f"{sha256}.flac")
    with suppress(OSError):
        return kept.read_bytes()
    sound = _encoded(folder, sha256, cutoff)
    # A full disk must not silence the study, nor must Windows when another request has the file open.
    with suppress(OSError, InputError):
        write_atomically(kept, sound)
    return sound


@lru_cache(maxsize=2**16)
def _size_of(folder: StudyFolder, sha256: str, role: SlotRole) -> int:
    return len(_flac_of(folder, sha256, role))


def _padding(size: int) -> bytes:
    """A block that every player skips."""
    return _PADDING_TYPE + size.to_bytes(_BLOCK_HEADER_BYTES - 1) + bytes(size)


def flac_on_page(folder: StudyFolder, page: Sequence[tuple[str, SlotRole]], slot: int) -> bytes:
    """One of a page's sounds, each of which is given as its recording's SHA-256 and its role.

    Sizes would show which sound X repeats, and which are the hidden reference and the anchors. So padding
    makes all of a page's files equally large, and is divided differently in each, so that no two are equal.
    """
    sound = _flac_of(folder, *page[slot])
    longest = max(_size_of(folder, *each) for each in page)
    blocks = [_padding(slot)]
    missing = longest - len(sound) + len(page) - slot
    for _ in range(longest // _MOST_BLOCK_BYTES + 1):  # The same number for every sound of the page.
        size = min(missing, _MOST_BLOCK_BYTES)
        blocks.append(_padding(size))
        missing -= size
    return b"".join([sound[:_DESCRIPTION_END], *blocks, sound[_DESCRIPTION_END:]])
