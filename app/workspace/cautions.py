"""What would spoil a study of clones although it can run, and is best known before listeners are paid."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...analysis.error_rates import language_of
from ...stimuli.audio import read_audio
from ...stimuli.listing import a_few
from ...stimuli.manifest import ORIGINAL
from ..study.recording import Recording
from ..study.screening import SPOKEN_LANGUAGES
from .study import Study

SAME_LENGTH_SECONDS = 0.1
"""An MP3 encoder pads a copy by less than this."""
SAME_WAVEFORM = 0.98
"""A correlation. Re-encoding keeps more than this, and a vocoder, which makes its own phase, far less."""
COMPARED_RATE = 8000
COMPARED_SECONDS = 3
SCRIPTS = {"zh": "Chinese", "ja": "Japanese", None: "another script"}


class _Compared(NamedTuple):
    path: Path
    sha256: str
    """So that a file with new audio is compared again."""


def cautions(study: Study) -> Iterator[str]:
    recordings = list(study.design.recordings.values())
    yield from _copies(study)
    yield from _repeated_audio(recordings)
    yield from _enrolled_sentences(recordings)
    yield from _foreign_texts(study, recordings)


def _copies(study: Study) -> Iterator[str]:
    recordings = study.design.recordings
    paths = study.recordings[["recording", "path"]].to_numpy()
    sounds = {id: _Compared(Path(path), recordings[id].sha256) for id, path in paths}
    real = {each.sha256: each.id for each in recordings.values() if each.system == ORIGINAL}
    clones = [each for each in recordings.values() if each.system != ORIGINAL and each.role == "test"]
    copies = {clone.id: real[clone.sha256] for clone in clones if clone.sha256 in real}
    for original, clone in study.pairs[["original", "clone"]].to_numpy():
        as_long = abs(recordings[original].seconds - recordings[clone].seconds) < SAME_LENGTH_SECONDS
        if as_long and clone not in copies and _same_waveform(sounds[original], sounds[clone]):
            copies[clone] = original
    if copies:
        pairs = a_few([f"{clone} = {original}" for clone, original in copies.items()])
        yield (
            f"A clone is the same audio as an original: {pairs}. Unless it is meant as a control, "
            "replace it, or its system will be rated as perfect."
        )


@lru_cache(maxsize=20_000)  # The editor asks each time that its page is shown.
def _same_waveform(one: _Compared, other: _Compared) -> bool:
    """Whatever their level, and although one may start a little later."""
    first, second = (
        read_audio(each.path, COMPARED_RATE)[0][: COMPARED_SECONDS * COMPARED_RATE] for each in (one, other)
    )
    size = 2 * COMPARED_SECONDS * COMPARED_RATE
    at_each_delay = np.fft.irfft(np.fft.rfft(first, size) * np.fft.rfft(second, size).conj())
    return bool(np.abs(at_each_delay).max() > SAME_WAVEFORM * np.linalg.norm(first) * np.linalg.norm(second))


def _repeated_audio(recordings: list[Recording]) -> Iterator[str]:
    systems: defaultdict[str, set[str]] = defaultdict(set)
    for recording in recordings:
        if recording.system != ORIGINAL and recording.role == "test":
            systems[recording.sha256].add(recording.system)
    for alike in sorted({tuple(sorted(names)) for names in systems.values() if len(names) > 1})[:3]:
        yield f"The systems {a_few(alike)} share the very same audio. Keep one of them in stimuli.csv."


def _enrolled_sentences(recordings: list[Recording]) -> Iterator[str]:
    enrolled = {(each.speaker, each.sentence) for each in recordings if each.role == "enrolment"}
    speakers = {
        clone.speaker
        for clone in recordings
        if clone.system != ORIGINAL and clone.role == "test"
        if clone.value("enrolment_overlap").lower() == "true" or (clone.speaker, clone.sentence) in enrolled
    }
    if speakers:
        yield (
            f"Test sentences of {a_few(sorted(speakers))} were in the enrolment audio, which flatters their "
            "clones. Clone them from other recordings, with the role enrolment."
        )


def _foreign_texts(study: Study, recordings: list[Recording]) -> Iterator[str]:
    screening = study.settings.screening
    admitted = screening.language or SPOKEN_LANGUAGES.get(study.settings.languages[0])
    asked = any("{language}" in criterion.prompt["en"] for criterion in screening.eligibility)
    texts = {each.value("text") for each in recordings if each.role == "test"} - {""}
    if not (asked and texts and admitted and admitted["en"].casefold() == "english"):
        return
    language, count = Counter(map(language_of, texts)).most_common(1)[0]
    if language != "en":
        yield (
            f"{count} of the {len(texts)} texts are in {SCRIPTS[language]}, but the screening admits only "
            "speakers of English. Set `languages` or `screening.language` in study.yaml."
        )
