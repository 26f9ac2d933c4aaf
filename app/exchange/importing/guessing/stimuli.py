"""Guesses at the labels that the names of stimuli hold."""

import posixpath
from pathlib import PurePosixPath

from .....stimuli.manifest import ORIGINAL
from .....stimuli.patterns import Pattern
from .....stimuli.proposal import REAL_SPEECH, propose_patterns
from ..export import Export
from .common import Guess, distinct

_ALSO_REAL = ("target", "source")
"""What voice conversion tests call the real recordings of the two speakers."""


def _values(export: Export, guesses: list[Guess], field: str) -> list[str]:
    """What a field holds in the test entries that take it from one column."""
    tested = [guess for guess in guesses if guess.likely and "kind" not in guess.entry]
    columns = {
        name for guess in tested if (name := str(guess.entry.get(field, "")).strip("{}")) in export.rows
    }
    return sorted({value for name in columns for value in distinct(export.rows[name])})


def stimulus_pattern(export: Export, guesses: list[Guess]) -> str | None:
    """For stimuli that are named like a folder of audio, and that no column gives a system."""
    names = _values(export, guesses, "stimulus")
    labelled = any({"system", "first_system", "tested_system"} & guess.entry.keys() for guess in guesses)
    if labelled or len(names) < 2:
        return None
    folder = posixpath.dirname(posixpath.commonprefix(names))
    files = [name.removeprefix(folder).lstrip("/") for name in names]
    if not all(PurePosixPath(file).stem for file in files):
        return None
    proposed = propose_patterns(files)[-1].partition(";")[0]
    pattern = f"*/{proposed}" if folder else proposed
    labels = [Pattern(pattern).match(name) for name in names]
    systems = {found.get("system") for found in labels if found}
    return pattern if all(labels) and 1 < len(systems) <= len(names) / 2 else None


def real_systems(export: Export, guesses: list[Guess], pattern: str | None) -> list[str]:
    systems = _values(export, guesses, "system")
    if pattern:
        labels = (Pattern(pattern).match(name) or {} for name in _values(export, guesses, "stimulus"))
        systems = sorted({found["system"] for found in labels})
    others = [name for name in systems if name.casefold() != ORIGINAL]
    return [name for name in others if REAL_SPEECH.fullmatch(name) or name.casefold() in _ALSO_REAL]
