"""Asking for the tables, the workbook, the report or a backup, and fetching them."""

from typing import Literal, get_args

from fastapi import HTTPException, Response
from fastapi.responses import FileResponse

from ...store.copies import sweep
from ...store.dashboard.overview import last_change
from ...study.folder import StudyFolder
from . import jobs
from .access import Experimenter, SignedIn, Visit, require_experimenter, results_shown
from .jobs import SOUNDALIKE, Job
from .rendering import go_to, page, page_router

router = page_router()
Download = Literal["csv", "excel", "report", "backup"]
_SANDBOX = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'; sandbox"
"""The report carries its own styles and figures. The sandbox keeps it apart from the dashboard's session."""


def download_job(folder: StudyFolder, name: Download) -> Job:
    def making(command: str, out: str) -> list[str]:
        return [SOUNDALIKE, command, str(folder.root.resolve()), "--out", out]

    def zipping(out: str) -> list[str]:
        return ["zipfile", "--create", f"{out}.zip", out]

    return {
        "csv": Job(name, [making("export", "answers"), zipping("answers")], holds="listeners"),
        "excel": Job(name, [making("export", "answers.xlsx")], holds="listeners"),
        "report": Job(name, [making("analyze", "report"), zipping("report")], holds="trials"),
        "backup": Job(name, [making("backup", "backup.zip")], holds="listeners"),
    }[name]


def file_response(status: jobs.JobStatus, name: str) -> Response:
    """A file that a job made. Its words come from the study, so it is never a page of ours."""
    if (path := status.files.get(name)) is None:
        raise HTTPException(404, "This file has not been made, or an erasure removed it. Make it again.")
    headers = {"content-security-policy": _SANDBOX}
    if path.suffix == ".html":
        return FileResponse(path, headers=headers, media_type="text/html")
    return FileResponse(path, headers=headers, media_type="application/octet-stream", filename=name)


def _check_role(visit: Visit, job: Download) -> None:
    if job == "backup":  # It holds recruiters' ids and the study's secret.
        require_experimenter(visit)


@router.get("/downloads")
def downloads_page(visit: SignedIn, reveal: bool = False) -> Response:
    folder = visit.store.folder
    with visit.store.read() as transaction:
        changed_at, revealed = last_change(transaction), results_shown(transaction, reveal)
    return page(
        visit,
        "downloads.html",
        jobs={job: jobs.status(folder, job) for job in get_args(Download)},
        undeleted=[path.relative_to(folder.root) for path in sweep(folder)],
        changed_at=changed_at,
        revealed=revealed,
    )


@router.post("/downloads/stop")
def stop(visit: Experimenter) -> Response:
    jobs.stop(visit.store.folder)
    return go_to(visit, "/downloads")


@router.post("/downloads/{job}")
def make(visit: SignedIn, job: Download) -> Response:
    _check_role(visit, job)
    folder = visit.store.folder
    if not jobs.status(folder, job).running:
        jobs.Runner(folder, download_job(folder, job)).start()
    return go_to(visit, f"/downloads?reveal=1#{job}" if job == "report" else f"/downloads#{job}")


@router.get("/downloads/{job}/{name}")
def fetch(visit: SignedIn, job: Download, name: str) -> Response:
    _check_role(visit, job)
    return file_response(jobs.status(visit.store.folder, job), name)
