"""Recordings as they travel to a listener: FLAC, which loses nothing and takes about half the bytes."""

import io
from contextlib import suppress

import numpy as np
import soundfile

from ....stimuli.files import write_atomically
from ...study.folder import StudyFolder
from ...study.slots import ANCHOR_CUTOFFS_HZ, SlotRole

_FULL_SCALE = 32768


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


def flac_of(folder: StudyFolder, sha256: str, role: SlotRole) -> bytes:
    """A published recording, filtered if its role is an anchor's. Each is encoded once and then kept."""
    cutoff = ANCHOR_CUTOFFS_HZ.get(role)
    kept = folder.cache / "flac" / (f"{sha256}-{cutoff}.flac" if cutoff else f"{sha256}.flac")
    with suppress(OSError):
        return kept.read_bytes()
    sound = _encoded(folder, sha256, cutoff)
    with suppress(OSError):  # A full disk must not silence the study.
        write_atomically(kept, sound)
    return sound
