"""Asking for the tables, the workbook or the report, and fetching them."""

from typing import get_args

from fastapi import HTTPException, Response
from fastapi.responses import FileResponse

from ...store.dashboard.overview import last_change
from . import jobs
from .access import Experimenter, SignedIn, results_shown
from .rendering import go_to, page, page_router

router = page_router()
router.add_event_handler("shutdown", jobs.cancel_all)
_REPORT_POLICY = (
    "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'; sandbox"
)
"""The report carries its own styles and figures. The sandbox keeps it apart from the dashboard's session."""


@router.get("/downloads")
def downloads_page(visit: SignedIn, reveal: bool = False) -> Response:
    with visit.store.read() as transaction:
        changed_at, revealed = last_change(transaction), results_shown(transaction, reveal)
    statuses = {job: jobs.status(visit.store.folder, job) for job in get_args(jobs.Job)}
    return page(visit, "downloads.html", jobs=statuses, changed_at=changed_at, revealed=revealed)


@router.post("/downloads/stop")
def stop(visit: Experimenter) -> Response:
    jobs.stop(visit.store.folder)
    return go_to(visit, "/downloads")


@router.post("/downloads/{job}")
def make(visit: SignedIn, job: jobs.Job) -> Response:
    if not jobs.status(visit.store.folder, job).running:
        jobs.Runner(visit.store.folder, job).start()
    return go_to(visit, "/downloads?reveal=1" if job == "report" else "/downloads")


@router.get("/downloads/{job}/{name}")
def fetch(visit: SignedIn, job: jobs.Job, name: str) -> Response:
    if (path := jobs.status(visit.store.folder, job).files.get(name)) is None:
        raise HTTPException(404, "This file has not been made, or an erasure removed it. Make it again.")
    if path.suffix == ".html":
        return FileResponse(path, headers={"content-security-policy": _REPORT_POLICY})
    return FileResponse(path, filename=name)
