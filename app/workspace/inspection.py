"""Checking that a study's audio is fit to play, without reading again what has not changed."""

import hashlib
import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ...stimuli import audio
from ...stimuli.decoding import AudioError
from ...stimuli.files import replacing

_LOUDNESS_TOLERANCE = 1.0
_REMEDY = "Recordings enter a study through `soundalike init`, which standardises them."


class AudioFacts(NamedTuple):
    problem: str = ""
    """The rest of a sentence that begins with the file's name."""
    sha256: str = ""
    seconds: float = 0.0


class Inspector:
    def __init__(
        self, root: Path, sample_rate: int | None, loudness: float | None, cache: Path | None
    ) -> None:
        self.root = root.resolve()
        self.sample_rate = sample_rate
        self.loudness = loudness
        self.file = cache / "recordings.json" if cache else None
        self.known: dict[str, AudioFacts] = {}
        self.seen: dict[str, AudioFacts] = {}
        if self.file:
            with suppress(OSError, ValueError, TypeError, AttributeError):  # A lost cache costs only time.
                self.known = {
                    key: AudioFacts(*row) for key, row in json.loads(self.file.read_bytes()).items()
                }

    def inspect(self, path: Path) -> AudioFacts:
        try:
            path = path.resolve(strict=True)
        except (OSError, RuntimeError):
            return AudioFacts("does not exist. Paths are relative to the table's folder.")
        if not path.is_relative_to(self.root):
            return AudioFacts(f"is outside the study's folder. {_REMEDY}")
        key = self._key(path)
        self.seen[key] = self.known.get(key) or self._listen(path)
        return self.seen[key]

    def vouch_for(self, made: Mapping[Path, AudioFacts]) -> None:
        """Remember files that were just standardised, so that no command has to measure them again."""
        self.seen = self.known | {self._key(path.resolve()): facts for path, facts in made.items()}
        self.remember()

    def _key(self, path: Path) -> str:
        status = path.stat()
        loudness = self.loudness and float(self.loudness)
        stamp = (status.st_size, status.st_mtime_ns, status.st_ctime_ns, self.sample_rate, loudness)
        return f"{path.relative_to(self.root)} {stamp}"

    def remember(self) -> None:
        if self.file and self.seen != self.known:
            with suppress(OSError), replacing(self.file) as file:
                file.write(json.dumps(self.seen).encode())

    def _listen(self, path: Path) -> AudioFacts:
        try:
            samples, rate = audio.read_audio(path)
        except AudioError as error:
            return AudioFacts(error.fault)
        data = path.read_bytes()
        return AudioFacts(
            self._fault(data, samples, rate), hashlib.sha256(data).hexdigest(), len(samples) / rate
        )

    def _fault(self, data: bytes, samples: audio.Samples, rate: int) -> str:
        measured = audio.loudness_of(samples, rate)
        if measured < audio.SILENCE_LUFS:
            return "is silent. Replace it, or remove its row."
        if self.sample_rate not in (None, rate):
            return f"is at {rate} Hz, but the study is at {self.sample_rate} Hz. {_REMEDY}"
        if data != audio.wav_bytes(samples, rate):
            return f"is not a mono 16-bit WAV file without tags. {_REMEDY}"
        if self.loudness is None or abs(measured - self.loudness) <= _LOUDNESS_TOLERANCE:
            return ""
        if measured < self.loudness and abs(samples).max() > audio.PEAK * 0.999:
            return ""  # It is as loud as it can be without clipping.
        return f"is at {measured:.0f} LUFS, but the study is at {self.loudness:g} LUFS. {_REMEDY}"
