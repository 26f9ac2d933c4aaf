"""Adding recordings under a study's own settings, and telling what that did to them."""

from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from ...stimuli.decoding import sample_rate_of
from ...stimuli.progress import Progress, silent
from ..exchange.formats.yaml_editing import edited
from ..study.folder import StudyFolder
from ..study.settings import Audio
from .recordings import add_recordings, source_files
from .settings_file import SettingsFile, replace_settings

_LOWEST_RATE = 8000
_AUDIBLE_DECIBELS = 1


@dataclass(frozen=True)
class Addition:
    recordings: pd.DataFrame
    """The new rows of the study's stimulus table."""
    notes: tuple[str, ...] = ()
    """What the recordings lost on the way."""


def add_to_study(folder: StudyFolder, table: pd.DataFrame, progress: Progress = silent) -> Addition:
    file = SettingsFile.read(folder)
    audio = file.settings.audio
    rate_is_open = (
        file.values.get("audio", {}).get("sample_rate") == "highest" and not folder.stimuli.exists()
    )
    if rate_is_open:
        highest = max(_LOWEST_RATE, *(sample_rate_of(source) or 0 for source in source_files(table)))
        audio = Audio(sample_rate=min(highest, audio.sample_rate), loudness=audio.loudness)
    added = add_recordings(
        folder.root, table, sample_rate=audio.sample_rate, loudness=audio.loudness, progress=progress
    )
    if rate_is_open:
        file = SettingsFile.read(folder)
        text = edited(file.text, {("audio", "sample_rate"): audio.sample_rate}, file.name)
        replace_settings(folder, text, file.revision)
    return Addition(added, tuple(_losses(added, audio)))


def _losses(added: pd.DataFrame, audio: Audio) -> Iterator[str]:
    if len(narrowed := added[added["source_rate"] > audio.sample_rate]):
        highest = narrowed["source_rate"].max()
        yield (
            f"{_some(narrowed)} had a sample rate of up to {highest} Hz. At the study's "
            f"{audio.sample_rate} Hz they lose all sound above {audio.sample_rate / 2000:g} kHz. To keep it, "
            f"make the study with --sample-rate {min(highest, 96000)}."
        )
    if len(quiet := added[added["shortfall"] > _AUDIBLE_DECIBELS]):
        yield (
            f"{_some(quiet)} have peaks that keep them up to {quiet['shortfall'].max():.1f} dB below "
            f"{audio.loudness:g} LUFS. A lower --loudness would level them all."
        )


def _some(rows: pd.DataFrame) -> str:
    return f"{len(rows)} recordings, such as {rows['recording'].iloc[0]},"
