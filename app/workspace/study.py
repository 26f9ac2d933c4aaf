"""Reading a study folder."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import pandas as pd

from ...stimuli.errors import InputError, Problem
from ...stimuli.file_names import as_typed
from ...stimuli.manifest import sentence_of
from ..exchange.formats.yaml_files import parse_yaml, read_yaml, read_yaml_text
from ..exchange.formats.yaml_tree import read_tree
from ..study.catalogues import Words, translations_of
from ..study.checking.checks import design_problems, settings_problems, wording_problems
from ..study.checking.problems import SETTINGS_FILE
from ..study.design import Design
from ..study.folder import StudyFolder
from ..study.pairing import pair_with_originals
from ..study.recording import Recording
from ..study.settings import Audio, Settings
from ..study.wording import Language, translated
from .recordings import inspect_recordings
from .translating import read_catalogues

_OWN_FIELDS = ("speaker", "speaker_set", "system", "item", "role", "sha256", "seconds")
_NOT_CARRIED = (*_OWN_FIELDS, "recording", "file", "path")


@dataclass(frozen=True)
class Study:
    folder: StudyFolder
    settings: Settings
    recordings: pd.DataFrame
    """The stimulus table, with `path`, `sha256` and `seconds`."""
    catalogues: dict[Language, Words] = field(default_factory=dict)

    @property
    def title(self) -> str:
        return self.settings.title[self.settings.languages[0]]

    @cached_property
    def design(self) -> Design:
        return Design.of(self.settings, _as_recordings(self.recordings), self.catalogues)

    @cached_property
    def pairs(self) -> pd.DataFrame:
        """Every test clone with its original, whatever the blocks present."""
        return pd.DataFrame(
            [
                (pair.id, *pair.recordings, pair.speaker, pair.speaker_set, pair.system, pair.item)
                for pair in pair_with_originals(list(self.design.recordings.values()))
            ],
            columns=["stimulus", "original", "clone", "speaker", "speaker_set", "system", "item"],
        )


def _as_recordings(table: pd.DataFrame) -> list[Recording]:
    rows = table.to_dict("records")
    texts = {(row["speaker"], row["item"]): row["text"] for row in rows if row["text"]}
    recordings = []
    for row in rows:
        text = row["text"] or texts.get((row["speaker"], row["item"]), "")
        sentence = sentence_of(text) or row["item"]
        columns = {str(name): value for name, value in row.items() if name not in _NOT_CARRIED and value}
        own = {name: row[name] for name in _OWN_FIELDS}
        recordings.append(Recording(id=row["recording"], sentence=sentence, columns=columns, **own))
    return recordings


def load_settings(folder: StudyFolder) -> Settings:
    """With the study's own catalogues applied."""
    settings, _ = _worded(read_yaml(folder.settings, Settings), folder)
    return settings


def _worded(settings: Settings, folder: StudyFolder) -> tuple[Settings, dict[Language, Words]]:
    catalogues = read_catalogues(folder, settings.languages)
    return translated(settings, translations_of(settings.languages, catalogues)), catalogues


def _inspect(folder: StudyFolder, audio: Audio | None) -> tuple[pd.DataFrame, list[Problem]]:
    if not folder.stimuli.exists():
        raise InputError(
            f"{folder.root} has no stimuli.csv yet. Add recordings with "
            f"`soundalike init {as_typed(folder.root)} --stimuli TABLE`, "
            "`soundalike clone` or `soundalike accent speak`."
        )
    rate, loudness = (audio.sample_rate, audio.loudness) if audio else (None, None)
    return inspect_recordings(folder.root, sample_rate=rate, loudness=loudness, cache=folder.cache)


def load_study(path: Path) -> Study:
    """A study whose files are sound, though it may not yet be ready for listeners."""
    folder = StudyFolder.existing(path)
    settings, catalogues = _worded(read_yaml(folder.settings, Settings), folder)
    recordings, problems = _inspect(folder, settings.audio)
    if problems:
        raise InputError(*problems)
    return Study(folder, settings, recordings, catalogues)


def load_checked(path: Path) -> Study:
    """A study that listeners can take. Otherwise the error lists every problem that can be seen."""
    folder = StudyFolder.existing(path)
    problems: list[Problem] = []
    recordings = None
    catalogues: dict[Language, Words] = {}
    try:
        settings: Settings | None = read_yaml(folder.settings, Settings)
    except InputError as error:
        problems += error.problems
        settings = _salvage(folder)
    if settings:
        try:
            settings, catalogues = _worded(settings, folder)
            problems += _with_lines(wording_problems(settings), folder)
        except InputError as error:
            problems += error.problems
        problems += _with_lines(settings_problems(settings), folder)
    try:
        recordings, found = _inspect(folder, settings.audio if settings else None)
        problems += found
    except InputError as error:
        problems += error.problems
    if settings and recordings is not None:
        study = Study(folder, settings, recordings, catalogues)
        problems += _with_lines(design_problems(study.design), folder)
    if problems:
        raise InputError(*problems)
    return study


def _salvage(folder: StudyFolder) -> Settings | None:
    """The settings without their unknown keys, so that a misspelling hides no other problem."""
    try:
        return parse_yaml(read_yaml_text(folder.settings), Settings, name=SETTINGS_FILE, extra="ignore")
    except InputError:
        return None


def _with_lines(found: Iterable[Problem], folder: StudyFolder) -> list[Problem]:
    """The checks of the settings know the key of a problem, but not where the file has it."""
    problems = list(found)
    if not problems:
        return []
    root, _ = read_tree(read_yaml_text(folder.settings), str(folder.settings))
    return [
        replace(problem, file=str(folder.settings), line=root.line_of(problem.key))
        if problem.file == SETTINGS_FILE
        else problem
        for problem in problems
    ]
