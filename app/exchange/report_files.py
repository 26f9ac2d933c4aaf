"""Write a report's files into a folder."""

from collections.abc import Iterable
from pathlib import Path

from ...analysis.report import latex, r_script
from ...analysis.report.figures import draw
from ...analysis.report.page import page
from ...analysis.report.record import results_json
from ...analysis.results import Report
from ...stimuli.files import replace_files
from .tables import csv_chunks

WRITTEN = ".written"
"""Lists the files of the last report, so that the next one removes those and no file of the user's."""


def write_report(report: Report, out: Path) -> list[str]:
    """Write report.html and everything beside it into the folder `out`, in place of an earlier report.

    Returns warnings about the files, such as that no font has some letter of a figure.

    >>> write_report(analyse(read_inputs(Path("my-study"))), Path("results"))
    []
    """
    files: dict[str, bytes | Iterable[bytes]] = {"results.json": results_json(report)}
    svgs, missing = {}, set[str]()
    for section in report.sections:
        for figure in section.figures:
            drawing = draw(figure, report.speaker_sets, rehearsal=report.rehearsal)
            files[f"figures/{figure.name}.svg"] = svgs[figure.name] = drawing.svg
            files[f"figures/{figure.name}.pdf"] = drawing.pdf
            missing.update(drawing.missing)
        for table in section.tables:
            rows = table.rows.assign(rehearsal=True) if report.rehearsal else table.rows
            files[f"tables/{table.name}.csv"] = csv_chunks(rows)
            if len(rows) <= latex.MOST_ROWS:
                files[f"tables/{table.name}.tex"] = latex.latex(table, rehearsal=report.rehearsal).encode()
    if report.models:
        script, frames = r_script.script_and_data(report)
        files["refit.R"] = script.encode()
        files |= {name: csv_chunks(frame) for name, frame in frames.items()}
    files = {"report.html": page(report, svgs).encode(), **files}
    replace_files(out, {**files, WRITTEN: "\n".join(files).encode()}, _written_before(out))
    if not missing:
        return []
    return [
        f"No installed font has the characters {''.join(sorted(missing))[:20]}, so the PDF figures show "
        "boxes for them. Install one that does, such as Noto Sans CJK, and delete matplotlib's font cache."
    ]


def _written_before(out: Path) -> list[str]:
    """The listed files that are in the folder. An edited list cannot name one outside it."""
    listing = out / WRITTEN
    listed = set(listing.read_text("utf-8").splitlines()) if listing.is_file() else set()
    found = (path.relative_to(out).as_posix() for path in (*out.glob("refit.R"), *out.glob("*/*")))
    return [name for name in found if name in listed]
