"""Take a study by calling the store directly, with a clock that the test moves."""

from contextlib import contextmanager
from itertools import count
from unittest.mock import patch

from soundalike.app.store import engines
from soundalike.app.store.listening.answering import Submission, submit
from soundalike.app.store.listening.duplicates import id_hash
from soundalike.app.store.listening.joining import Visitor, join
from soundalike.app.store.listening.progress import Underway, place_of
from soundalike.app.store.listening.verdicts import listener_row
from soundalike.app.study.recruitment import Identity
from soundalike.app.study.runs.steps import SAME_ANCHOR, fields
from soundalike.app.study.screening import Criterion
from soundalike.app.workspace.serving import open_for_listeners
from soundalike.app.workspace.study import load_checked

_browsers = count()


def good_values(design, step, position=0):
    """What a suitable, attentive listener sends."""

    def value(field):
        question = field.question
        if field.slot is not None and step.slots[field.slot].role == "hidden_reference":
            return 100
        if isinstance(question, Criterion):
            return question.values.index(question.accept[0]) + 1
        if step.kind == "anchor":
            return 2 if step.stimulus == SAME_ANCHOR else 1
        return step.expected or (1 + position % 2 if step.kind == "test" else 1)

    return {field.name: str(value(field)) for field in fields(design, step)}


class Lab:
    def __init__(self, store):
        self.store = store
        self.now = 1_800_000_000.0
        store.clock = lambda: self.now
        with store.read() as transaction:
            self.version = transaction.latest_version()

    def join(self, browser=None, *, new=False, ids=(), **visitor):
        """The server's clock judges only a listener who is `timed`, as this one stands still."""
        identity = Identity(*ids)
        visitor = {"timed": False, "id_hash": id_hash(self.store, identity.recruiter_id), **visitor}
        who = Visitor(browser or f"browser{next(_browsers)}", identity, **visitor)
        return self.store.write(lambda transaction: join(transaction, who, "en", self.version, new=new))

    def place(self, listener):
        with self.store.read() as transaction:
            return place_of(transaction, listener)

    def row(self, listener):
        with self.store.read() as transaction:
            return listener_row(transaction, listener)

    def send(self, listener, position, **submission):
        given = Submission(**{"listened_ms": 60_000, "elapsed_ms": 60_000, **submission})
        return self.store.write(lambda transaction: submit(transaction, listener, position, given))

    def take(self, listener, *, until=None, behave=lambda step: {}):
        """Answer up to the first step of the kind `until`, or to the end. `behave` overrides a submission."""
        place = self.place(listener)
        while isinstance(place, Underway) and (step := place.steps[0][0]).kind != until:
            changes = behave(step) or {}
            values = good_values(place.design, step, place.position) | changes.get("values", {})
            place = self.send(listener, place.position, **{**changes, "values": values})
        return place

    def finished(self, **options):
        listener = self.join()
        self.take(listener, **options)
        return listener


@contextmanager
def lab_for(folder):
    """SQLite does not wait for the disk here. A `Server` does, and tests of durability use one."""
    with patch.object(engines, "_WRITER_PRAGMAS", (*engines._WRITER_PRAGMAS, "synchronous=OFF")):
        store = open_for_listeners(load_checked(folder.root))
    with store:
        yield Lab(store)


def on(kind, **submission):
    """A `behave` that changes what is sent for steps of one kind."""
    return lambda step: submission if step.kind == kind else {}
