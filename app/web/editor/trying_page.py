"""Trying a draft: a preview, a rehearsal, and the measurements and translations that go with it."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path, PurePosixPath
from secrets import token_hex
from typing import Annotated, Literal

from fastapi import Form, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import JSONResponse

from ....analysis.report.wording import counted
from ....stimuli.errors import InputError
from ...study.languages import language_code
from ...workspace.incoming import MOST_TABLE_BYTES, TABLE_SUFFIXES
from ...workspace.measurements import MEASUREMENTS, adopt, path_of
from ...workspace.translating import MAX_MEGABYTES, adopt_catalogue, catalogue_to_translate
from ..dashboard import jobs
from ..dashboard.access import Experimenter
from ..dashboard.downloads import file_response
from ..dashboard.rendering import go_to, page, page_router
from ..dashboard.uploads import receive_file
from .visits import JOBS, without_server_paths, workspace_of

router = page_router()
MOST_LISTENERS = 500
_REHEARSAL = "rehearsal"


@router.get("/edit/try")
def trying_page(visit: Experimenter) -> Response:
    folder = visit.store.folder
    readiness = workspace_of(visit).check() if folder.stimuli.exists() else None
    job = jobs.status(folder, _REHEARSAL)
    paths = {name: path_of(folder, name) for name in MEASUREMENTS}
    languages: tuple[str, ...] = ()
    with suppress(InputError):  # The page of settings says what is wrong with them.
        languages = workspace_of(visit).read_settings().settings.languages
    return page(
        visit,
        "editor/try.html",
        readiness=readiness,
        languages=languages,
        job=job,
        failure=without_server_paths(visit, job.failure),
        most_listeners=MOST_LISTENERS,
        measurements=MEASUREMENTS,
        stored_at={name: path.stat().st_mtime for name, path in paths.items() if path.exists()},
        most_megabytes=MOST_TABLE_BYTES // 10**6,
    )


@router.post("/edit/rehearsal")
def rehearse(visit: Experimenter, listeners: Annotated[int, Form(ge=1, le=MOST_LISTENERS)]) -> Response:
    """In a copy with its own database, so that no simulated answer comes near a real one."""
    folder = visit.store.folder
    commands = [
        [JOBS, "copy", str(folder.root.resolve())],
        [jobs.SOUNDALIKE, "simulate", "rehearsal", "--listeners", str(listeners)],
        [jobs.SOUNDALIKE, "analyze", "rehearsal", "--out", "report"],
    ]
    if not jobs.status(folder, _REHEARSAL).running:
        jobs.Runner(folder, jobs.Job(_REHEARSAL, commands, own_database=True)).start()
    return go_to(visit, "/edit/try")


@router.get("/edit/rehearsal/{report}")
def rehearsal_report(visit: Experimenter, report: Literal["report.html"]) -> Response:
    return file_response(jobs.status(visit.store.folder, _REHEARSAL), report)


@asynccontextmanager
async def _received(visit: Experimenter, name: str, suffix: str) -> AsyncIterator[Path]:
    """The uploaded file, which problems call by its own `name`."""
    received = visit.store.folder.root / f".receiving-{token_hex(8)}{suffix}"
    await receive_file(visit.request, received)
    try:
        yield received
    except InputError as error:
        raise InputError(str(error).replace(str(received), name[:200])) from None
    finally:
        received.unlink()


@router.put("/edit/measurements", max_body_size=MOST_TABLE_BYTES)
async def upload_measurements(visit: Experimenter, table: str, name: str) -> Response:
    """`name` is the file's own, of which only the ending is used."""
    suffix = PurePosixPath(name).suffix.lower()
    if table not in MEASUREMENTS or suffix not in TABLE_SUFFIXES:
        raise InputError(f"Choose a table that ends in {', '.join(TABLE_SUFFIXES)}.")
    async with _received(visit, name, suffix) as file:
        rows = await run_in_threadpool(adopt, visit.store.folder, table, file)
    return JSONResponse({"message": f"The study now has this table, with {counted(rows, 'row')}."})


@router.get("/edit/catalogues/{code}")
def download_catalogue(visit: Experimenter, code: str) -> Response:
    language = language_code(code)
    text = catalogue_to_translate(visit.store.folder, language)
    headers = {"Content-Disposition": f'attachment; filename="{language}.po"'}
    return Response(text, headers=headers, media_type="text/x-gettext-translation")


@router.put("/edit/catalogues/{code}", max_body_size=MAX_MEGABYTES * 10**6)
async def upload_catalogue(visit: Experimenter, code: str, name: str) -> Response:
    language = language_code(code)
    async with _received(visit, name, ".po") as file:
        missing = await run_in_threadpool(adopt_catalogue, visit.store.folder, language, file)
    return JSONResponse(
        {"message": f"The study now has this catalogue. Entries left to translate: {len(missing)}."}
    )
