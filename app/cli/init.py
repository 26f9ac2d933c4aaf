from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ...stimuli.errors import InputError
from .console import progress, warn


class Template(StrEnum):
    similarity = "similarity"
    accent = "accent"


class Language(StrEnum):
    en = "en"
    zh = "zh"


def command(
    folder: Annotated[
        Path, Argument(metavar="DIR", help="The new study folder, or a study to add recordings to.")
    ],
    stimuli: Annotated[
        Path | None, Option(help="The stimulus table; with --pattern, a folder of audio.")
    ] = None,
    pattern: Annotated[
        str | None, Option(help="How the folder's files are named, such as {speaker}/{system}/{item}.wav.")
    ] = None,
    original: Annotated[
        str | None, Option(metavar="NAME", help="The system of the real recordings, if not `original`.")
    ] = None,
    copy_of: Annotated[
        Path | None, Option(metavar="STUDY", help="Take this study's settings and audio, but no listeners.")
    ] = None,
    template: Annotated[Template, Option(help="Which study to start from.")] = Template.similarity,
    language: Annotated[Language, Option(help="The language of the listeners' pages.")] = Language.en,
    rehearsal: Annotated[
        bool, Option("--rehearsal", help="For trying out: allows simulated listeners.")
    ] = False,
    sample_rate: Annotated[int, Option(min=8000, max=96000, help="In Hz.")] = 16000,
    loudness: Annotated[float, Option(min=-40, max=-10, help="In LUFS.")] = -26,
) -> None:
    """Make a study folder from your recordings, which are left as they are.

    Example: soundalike init my-study --stimuli recordings/stimuli.csv
    """
    from ...stimuli.manifest import ORIGINAL, draft, with_original
    from ..study.folder import StudyFolder
    from ..study.settings import Audio
    from ..workspace.recordings import add_recordings, read_stimuli
    from ..workspace.starter import Starter, copy_study, make_study
    from ..workspace.study import load_settings

    if copy_of:
        chosen = (stimuli, pattern, original, template, language, sample_rate, loudness)
        if chosen != (None, None, None, Template.similarity, Language.en, *Audio().model_dump().values()):
            raise InputError("--copy-of takes everything from that study. Give it no option but --rehearsal.")
        copy_study(copy_of, folder, rehearsal=rehearsal)
        print(f"{folder} is a {'rehearsal' if rehearsal else 'real'} copy of {copy_of}, with no listeners.")
        return
    if stimuli and not stimuli.exists():
        raise InputError(f"{stimuli} does not exist.")
    if bool(pattern) != bool(stimuli and stimuli.is_dir()):
        raise InputError(
            "Give --stimuli a table, or a folder together with a --pattern such as "
            "'{speaker_set}/{speaker}/{system}/{item}.wav'."
        )
    table = None if stimuli is None else draft(stimuli, pattern) if pattern else read_stimuli(stimuli)
    if table is not None and original:
        table = with_original(table, original)
    study = StudyFolder(folder)
    lacks_originals = False
    with progress("Standardising audio") as report:
        if table is not None and study.settings.exists():
            audio = load_settings(study).audio
            warn(f"{folder} is already a study. Adding to it, and keeping its study.yaml.")
            added = add_recordings(folder, table, progress=report, **audio.model_dump())
        else:
            audio = Audio(sample_rate=sample_rate, loudness=loudness)
            starter = Starter(template.value, (language.value,), rehearsal, audio)
            added = make_study(folder, table, starter, report)
            lacks_originals = template == Template.similarity and ORIGINAL not in set(added["system"])
    if lacks_originals and len(added):
        warn(
            f"No recording has the system `original`, so there are no pairs yet. If some are real, rename "
            f"their system in {study.stimuli}, or make the study again with --original NAME."
        )
    if len(quiet := added[added["shortfall"] > 1]):
        warn(
            f"{len(quiet)} recordings, such as {quiet['recording'].iloc[0]}, have peaks that keep "
            f"them up to {quiet['shortfall'].max():.1f} dB below {audio.loudness:g} LUFS. "
            "A lower --loudness would level them all."
        )
    print(
        f"{len(added)} recordings are in {folder}. Edit {study.settings}, then run: soundalike check {folder}"
    )
