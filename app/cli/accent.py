"""`soundalike accent`"""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from ...stimuli.errors import InputError, needs_extra
from .arguments import StudyPath
from .clone import Prompts, Speakers, Stimuli
from .console import progress, warn

command = typer.Typer(
    help="Give XTTS-v2 an accent, by Accent Vector.\n\nExample: soundalike accent prepare --help",
    no_args_is_help=True,
    rich_markup_mode=None,
)

Model = Annotated[Path, typer.Option(metavar="FOLDER", help="The folder of XTTS-v2's files.")]
Seed = Annotated[int, typer.Option(min=0, max=2**32, help="Decides every random choice.")]


@contextmanager
def _extra() -> Iterator[None]:
    # peft warns of its next release, which the extra does not admit.
    with needs_extra("accent"), warnings.catch_warnings(action="ignore", category=FutureWarning):
        yield


@command.command()
def prepare(
    corpus: Annotated[
        Path, typer.Argument(help="A Common Voice folder, or a table with file, text, speaker and dialect.")
    ],
    out: Annotated[Path, typer.Option(metavar="TABLE", help="Where to list the clips that pass.")],
    dialects: Annotated[
        list[str] | None,
        typer.Option("--dialect", metavar="LABEL", help="The dialect to keep. Repeat for its other labels."),
    ] = None,
    min_dnsmos: Annotated[float, typer.Option(help="Keep clips whose DNSMOS is above this.")] = 3.4,
    min_seconds: Annotated[float, typer.Option(min=0.5, help="Keep clips at least this long.")] = 3.0,
    hours: Annotated[float | None, typer.Option(min=0, help="Stop once this much speech is kept.")] = None,
) -> None:
    """Choose the clips of a corpus to train on.

    Example: soundalike accent prepare cv-corpus/fr --dialect "Français de France" --out french.csv
    """
    from ...analysis.acoustics.dnsmos import dnsmos
    from ...stimuli.accent.corpus import of_dialect, screen
    from ..speech.corpora import read_corpus, write_corpus

    if out.suffix.lower() != ".csv" or out.resolve() == corpus.resolve():
        raise InputError(f"--out {out} must be a .csv file other than the corpus's own table.")
    listed = read_corpus(corpus)
    clips = of_dialect(listed, dialects or (), str(corpus))
    out.parent.mkdir(parents=True, exist_ok=True)
    notes = out.with_suffix(".dnsmos")
    with progress("Scoring clips") as report:
        clips = screen(
            clips, dnsmos, notes, min_seconds=min_seconds, min_dnsmos=min_dnsmos, hours=hours, progress=report
        )
    counts = clips["verdict"].value_counts()
    kept = clips[clips["verdict"] == "kept"]
    if "unreadable" in counts:
        first = clips.loc[clips["verdict"] == "unreadable", "path"].iloc[0]
        warn(f"{counts['unreadable']} clips are missing or cannot be read, such as {first}.")
    print(
        f"Looked at {len(clips):,} of {len(listed):,} clips: {counts.get('short', 0):,} are under "
        f"{min_seconds:g} s, and {counts.get('noisy', 0):,} have a DNSMOS of {min_dnsmos:g} or less."
    )
    if kept.empty:
        raise InputError(f"No clip of {corpus} passes. Use a cleaner corpus, or lower the limits.")
    write_corpus(kept, out)
    print(f"Kept {len(kept):,} clips, {kept['seconds'].sum() / 60:,.1f} minutes in all, in {out}.")


