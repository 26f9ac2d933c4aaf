"""`soundalike embed`"""

from typing import TYPE_CHECKING, Annotated

import typer

from ...stimuli.errors import InputError
from .arguments import StudyPath
from .console import progress, warn

if TYPE_CHECKING:
    import pandas as pd

ENCODER_HELP = "ecapa, resemblyzer, or a SpeechBrain checkpoint's folder or name on the hub."


def command(
    folder: StudyPath,
    encoders: Annotated[
        list[str] | None,
        typer.Option("--encoder", metavar="NAME", help=f"{ENCODER_HELP} May be repeated.  [default: ecapa]"),
    ] = None,
    token_seconds: Annotated[float, typer.Option(help="Length of a token.")] = 3.0,
    hop_seconds: Annotated[float, typer.Option(help="From one token's start to the next.")] = 1.5,
    frame_ms: Annotated[float, typer.Option(help="Length of a frame of the speech detector.")] = 30,
    frame_shift_ms: Annotated[float, typer.Option(help="From one frame's start to the next.")] = 10,
    speech_db: Annotated[
        float, typer.Option(help="Speech is above this, relative to the loudest frame.")
    ] = -35,
    speech_share: Annotated[float, typer.Option(help="Share of speech frames that keeps a token.")] = 0.6,
    max_tokens: Annotated[int, typer.Option(min=2, help="Most tokens for a speaker and system.")] = 120,
    seed: Annotated[int, typer.Option(min=0, help="For drawing tokens and split halves.")] = 0,
    join: Annotated[
        bool, typer.Option("--join", help="Join each speaker's recordings first, so that short ones count.")
    ] = False,
    replace: Annotated[
        bool, typer.Option("--replace", help="Drop the rows that other encoders have in the tables.")
    ] = False,
) -> None:
    """Measure speaker-embedding distances between originals and clones.

    Writes distances.csv and pair_distances.csv in the study's folder. The defaults are the paper's.

    Example: soundalike embed my-study --encoder ecapa --encoder resemblyzer
    """
    from ...analysis.acoustics.encoders import find_encoder
    from ...analysis.acoustics.speakers import TokenSampling
    from ...analysis.acoustics.tokens import Tokeniser
    from ..speech import embedding
    from ..workspace.provenance import stale_results
    from ..workspace.study import load_study

    tokeniser = Tokeniser(token_seconds, hop_seconds, frame_ms, frame_shift_ms, speech_db, speech_share)
    sampling = TokenSampling(tokeniser, max_tokens, seed, join)
    study = load_study(folder)
    embedding.require_originals_and_clones(study)
    chosen = [find_encoder(name) for name in encoders or ["ecapa"]]
    if len({encoder.name for encoder in chosen}) < len(chosen):
        raise InputError(
            "Two encoders have the same name. Give each once, and each folder a name of its own."
        )
    for encoder in chosen:
        with progress(encoder.name) as report:
            keep_others = not replace or encoder is not chosen[0]
            distances = embedding.embed_study(study, encoder, sampling, report, keep_others=keep_others)
        print(encoder.name)
        show(embedding.summary(distances))
    for sentence in (*embedding.shortfalls(study, distances, sampling), *stale_results(study).values()):
        warn(sentence)
    print(f"Wrote {study.folder.distances} and {study.folder.pair_distances}.")


def show(summary: "pd.DataFrame") -> None:
    print(summary.to_string(index=False, na_rep="", float_format="{:.3f}".format), end="\n\n")
