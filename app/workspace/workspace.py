"""What an experimenter does to a study's folder. Commands and pages both go through here."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from ...stimuli.errors import InputError, Key, Problem
from ...stimuli.progress import Progress, silent
from ..exchange.formats.yaml_editing import edited
from ..store.setup import needs_upgrade, require_kind
from ..study.checking.checks import design_notes
from ..study.folder import StudyFolder
from .additions import Addition, add_to_study
from .cautions import cautions
from .settings_file import SettingsFile, replace_settings
from .starter import Starter, copy_study, make_study
from .study import Study, load_checked
from .switching import with_template
from .translating import catalogue_notes


@dataclass(frozen=True)
class Readiness:
    """A study that listeners can take, or else the problems that prevent it."""

    study: Study | None
    problems: tuple[Problem, ...] = ()
    notes: tuple[str, ...] = ()
    """What an experimenter should know, though the study can run."""


@dataclass(frozen=True)
class Workspace:
    """A folder that holds a study, or is about to. No method prints or asks; mistakes raise `InputError`."""

    path: Path

    @property
    def holds_a_study(self) -> bool:
        return StudyFolder(self.path).settings.is_file()

    @property
    def folder(self) -> StudyFolder:
        return StudyFolder.existing(self.path)

    def create(
        self, starter: Starter, table: pd.DataFrame | None = None, progress: Progress = silent
    ) -> Addition:
        """A new study, with the recordings of a stimulus table if there is one."""
        return make_study(self.path, table, starter, progress)

    def copy_from(self, source: Path, *, rehearsal: bool) -> None:
        copy_study(source, self.path, rehearsal=rehearsal)

    def add_recordings(self, table: pd.DataFrame, progress: Progress = silent) -> Addition:
        """All the table's recordings, or none. `read_stimuli` and `folders.table_of` make such tables."""
        return add_to_study(self.folder, table, progress)

    def read_settings(self) -> SettingsFile:
        return SettingsFile.read(self.folder)

    def save_settings(self, changes: Mapping[Key, object], *, revision: str) -> SettingsFile:
        """Set some keys, or with `yaml_editing.REMOVE` take them out. All else in the file stays as it is.

        Nothing is saved if a value is not valid, or if the file is no longer at `revision`.
        """
        file = self.read_settings()
        file.require_revision(revision)
        return self.save_settings_text(edited(file.text, changes, file.name), revision=revision)

    def use_template(self, template: str, *, revision: str) -> SettingsFile:
        """Run another test: a template's blocks replace the study's. Consent and recruitment stay."""
        return self.save_settings_text(with_template(self.folder, template), revision=revision)

    def save_settings_text(self, text: str, *, revision: str) -> SettingsFile:
        return replace_settings(self.folder, text, revision)

    def check(self) -> Readiness:
        try:
            study = load_checked(self.path)
            if study.folder.secret.exists() and not needs_upgrade(study.folder):
                require_kind(study.folder, rehearsal=study.settings.rehearsal)
        except InputError as error:
            return Readiness(None, error.problems)
        return Readiness(
            study,
            notes=(
                *design_notes(study.design),
                *catalogue_notes(study.folder, study.design),
                *cautions(study),
            ),
        )
