"""Sending simulated listeners through a rehearsal."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from ...stimuli.errors import InputError
from ...stimuli.file_names import as_typed
from ...stimuli.progress import Progress, silent
from ..store.listening.answering import Submission, submit
from ..store.listening.joining import Visitor, arrivals, join, unused_invitations
from ..store.listening.progress import Underway, place_of
from ..store.store import Store
from ..store.transaction import Transaction
from ..study.folder import StudyFolder
from ..workspace.serving import open_for_listeners
from ..workspace.study import load_checked, load_settings
from .people import Attempt, Person, Simulated, people


def simulate(
    path: Path, count: int, *, seed: int = 1, url: str | None = None, progress: Progress = silent
) -> list[Simulated]:
    folder = StudyFolder.existing(path)
    refusal = InputError(
        f"{path} is a real study, and takes no simulated listeners. "
        f"Rehearse a copy: soundalike init trial-run --copy-of {as_typed(path)} --rehearsal"
    )
    if not load_settings(folder).rehearsal:
        raise refusal
    with Store(folder) if url else open_for_listeners(load_checked(path)) as store:
        if not store.rehearsal:
            raise refusal
        with store.read() as transaction:
            if (version := transaction.latest_version()) is None:
                raise InputError(f"{path} is not being served. Start `soundalike serve`, or leave out --url.")
            design = transaction.design(version)
            first, invitations = arrivals(transaction), unused_invitations(transaction)
        if design.settings.recruitment.mode == "invitation" and len(invitations) < count:
            raise InputError(f"Only {len(invitations)} invitations are unused. Make more in the dashboard.")
        crowd = _counted(people(design, range(first, first + count), seed, invitations), count, progress)
        if url:
            from ..web.site import Site
            from .browsers import over_http

            joined = over_http(Site(store, design, version), url, crowd)
        else:
            jobs = (partial(_take, version, one, attempt) for one in crowd for attempt in one.attempts)
            joined = [listener for job in jobs if (listener := store.write(job))]
    if not joined:
        raise InputError("The study takes no new listeners: it is paused, closed or at its target.")
    return joined


def _counted(crowd: Iterator[Person], count: int, progress: Progress) -> Iterator[Person]:
    done = 0
    for person in crowd:
        yield person
        done += len(person.attempts)
        progress(done, count)


def _take(version: int, person: Person, attempt: Attempt, transaction: Transaction) -> Simulated | None:
    """A whole attempt, by the functions that the listener's routes call."""
    settings = transaction.design(version).settings
    own = f"simulated {person.number}"
    identity = settings.recruitment.identify(attempt.query)
    visitor = Visitor(own, identity, own, own, person.device, timed=False)
    joined = join(transaction, visitor, settings.languages[0], version, new=True)
    if isinstance(joined, str):
        return None
    listener, place = Simulated(joined), place_of(transaction, joined)
    while isinstance(place, Underway) and attempt.behaviour.stays(place.steps[0][1], place.trials):
        answer = attempt.behaviour.answer(place.steps[0][0])
        listener.note(place.position, answer)
        place = submit(transaction, joined, place.position, Submission(**vars(answer)))
    return listener
