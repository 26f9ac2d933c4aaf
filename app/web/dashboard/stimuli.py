"""Stimuli to play, and the ratings so far by stimulus and by design cell."""

from fastapi import HTTPException, Response
from fastapi.responses import FileResponse

from ...store.dashboard.coverage import distributions, rescaled_questions, retained_trials
from ...store.dashboard.paging import page_of_list
from ...store.dashboard.searching import folded
from ...study.recording import Stimulus
from . import rendering
from .access import SignedIn, results_shown
from .distances import distances_of
from .fields import Line

router = rendering.page_router()


def _mentions(words: list[str], block: str, stimulus: Stimulus) -> bool:
    labels = (stimulus.id, stimulus.speaker, stimulus.speaker_set, stimulus.system, stimulus.item)
    text = folded(" ".join([block, *labels, *stimulus.recordings]))
    return all(word in text for word in words)


@router.get("/stimuli")
def stimuli_page(visit: SignedIn, text: Line = "", page: int = 1, reveal: bool = False) -> Response:
    design = visit.site.design
    words = folded(text).split()
    matching = [
        (block, stimulus)
        for block, stimuli in design.stimuli.items()
        for stimulus in stimuli
        if not words or _mentions(words, block, stimulus)
    ]
    found = page_of_list(matching, page)
    shown = {stimulus.id for _, stimulus in found.rows}
    with visit.store.read() as transaction:
        revealed = results_shown(transaction, reveal)
        ratings = distributions(transaction, visit.site.version, lambda s: s.id, shown) if revealed else {}
        retained = retained_trials(transaction)
    return rendering.page(
        visit,
        "stimuli.html",
        text=text,
        found=found,
        revealed=revealed,
        ratings=ratings,
        retained=retained,
        distances=distances_of(visit.site),
    )


@router.get("/audio/{sha256}")
def play(visit: SignedIn, sha256: str) -> Response:
    if not any(recording.sha256 == sha256 for recording in visit.site.design.recordings.values()):
        raise HTTPException(404, "There is no such recording.")
    return FileResponse(visit.store.folder.played(sha256), media_type="audio/wav")


@router.get("/results")
def results_page(visit: SignedIn, reveal: bool = False) -> Response:
    with visit.store.read() as transaction:
        revealed = results_shown(transaction, reveal)
        cells = distributions(transaction, visit.site.version, lambda s: s.cell) if revealed else {}
        rescaled = rescaled_questions(transaction, visit.site.version)
    rows = sorted(
        ((rated, cell, ratings) for cell, own in cells.items() for rated, ratings in own.items()),
        key=lambda row: (row[1], row[0]),
    )
    return rendering.page(visit, "results.html", revealed=revealed, rows=rows, rescaled=rescaled)
