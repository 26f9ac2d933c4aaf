"""Receiving recordings, one file to a request, and adding them to the study."""

from typing import Annotated

from fastapi import Form, Query, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import JSONResponse

from ....stimuli.errors import InputError
from ...exchange.formats.files import named_encoding
from ...workspace.incoming import MOST_FILE_BYTES, Incoming
from ...workspace.labelling import draft_labels
from ..dashboard import jobs
from ..dashboard.access import Experimenter, Visit
from ..dashboard.fields import Line
from ..dashboard.rendering import go_to, page_router
from ..dashboard.uploads import receive_file
from .recordings_page import ADDING, recordings_page_of, require_not_adding

router = page_router()
_MOST_PATTERNS = 50


def _incoming(visit: Visit) -> Incoming:
    require_not_adding(visit)
    return Incoming(visit.store.folder)


@router.get("/edit/uploads")
def uploaded(visit: Experimenter) -> Response:
    """So that a folder that is dropped again costs only the files that are missing."""
    return JSONResponse(Incoming(visit.store.folder).sizes())


@router.put("/edit/uploads", max_body_size=MOST_FILE_BYTES)
async def upload(visit: Experimenter, name: Annotated[str, Query(max_length=1000)]) -> Response:
    incoming = await run_in_threadpool(_incoming, visit)
    place = await run_in_threadpool(incoming.place_for, name)
    await receive_file(visit.request, place)
    await run_in_threadpool(incoming.keep, place, name)
    return JSONResponse({"name": name})


@router.post("/edit/uploads/label")
def propose_labels(
    visit: Experimenter,
    patterns: Annotated[str, Form(max_length=10_000)] = "",
    encoding: Annotated[Line, Form()] = "",
) -> Response:
    given = [line.strip() for line in patterns.splitlines() if line.strip()]
    try:
        if len(given) > _MOST_PATTERNS:
            raise InputError(f"That is over the limit of {_MOST_PATTERNS} patterns.")
        with named_encoding(encoding or None):
            draft_labels(_incoming(visit), given)
    except InputError as error:
        return recordings_page_of(visit, refused=error, patterns=patterns)
    return go_to(visit, "/edit/recordings#labels")


@router.post("/edit/uploads/discard")
def discard(visit: Experimenter) -> Response:
    _incoming(visit).discard()
    jobs.forget_failure(visit.store.folder, ADDING)
    return go_to(visit, "/edit/recordings")
