import gc
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from .console import progress, warn
from .edits import Edits, ask_about_edits


def command(
    out: Annotated[Path, Option(help="Folder for report.html, results.json, tables/ and figures/.")],
    source: Annotated[
        Path | None, Argument(metavar="[DIR | TRIALS]", help="A study folder, an export or a trial table.")
    ] = None,
    distances: Annotated[Path | None, Option(help="Embedding distances, in place of the study's.")] = None,
    scores: Annotated[Path | None, Option(help="Objective scores, in place of the study's.")] = None,
    term: Annotated[
        list[str] | None,
        Option(
            metavar="COLUMN", help="A column of the stimuli or listeners to add to the models; repeatable."
        ),
    ] = None,
    reference_set: Annotated[
        str | None, Option(help="The speaker set that the others are compared with. Default: first by name.")
    ] = None,
    reference_system: Annotated[
        str | None, Option(help="The system that the others are compared with. Default: first by name.")
    ] = None,
    bootstrap: Annotated[
        int, Option(min=0, max=100_000, help="Check each rated question's tests with this many refits.")
    ] = 0,
    margin: Annotated[
        float | None,
        Option(min=0.001, help="Scale points within which a system counts as being as good as real speech."),
    ] = None,
    seed: Annotated[int, Option(min=0, help="Seed of the bootstrap.")] = 1,
    cross_check: Annotated[
        bool, Option("--cross-check", help="Fit the models again in R and report the differences (extra r).")
    ] = False,
    edits: Edits = None,
) -> None:
    """Write a report on whatever the inputs allow: answers, embedding distances, objective scores.

    Example: soundalike analyze my-study --out results
    """
    # Importing and drawing make millions of objects that all stay; collecting less often saves a sixth.
    gc.set_threshold(100_000)
    from ...analysis.pipeline import analyse
    from ...analysis.results import Options
    from ..exchange.analysis_inputs import read_inputs
    from ..exchange.report_files import write_report

    if cross_check:
        from ...analysis.report.cross_check import cross_checked
    ask_about_edits(source, edits)
    inputs = read_inputs(
        source,
        distances=distances,
        scores=scores,
        terms=term or (),
        reference_set=reference_set,
        reference_system=reference_system,
    )
    out.mkdir(parents=True, exist_ok=True)
    with progress("Fitting models") as advance:
        report = analyse(inputs, Options(bootstrap, seed, progress=advance, margin=margin))
    if cross_check:
        with progress("Fitting in R") as advance:
            report = cross_checked(report, advance)
    with progress("Writing the report") as advance:
        advance(0, 1)
        cautions = write_report(report, out)
    for warning in (*report.notes, *cautions):
        warn(warning)
    print(report.summary())
    print(f"Report: {out / 'report.html'}")
    gc.freeze()  # so that leaving does not walk through them all again