@command.command()
def train(
    corpus: Annotated[Path, typer.Argument(help="The table that `accent prepare` wrote.")],
    model: Model,
    accent: Annotated[
        str, typer.Option(metavar="NAME", help="The accent's name in studies, such as French.")
    ],
    speech_language: Annotated[str, typer.Option(metavar="CODE", help="The language of the corpus.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The vector's .safetensors file.")],
    language: Annotated[
        str, typer.Option(metavar="CODE", help="The language to speak with the accent.")
    ] = "en",
    steps: Annotated[int, typer.Option(min=1, help="Steps in all, those of earlier runs included.")] = 60_000,
    batch_size: Annotated[int, typer.Option(min=1, help="Clips in each step.")] = 8,
    learning_rate: Annotated[float, typer.Option(help="Adam's learning rate.")] = 3e-5,
    checkpoint_every: Annotated[int, typer.Option(min=1, help="Steps between checkpoints.")] = 500,
    seed: Seed = 0,
) -> None:
    """Train an accent vector on native speech. Repeat the command to resume.

    Example: soundalike accent train french.csv --model XTTS-v2 --accent French --speech-language fr
    --out french.safetensors
    """
    from ..speech.corpora import fingerprint, read_corpus

    checkpoint = out.with_suffix(".checkpoint")
    if out.suffix != ".safetensors" or (out.exists() and not checkpoint.exists()):
        raise InputError(
            f"--out {out} must end in .safetensors, and be new or have {checkpoint.name} beside it."
        )
    if not accent.strip() or "+" in accent:
        raise InputError("--accent needs a name without +, which joins the accents of a mix.")
    if not 0 < learning_rate < 1:
        raise InputError("--learning-rate must lie between 0 and 1.")
    clips = read_corpus(corpus)
    corpus_sha256 = fingerprint(clips)
    with _extra():
        from ...stimuli.accent.examples import tokenise
        from ...stimuli.accent.training import Trainer
        from ...stimuli.accent.vector import Origin
        from ...stimuli.accent.xtts import Synthesiser

    synthesiser = Synthesiser(model)
    origin = Origin(
        accent=accent.strip(),
        language=synthesiser.check_language(language),
        speech_language=synthesiser.check_language(speech_language),
        base_sha256=synthesiser.sha256,
        corpus_sha256=corpus_sha256,
        batch_size=batch_size,
        learning_rate=learning_rate,
        seed=seed,
    )
    trainer = Trainer(synthesiser, origin)
    if checkpoint.exists():
        trainer.resume(checkpoint)
        warn(f"Resuming after step {trainer.steps:,}.")
    if trainer.steps > steps:
        raise InputError(
            f"{checkpoint} is already past --steps {steps}. Choose another --out for a shorter run."
        )
    with progress("Reading clips") as report:
        examples = tokenise(synthesiser, clips, origin.speech_language, origin.language, report)
    if len(examples) < len(clips):
        unfit = f"{len(clips) - len(examples):,} clips are too long, or have text that the model cannot read."
        if not examples:
            raise InputError(f"{corpus}: all {unfit} Check --speech-language.")
        warn(f"{unfit} They are left out.")
    count = sum(parameter.numel() for parameter in trainer.parameters)
    warn(
        f"Training {count:,} parameters on {len(examples):,} clips, on the {synthesiser.device.type} device."
    )
    with progress("Training") as report:
        for mean_loss in trainer.run(examples, steps, checkpoint, checkpoint_every, report):
            warn(f"Step {trainer.steps:,}: loss {mean_loss:.4f}")
    trainer.vector().save(out)
    print(f"Wrote the {origin.accent} accent vector to {out}.")


@command.command()
def speak(
    study: StudyPath,
    model: Model,
    vectors: Annotated[
        list[Path],
        typer.Option("--vector", metavar="FILE", help="A vector from `accent train`. May be repeated."),
    ],
    alpha: Annotated[
        str,
        typer.Option(
            metavar="LIST",
            help="Strengths, such as 0,0.5,1 for each accent alone, or 0.3+0.7 for a mix of all the vectors.",
        ),
    ] = "1",
    base: Annotated[
        str, typer.Option(metavar="NAME", help="The base model's own accent. Adds its speech (α = 0).")
    ] = "",
    prompts: Prompts = None,
    speakers: Speakers = None,
    stimuli: Stimuli = None,
    seed: Seed = 0,
) -> None:
    """Add accented speech to a study, in its speakers' voices. Repeat the command to resume.

    Example: soundalike accent speak my-study --model XTTS-v2 --vector french.safetensors
    --alpha 0,0.2,0.4,0.6,0.8,1 --prompts prompts.csv
    """
    from ..speech.script import Script

    script = Script(study, prompts, speakers or (), stimuli)
    with _extra():
        from ..speech.accents import AccentJob

    job = AccentJob(script, model, vectors, alpha, base.strip(), seed)
    for note in script.notes():
        warn(note)
    with script.fix(), progress("Speaking") as report:
        added = job.run(report)
    for system, count in added.items():
        print(f"{system}: {count} added to the study.")
