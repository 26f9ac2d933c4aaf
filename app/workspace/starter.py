"""Making a study folder."""

import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd
from jinja2 import Environment

from ...stimuli.errors import InputError, Key
from ...stimuli.progress import Progress, silent
from ..exchange.formats.spelling import suggestion
from ..exchange.formats.yaml_editing import edited, overlaid
from ..exchange.formats.yaml_writing import inline
from ..store.setup import create
from ..study.checking.problems import SETTINGS_FILE
from ..study.exclusions import Exclusions
from ..study.folder import StudyFolder
from ..study.languages import shipped_for
from ..study.screening import spoken_language
from ..study.settings import Settings, Wording
from ..study.wording import TEMPLATES, Language, Text
from .additions import Addition, add_to_study
from .settings_file import SettingsFile
from .study import load_settings, load_study
from .translating import write_catalogue


def study_templates() -> dict[str, str]:
    """Each template's name, and the sentence that describes it: its file's opening comment."""
    return {
        path.stem: path.read_text("utf-8").partition("\n")[0].lstrip("# ")
        for path in sorted((TEMPLATES / "study").glob("*.yaml"))
    }


@dataclass(frozen=True)
class Starter:
    """What a new study.yaml says: the common start, then the template's settings, then `changes`."""

    template: str = "similarity"
    languages: tuple[Language, ...] = ("en",)
    rehearsal: bool = False
    changes: Mapping[Key, object] = field(default_factory=dict)

    @property
    def to_translate(self) -> list[Language]:
        """The languages that need a catalogue from the study."""
        return [language for language in self.languages if not shipped_for(language)]

    def text(self) -> str:
        templates = study_templates()
        if self.template not in templates:
            raise InputError(
                f"There is no template {self.template}.{suggestion(self.template, templates)} Choose from:",
                *(f"  {name}: {sentence}" for name, sentence in templates.items()),
            )
        template = (TEMPLATES / "study" / f"{self.template}.yaml").read_text("utf-8")
        return edited(overlaid(self._common_start(), template, SETTINGS_FILE), self.changes, SETTINGS_FILE)

    def _common_start(self) -> str:
        def in_each_language(text: Text) -> str:
            return inline({code: text[code] for code in self.languages})

        source = (TEMPLATES / "starter.yaml").read_text("utf-8")
        template = Environment(trim_blocks=True, keep_trailing_newline=True).from_string(source)
        return template.render(
            languages=self.languages,
            to_translate=self.to_translate,
            rehearsal=self.rehearsal,
            inline=in_each_language,
            title=Settings.model_fields["title"].default,
            consent=Wording().consent,
            spoken=spoken_language(self.languages),
            exclusions=Exclusions(),
        )


@contextmanager
def _new_study(path: Path, text: str) -> Iterator[StudyFolder]:
    """A folder with `text` as its settings, to fill. A failure leaves no half-made study behind."""
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise InputError(f"{path} already exists and is not empty. Choose a new folder for the study.")
    folder, existed = StudyFolder(path), path.exists()
    path.mkdir(parents=True, exist_ok=True)
    try:
        # First, so that git never takes the secret of a study whose making was killed and then resumed.
        (path / ".gitignore").write_text("data/\n")
        folder.settings.write_text(text, "utf-8")
        rehearsal = load_settings(folder).rehearsal
        yield folder
        create(folder, rehearsal=rehearsal)
    except BaseException:
        shutil.rmtree(path, ignore_errors=True)
        if existed:
            path.mkdir(exist_ok=True)
        raise


def make_study(
    path: Path, table: pd.DataFrame | None, starter: Starter, progress: Progress = silent
) -> Addition:
    with _new_study(path, starter.text()) as folder:
        for language in starter.to_translate:
            write_catalogue(folder, language)
        return Addition(pd.DataFrame()) if table is None else add_to_study(folder, table, progress)


def copy_study(source: Path, path: Path, *, rehearsal: bool) -> None:
    """The same settings, audio and measurements, with none of the listeners."""
    study = load_study(source)
    old = study.folder
    tables = (old.stimuli, old.distances, old.pair_distances, old.scores, old.accent_scores)
    names = [Path(table.name) for table in tables if table.exists()]
    names += [catalogue.relative_to(source) for catalogue in old.locale.glob("*.po")]
    names += [Path(file).resolve().relative_to(source.resolve()) for file in study.recordings["path"]]
    settings = SettingsFile.read(old)
    with _new_study(path, edited(settings.text, {("rehearsal",): rehearsal}, settings.name)):
        for name in names:
            (path / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source / name, path / name)
