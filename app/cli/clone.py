"""`soundalike clone`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ...stimuli.errors import InputError, UnavailableError
from .arguments import StudyPath
from .console import progress, warn

if TYPE_CHECKING:
    from ..speech.clones import CloneJob
    from ..speech.script import Script

Prompts = Annotated[
    Path | None,
    typer.Option(
        metavar="TABLE",
        help="Sentences for every speaker, in the columns item and text; kept for later runs. "
        "By default, what each speaker's originals say.",
    ),
]
Speakers = Annotated[
    list[str] | None, typer.Option("--speaker", metavar="NAME", help="Only this speaker. May be repeated.")
]
Stimuli = Annotated[
    Path | None,
    typer.Option(metavar="TABLE", help="A stimulus table of originals to add to the study first."),
]


def command(
    study: StudyPath,
    systems: Annotated[
        list[str] | None,
        typer.Option(
            "--system",
            metavar="NAME[:MODEL]",
            help="elevenlabs, minimax, or any other name for a work pack. May be repeated.",
        ),
    ] = None,
    prompts: Prompts = None,
    speakers: Speakers = None,
    stimuli: Stimuli = None,
    consented: Annotated[
        bool, typer.Option("--consented", help="Confirm the speakers' consent without being asked.")
    ] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show what would be sent, and stop.")] = False,
    clean_up: Annotated[
        bool, typer.Option("--clean-up", help="Only delete the voices that an unfinished run left behind.")
    ] = False,
) -> None:
    """Clone a study's speakers with commercial systems.

    Keys are read from ELEVENLABS_API_KEY and MINIMAX_API_KEY. Repeat the command to resume a run, or to
    take in the files downloaded for a work pack.

    Example: soundalike clone my-study --system elevenlabs --system minimax --system anyvoice
    """
    from ..speech import clones
    from ..speech.script import Script, work_folder

    if clean_up and (dry_run or systems):
        raise InputError("--clean-up covers every system and takes no other option.")
    if clean_up:
        for deleted in clones.clean_up(work_folder(study)):
            print(deleted)
        print("No voice from this study is left with ElevenLabs or MiniMax.")
        return
    if not systems:
        raise InputError("Name a system: --system elevenlabs, --system minimax, or another for a work pack.")
    script = Script(study, prompts, speakers or (), stimuli)
    jobs = clones.jobs_for(script, systems)
    _show_plan(script, jobs)
    if dry_run:
        return
    for job in jobs:
        job.check_access()
    if any(job.outgoing for job in jobs) and not consented:
        _ask_for_consent()
    _run(script, jobs)


def _show_plan(script: "Script", jobs: list["CloneJob"]) -> None:
    for job in jobs:
        if not (outgoing := job.outgoing):
            print(f"{job.system}: nothing to send.")
            continue
        print(f"{job.system}: to {job.destination}")
        for speaker in dict.fromkeys(prompt.speaker for prompt in outgoing):
            segment = script.enrolments[speaker]
            print(f"  {speaker}: {segment.seconds:.1f} s of speech from {', '.join(segment.sources)}")
        characters = sum(len(prompt.text) for prompt in outgoing)
        source = script.prompts_file or script.folder.stimuli
        print(f"  {len(outgoing)} prompts of {characters:,} characters in all, from {source}")
    if any(job.outgoing for job in jobs):
        for note in script.notes():
            warn(note)


def _ask_for_consent() -> None:
    question = "Has each of these speakers consented to being cloned, and to their voice being sent there?"
    try:
        if typer.confirm(question, err=True):
            return
    except typer.Abort:
        warn("")
    raise InputError("Nothing was sent. Answer y, or give --consented, once the speakers have consented.")


def _run(script: "Script", jobs: list["CloneJob"]) -> None:
    problems: list[str] = []
    try:
        with script.fix():
            for job in jobs:
                with progress(job.system) as report:
                    added, failures = job.run(report)
                problems += failures
                print(f"{job.system}: {added} added to the study, {len(job.missing)} to come.")
    finally:
        for note in (note for job in jobs for note in job.notes()):
            warn(note)
    if problems:
        raise UnavailableError("\n".join(problems))
