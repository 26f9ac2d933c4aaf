"""`soundalike power`"""

import math
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from ...stimuli.errors import InputError
from .console import progress, warn

STUDIES, SECONDS = 400, 90
"""Without --studies, a run ends at whichever it reaches first."""


def command(
    study: Annotated[
        Path | None, Argument(metavar="[DIR]", help="A study whose design to simulate. Default: the paper's.")
    ] = None,
    pilot: Annotated[
        Path | None,
        Option(metavar="DIR|TRIALS", help="Answers to take means and SDs from, and without DIR the design."),
    ] = None,
    question: Annotated[
        str | None, Option(help="The question, or without DIR its type, such as abx. Default: similarity.")
    ] = None,
    effect: Annotated[float | None, Option(min=-20, max=20, help="The true effect, in logits.")] = None,
    difference: Annotated[
        float | None,
        Option(help="Instead of --effect, a difference between systems: in points, percentage points or d′."),
    ] = None,
    sd: Annotated[
        list[str] | None,
        Option(metavar="GROUP=SD", help="A random effect's SD in logits, such as speaker=0.8; repeatable."),
    ] = None,
    listeners: Annotated[str, Option(metavar="N,N,...", help="Listeners to recruit.")] = "20,40,80,160",
    speakers: Annotated[
        str | None,
        Option(metavar="N,N,...", help="Speakers per set. Default: the design's, half of it and twice it."),
    ] = None,
    excluded: Annotated[
        float | None,
        Option(min=0, max=0.99, help="The share of listeners excluded. Default: the pilot's, or assumed."),
    ] = None,
    systems: Annotated[int | None, Option(min=1, max=100, help="Systems, or pairings of systems.")] = None,
    crossed: Annotated[
        bool | None, Option("--crossed/--nested", help="Every system clones every speaker, or one each.")
    ] = None,
    items: Annotated[int | None, Option(min=1, help="Sentences per speaker.")] = None,
    trials: Annotated[int | None, Option(min=1, help="The most pairs that one listener hears.")] = None,
    target: Annotated[float, Option(min=0.1, max=0.99, help="The power that counts as enough.")] = 0.8,
    studies: Annotated[
        int | None,
        Option(
            min=1, max=100_000, help=f"Studies per point. Default: what fits in {SECONDS} s, up to {STUDIES}."
        ),
    ] = None,
    seed: Annotated[int, Option(min=0, help="Seed of the simulation.")] = 1,
    out: Annotated[Path, Option(help="Folder for power.txt, .csv, .svg and .pdf.")] = Path("power"),
) -> None:
    """Find how many listeners and speakers a study needs, by simulating it.

    Example: soundalike power --effect 0.7 --speakers 10,15,20

    Example: soundalike power --question naturalness --difference 0.2 --systems 5
    """
    from ...analysis.power import simulate_power
    from ...analysis.report import power_summary as summary
    from ...analysis.report.figures import draw
    from ...analysis.results import REHEARSAL
    from ...analysis.scenario import Scenario
    from ..exchange.planning import starting_point
    from ..exchange.tables import write_table

    recruited, sds = _counts(listeners, "--listeners"), dict(map(_sd, sd or ()))
    if effect is not None and difference is not None:
        raise InputError("Give the size of the effect once: as --effect, in logits, or as --difference.")
    start = starting_point(study, pilot, question, between_systems=difference is not None)
    changes: dict[str, Any] = {"systems": systems, "crossed": crossed, "items": items, "trials": trials}
    scenario = start.changed(
        {name: given for name, given in changes.items() if given is not None}, sds, effect, difference
    )
    excluded = start.excluded if excluded is None else excluded
    around = [max(round(scenario.layout.speakers * times), scenario.fewest_speakers) for times in (0.5, 1, 2)]
    per_set = isinstance(scenario, Scenario)
    lines = [*scenario.assumptions(), f"{excluded:.0%} of listeners are excluded.", start.origin]
    if start.rehearsal:
        lines.append(f"The pilot holds {REHEARSAL}.")
    out.mkdir(parents=True, exist_ok=True)
    with progress("Simulating studies") as advance:
        table = simulate_power(
            scenario,
            listeners=recruited,
            speakers=around if speakers is None else _counts(speakers, "--speakers"),
            excluded=excluded,
            studies=studies or STUDIES,
            seconds=math.inf if studies else SECONDS,
            seed=seed,
            progress=advance,
        )
    lines += [
        "",
        summary.grid(table, per_set=per_set),
        f"95% Monte Carlo intervals, from --studies {table['studies'][0]} --seed {seed}.",
    ]
    text = "\n".join([*lines, "", *summary.advice(table, target, per_set=per_set)])
    drawing = draw(summary.power_figure(table, target, per_set=per_set), (), rehearsal=start.rehearsal)
    write_table(table.assign(rehearsal=True) if start.rehearsal else table, out / "power.csv")
    for suffix, content in {"txt": f"{text}\n".encode(), "svg": drawing.svg, "pdf": drawing.pdf}.items():
        (out / f"power.{suffix}").write_bytes(content)
    if studies is None and table["studies"][0] < 100:
        warn("The time allowed few studies, so the intervals are wide. Ask for more with --studies 200.")
    if failed := table["failed"].sum():
        warn(f"{failed} of {table['studies'].sum()} simulated studies gave no estimate, and count as misses.")
    print(f"{text}\nFigure: {out / 'power.svg'}")


def _counts(text: str, option: str) -> list[int]:
    parts = text.replace(",", " ").split()
    if not (0 < len(parts) <= 20 and all(part.isdecimal() and len(part) < 8 for part in parts)):
        raise InputError(f"{option} takes up to 20 whole numbers with commas between, such as 10,20,40.")
    return [int(part) for part in parts]


def _sd(text: str) -> tuple[tuple[str, ...], list[float]]:
    group, _, values = text.partition("=")
    try:
        return tuple(column.strip() for column in group.split(":")), list(map(float, values.split(",")))
    except ValueError:
        raise InputError(f"--sd takes a group and a number, such as speaker=0.8, not {text}.") from None
