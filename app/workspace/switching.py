"""Giving a study that exists another template's test."""

from typing import Any

from ...stimuli.errors import Key
from ..exchange.formats.yaml_editing import REMOVE, edited, overlaid
from ..study.folder import StudyFolder
from ..study.wording import TEMPLATES
from .settings_file import SettingsFile
from .starter import Starter, study_templates


def with_template(folder: StudyFolder, template: str) -> str:
    """study.yaml, in which every key that some template sets is as in a new study from this one."""
    file = SettingsFile.read(folder)
    settings = file.settings
    fresh = SettingsFile(file.name, Starter(template, settings.languages, settings.rehearsal).text())
    changes = {key: _value_at(fresh, key) for key in _keys_of_templates()}
    if folder.stimuli.exists():  # Its audio is standardised already.
        changes |= {key: _value_at(file, key) for key in changes if key[0] == "audio"}
    return edited(overlaid(file.text, _text_of(template), file.name), changes, file.name)


def _text_of(template: str) -> str:
    return (TEMPLATES / "study" / f"{template}.yaml").read_text("utf-8")


def _keys_of_templates() -> list[Key]:
    keys: list[Key] = []
    for template in study_templates():
        for section, value in SettingsFile(template, _text_of(template)).values.items():
            keys += [(section, name) for name in value] if isinstance(value, dict) else [(section,)]
    return keys


def _value_at(file: SettingsFile, key: Key) -> object:
    value: Any = file.values
    for step in key:
        value = value.get(step, REMOVE) if isinstance(value, dict) else REMOVE
    return value
