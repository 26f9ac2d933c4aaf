from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from ...stimuli.errors import InputError, Key
from ...stimuli.file_names import as_typed
from .console import progress, warn

if TYPE_CHECKING:
    import pandas as pd

_DEFAULT_TEMPLATE = "similarity"
_TEMPLATES = sorted(path.stem for path in (Path(__file__).parents[2] / "templates" / "study").glob("*.yaml"))
"""For the help, which must not wait for the libraries that the workspace imports."""


def command(
    folder: Annotated[
        Path, Argument(metavar="DIR", help="The new study folder, or a study to add recordings to.")
    ],
    stimuli: Annotated[Path | None, Option(help="The stimulus table, or a folder of audio.")] = None,
    pattern: Annotated[
        list[str] | None,
        Option(
            help='How the folder\'s files are named, such as "{speaker}/{system}/{item}.wav" or '
            '"real/{speaker}/{item}.wav; system=original". Repeat it for more layouts. '
            "Without it, one is proposed."
        ),
    ] = None,
    skip_others: Annotated[
        bool, Option("--skip-others", help="Leave out the files that fit no pattern.")
    ] = False,
    original: Annotated[
        str | None, Option(metavar="NAME", help="The system of the real recordings, if not `original`.")
    ] = None,
    copy_of: Annotated[
        Path | None, Option(metavar="STUDY", help="Take this study's settings and audio, but no listeners.")
    ] = None,
    template: Annotated[
        str, Option(metavar="NAME", help=f"Which study to start from: {', '.join(_TEMPLATES)}.")
    ] = _DEFAULT_TEMPLATE,
    language: Annotated[
        str,
        Option(
            metavar="CODE",
            help="The language of the listeners' pages: en, zh, zh-Hant, es, ja, or any other to translate.",
        ),
    ] = "en",
    rehearsal: Annotated[
        bool, Option("--rehearsal", help="For trying out: allows simulated listeners.")
    ] = False,
    sample_rate: Annotated[
        int | None, Option(min=8000, max=96000, help="In Hz. By default, the template's.")
    ] = None,
    loudness: Annotated[float | None, Option(min=-40, max=-10, help="In LUFS. By default, -26.")] = None,
) -> None:
    """Make a study folder from your recordings, which are left as they are.

    Example: soundalike init my-study --stimuli recordings/stimuli.csv
    """
    from ...stimuli.manifest import ORIGINAL, with_original
    from ..study.languages import language_code
    from ..workspace.starter import Starter
    from ..workspace.workspace import Workspace

    workspace = Workspace(folder)
    audio: dict[Key, object] = {("audio", "sample_rate"): sample_rate, ("audio", "loudness"): loudness}
    changes = {key: value for key, value in audio.items() if value is not None}
    starter = Starter(template, (language_code(language),), rehearsal, changes)
    if copy_of:
        if stimuli or pattern or original or changes or (template, language) != (_DEFAULT_TEMPLATE, "en"):
            raise InputError("--copy-of takes everything from that study. Give it no option but --rehearsal.")
        workspace.copy_from(copy_of, rehearsal=rehearsal)
        print(f"{folder} is a {'rehearsal' if rehearsal else 'real'} copy of {copy_of}, with no listeners.")
        return
    if stimuli and stimuli.is_dir() and not pattern:
        _propose(stimuli)
        return
    table = _stimulus_table(stimuli, pattern, skip_others)
    if table is not None and original:
        table = with_original(table, original)
    with progress("Standardising audio") as report:
        if table is not None and workspace.holds_a_study:
            warn(f"{folder} is already a study. Adding to it, and keeping its study.yaml.")
            added = workspace.add_recordings(table, report)
        else:
            added = workspace.create(starter, table, report)
            for code in starter.to_translate:
                warn(f"Soundalike does not come with {code}. Translate {workspace.folder.catalogue(code)}.")
    for note in added.notes:
        warn(note)
    if table is not None and ORIGINAL not in set(table["system"]) and workspace.check().problems:
        warn(
            "No recording that was added has the system `original`. If some are real, rename their system in "
            f"{workspace.folder.stimuli}, or make the study again with --original NAME."
        )
    print(
        f"{len(added.recordings)} recordings are in {folder}. "
        f"Edit {workspace.folder.settings}, then run: soundalike check {as_typed(folder)}"
    )


def _stimulus_table(source: Path | None, patterns: list[str] | None, skip: bool) -> "pd.DataFrame | None":
    from ...stimuli.folders import table_of
    from ..workspace.recordings import read_stimuli

    if source and not source.exists():
        raise InputError(f"{source} does not exist.")
    if not patterns:
        return read_stimuli(source) if source else None
    if not source or not source.is_dir():
        raise InputError("A --pattern labels the files of a folder. Name that folder with --stimuli.")
    table, others = table_of(source, patterns, skip_others=skip)
    if others:
        warn(f"Files left out because they fit no pattern: {len(others)}, such as {others[0]}.")
    return table


def _propose(source: Path) -> None:
    """Labels are only guessed here, so no study is made until the user has seen them."""
    import pandas as pd

    from ...stimuli.folders import audio_files, label
    from ...stimuli.proposal import propose_patterns

    files = audio_files(source)
    patterns = propose_patterns(files)
    table, others = label(files, patterns)
    speakers = [table[name] for name in ("speaker_set", "speaker") if name in table]
    with pd.option_context("display.unicode.east_asian_width", True):
        print("The first file of each system would be labelled like this:\n")
        print(table.drop_duplicates("system").to_string(index=False, max_rows=40))
        print("\nRecordings of each speaker by each system:\n")
        print(pd.crosstab(speakers, table["system"]).to_string(max_rows=40, max_cols=12))
    options = [f'--pattern "{pattern}"' for pattern in patterns]
    if others:
        print(f"\nFiles that would be left out: {len(others)}, such as {others[0]}.")
        options.append("--skip-others")
    print("\nNo study is made yet. Correct these options if need be, add them, and run the command again:\n")
    print(" ".join(options))
    for table_file in sorted(source.glob("stimuli.*")):
        warn(f"To use the table in this folder instead, give --stimuli {table_file}")
