"""Making a study folder."""

import json
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import pandas as pd
from jinja2 import Environment

from ...stimuli.errors import InputError
from ...stimuli.progress import Progress, silent
from ..exchange.formats.files import decode
from ..store.setup import create
from ..study.exclusions import Exclusions
from ..study.folder import StudyFolder
from ..study.screening import SPOKEN_LANGUAGES
from ..study.settings import Audio, Settings, Wording
from ..study.wording import TEMPLATES, Language, Text
from .recordings import add_recordings
from .study import load_settings, load_study


@dataclass(frozen=True)
class Starter:
    """What a new study.yaml says."""

    template: Literal["similarity", "accent"] = "similarity"
    languages: tuple[Language, ...] = ("en",)
    rehearsal: bool = False
    audio: Audio = field(default_factory=Audio)
    title: Text = Settings.model_fields["title"].default
    per_listener: int | Literal["all"] = "all"
    checks: int = 0
    exclusions: Exclusions = field(default_factory=Exclusions)

    def text(self) -> str:
        def inline(text: Text) -> str:
            quoted = (f"{code}: {json.dumps(text[code], ensure_ascii=False)}" for code in self.languages)
            return f"{{{', '.join(quoted)}}}"

        source = (TEMPLATES / "study" / "study.yaml").read_text("utf-8")
        template = Environment(trim_blocks=True, keep_trailing_newline=True).from_string(source)
        return template.render(
            vars(self), inline=inline, consent=Wording().consent, spoken=SPOKEN_LANGUAGES[self.languages[0]]
        )


@contextmanager
def _new_study(path: Path, *, rehearsal: bool) -> Iterator[StudyFolder]:
    """An empty folder to fill, which then gets its database. A failure leaves no half-made study behind."""
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise InputError(f"{path} already exists and is not empty. Choose a new folder for the study.")
    folder, existed = StudyFolder(path), path.exists()
    path.mkdir(parents=True, exist_ok=True)
    try:
        yield folder
        (path / ".gitignore").write_text("data/\n")
        create(folder, rehearsal=rehearsal)
    except BaseException:
        shutil.rmtree(path, ignore_errors=True)
        if existed:
            path.mkdir(exist_ok=True)
        raise


def make_study(
    path: Path, table: pd.DataFrame | None, starter: Starter, progress: Progress = silent
) -> pd.DataFrame:
    """Returns the added recordings."""
    with _new_study(path, rehearsal=starter.rehearsal) as folder:
        folder.settings.write_text(starter.text(), "utf-8")
        if table is None:
            return pd.DataFrame(columns=["recording", "system", "shortfall"])
        return add_recordings(path, table, progress=progress, **starter.audio.model_dump())


def copy_study(source: Path, path: Path, *, rehearsal: bool) -> None:
    """The same settings, audio and measurements, with none of the listeners."""
    study = load_study(source)
    old = study.folder
    tables = (old.stimuli, old.distances, old.pair_distances, old.scores)
    names = [Path(table.name) for table in tables if table.exists()]
    names += [Path(file).resolve().relative_to(source.resolve()) for file in study.recordings["path"]]
    text = decode(old.settings.read_bytes(), old.settings)
    setting = f"rehearsal: {str(rehearsal).lower()}"
    text, found = re.subn(r"^rehearsal\s*:[^#\n]*?(?=\s*(#|$))", setting, text, flags=re.MULTILINE)
    with _new_study(path, rehearsal=rehearsal) as folder:
        for name in names:
            (path / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source / name, path / name)
        folder.settings.write_text(text if found else f"{text}\n{setting}\n", "utf-8")
        load_settings(folder)
