"""Results kept by what they were computed from: the audio's content, the settings and the model."""

import hashlib
import io
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...stimuli.audio import Samples, read_audio
from ...stimuli.files import write_atomically
from ...stimuli.progress import Progress
from .tokens import SAMPLE_RATE

Result = dict[str, NDArray[Any]]


def digest(*parts: object) -> str:
    return hashlib.sha256("\n".join(map(str, parts)).encode()).hexdigest()[:20]


@dataclass(frozen=True)
class Clip:
    """A recording, or several end to end. Equal content makes equal objects."""

    sha256: str
    paths: tuple[str, ...] = field(compare=False)

    @classmethod
    def each(cls, recordings: pd.DataFrame) -> list["Clip"]:
        return [cls(*pair) for pair in zip(recordings["sha256"], zip(recordings["path"]), strict=True)]

    @classmethod
    def joined(cls, recordings: pd.DataFrame) -> "Clip":
        return cls("+".join(recordings["sha256"]), tuple(recordings["path"]))

    def read(self) -> Samples:
        return np.concatenate([read_audio(Path(path), SAMPLE_RATE)[0] for path in self.paths])


@dataclass(frozen=True)
class Cache:
    folder: Path
    progress: Progress

    def results(
        self, recipe: str, wanted: Sequence[Clip], compute: Callable[[list[Clip]], Iterator[Result]]
    ) -> dict[Clip, Result]:
        """`compute` is called only if something is missing, and what it yields is kept as it comes."""
        paths = {audio: self.folder / "acoustics" / f"{digest(recipe, audio.sha256)}.npz" for audio in wanted}
        results = {audio: result for audio, path in paths.items() if (result := _load(path))}
        if missing := [audio for audio in paths if audio not in results]:
            self.progress(0, len(missing))
            for done, (audio, result) in enumerate(zip(missing, compute(missing), strict=True), start=1):
                buffer = io.BytesIO()
                np.savez(buffer, allow_pickle=False, **result)
                write_atomically(paths[audio], buffer.getvalue())
                results[audio] = result
                self.progress(done, len(missing))
        return results


def _load(path: Path) -> Result | None:
    try:
        return dict(np.load(io.BytesIO(path.read_bytes())))
    except (FileNotFoundError, EOFError, ValueError, BadZipFile):
        return None
