"""The recordings' labels, as a table to look at, listen to and correct."""

import math
from typing import Annotated, Any

import pandas as pd
from fastapi import Depends, Form, HTTPException, Path, Response
from fastapi.responses import FileResponse

from ....stimuli.audio import SUFFIXES
from ....stimuli.errors import InputError
from ....stimuli.manifest import ORIGINAL, ROLES
from ...workspace import incoming
from ...workspace.label_table import LABELS, LabelTable
from ...workspace.labelling import origin_of
from ...workspace.recordings import read_stimuli
from ..dashboard import jobs
from ..dashboard.access import Experimenter, Visit
from ..dashboard.fields import Line, one_line
from ..dashboard.rendering import go_to, page, page_router
from .visits import JOBS, without_server_paths

router = page_router()
ADDING = "recordings"
"""The job's name."""
ROWS_TO_A_PAGE = 25
_MOST_PROBLEMS_SHOWN = 20
_MEDIA_TYPES = {".mp3": "audio/mpeg", ".m4a": "audio/mp4", ".flac": "audio/flac", ".wav": "audio/wav"}
"""Ogg for the rest."""
Cells = dict[tuple[int, str], str]


def require_not_adding(visit: Visit) -> None:
    if jobs.status(visit.store.folder, ADDING).running:
        raise InputError("Recordings are being added just now. Wait until that is done.")


def _table(visit: Visit) -> LabelTable:
    if (table := LabelTable.of(visit.store.folder)) is None:
        raise HTTPException(404, "The study has no recordings yet.")
    return table


@router.get("/edit/recordings")
def recordings_page(visit: Experimenter, page: int = 1) -> Response:
    return recordings_page_of(visit, page)


def recordings_page_of(
    visit: Visit,
    number: int = 1,
    *,
    refused: InputError | None = None,
    patterns: str | None = None,
    typed: Cells | None = None,
) -> Response:
    folder = visit.store.folder
    job, uploads = jobs.status(folder, ADDING), incoming.Incoming(folder)
    table = None if job.running else LabelTable.of(folder)
    problems = [str(problem) for problem in refused.problems] if refused else job.failure.splitlines()
    labels = None
    if table:
        try:
            labels = _labels(table, number, typed or {})
            read_stimuli(table.path)
        except InputError as error:
            problems += [] if refused else map(str, error.problems)
    problems = list(dict.fromkeys(without_server_paths(visit, problem) for problem in problems))
    origin = origin_of(uploads)
    return page(
        visit,
        "editor/recordings.html",
        422 if refused else 200,
        job=job,
        notes=job.files["notes.txt"].read_text("utf-8").splitlines() if "notes.txt" in job.files else [],
        labels=labels,
        origin=origin,
        patterns="\n".join(origin.patterns) if patterns is None else patterns,
        waiting=not job.running and uploads.root.exists(),
        problems=problems[:_MOST_PROBLEMS_SHOWN],
        more_problems=max(0, len(problems) - _MOST_PROBLEMS_SHOWN),
        suffixes=[*SUFFIXES, *incoming.TABLE_SUFFIXES, ".zip"],
        limits=incoming,
        columns=LABELS,
        roles=ROLES,
    )


def _labels(table: LabelTable, number: int, typed: Cells) -> dict[str, Any]:
    revision, rows = table.revision, table.read()
    pages = math.ceil(len(rows) / ROWS_TO_A_PAGE)
    number = min(max(number, 1), pages)
    shown = rows.iloc[(number - 1) * ROWS_TO_A_PAGE : number * ROWS_TO_A_PAGE].to_dict("index")
    for (row, column), value in typed.items():
        if row in shown:
            shown[row][column] = value
    return {
        "is_draft": table.is_draft,
        "revision": revision,
        "count": len(rows),
        "rows": shown,
        "page": number,
        "pages": pages,
        "systems": _systems(rows),
        "has_originals": (rows["system"].str.casefold() == ORIGINAL).any(),
    }


def _systems(rows: pd.DataFrame) -> list[dict[Any, Any]]:
    sets = rows["speaker_set"].mask(rows["speaker_set"] == "")
    systems = rows.assign(speaker_set=sets).groupby("system", sort=False)
    counts = systems.agg(
        recordings=("file", "size"), speakers=("speaker", "nunique"), sets=("speaker_set", "nunique")
    )
    return counts.reset_index().head(200).to_dict("records")


@router.get("/edit/recordings/{row}")
def play(visit: Experimenter, row: Annotated[int, Path(ge=0, lt=2**31)]) -> Response:
    path = _table(visit).audio(row)
    if path.suffix.lower() not in SUFFIXES:
        raise HTTPException(404, "This row has no audio.")
    return FileResponse(path, media_type=_MEDIA_TYPES.get(path.suffix.lower(), "audio/ogg"))


async def _typed(visit: Experimenter) -> Cells:
    """Each row of the page sends its number, and then one cell for each label."""
    form = await visit.request.form()
    rows = [int(row) for row in map(str, form.getlist("row")) if row.isdecimal() and len(row) < 10]
    return {
        (row, column): one_line(str(value))
        for column in LABELS
        for row, value in zip(rows, form.getlist(column), strict=False)
    }


@router.post("/edit/recordings")
def correct_labels(
    visit: Experimenter,
    revision: Annotated[Line, Form()],
    cells: Annotated[Cells, Depends(_typed)],
    page: Annotated[int, Form()] = 1,
    turn_to: Annotated[int | None, Form()] = None,
    without: Annotated[list[int], Form()] = [],  # noqa: B006
    where: Annotated[Line, Form()] = "",
    equals: Annotated[Line, Form()] = "",
    column: Annotated[Line, Form()] = "",
    value: Annotated[Line, Form()] = "",
    add: Annotated[bool, Form()] = False,
) -> Response:
    """Saves the page's cells, and sets `column` to `value` in every row in which `where` is `equals`."""
    require_not_adding(visit)
    table, folder = _table(visit), visit.store.folder
    try:
        alike: Cells = {}
        if equals and where in LABELS:
            rows = table.read()
            alike = {(row, column): value for row in rows.index[rows[where] == equals]}
            if not alike:
                raise InputError(f"No recording has the {where.replace('_', ' ')} {equals}.")
        table.correct(cells | alike, without=without, revision=revision)
        jobs.forget_failure(folder, ADDING)
        if add and table.is_draft:
            read_stimuli(table.path)
            jobs.Runner(folder, jobs.Job(ADDING, [[JOBS, "add", str(folder.root.resolve())]])).start()
            return go_to(visit, "/edit/recordings")
    except InputError as error:
        return recordings_page_of(visit, page, refused=error, typed=cells)
    return go_to(visit, f"/edit/recordings?page={turn_to or page}#labels")
