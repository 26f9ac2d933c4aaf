"""Opening a lab's studies, each by itself, so that a broken one stops no other."""

import logging
import threading
from collections import defaultdict
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Self

from ....stimuli.errors import InputError, UnavailableError
from ...store.dashboard import members
from ...store.dashboard.accounts import void_sessions
from ...store.dashboard.auditing import record
from ...store.engines import URL_VARIABLE, postgres_url
from ...store.store import Store
from ...store.transaction import Transaction
from ...study.checking.going_live import require_own_consent
from ...study.folder import StudyFolder
from ...workspace.lab_folder import LabFolder
from ...workspace.publishing import COMMAND_LINE, ask_and_publish, draft_of, open_study
from ...workspace.study import load_checked
from ..site import Hosted

_log = logging.getLogger("uvicorn.error")


class Lab:
    """A folder that appears after the start may be half copied, so it waits until somebody takes it on."""

    def __init__(self, root: Path, public_url: str | None = None) -> None:
        self.folder = LabFolder(root.resolve())
        if StudyFolder(root).settings.exists():
            raise InputError(
                f"{root} is a study. Serve it with `soundalike serve`, or move it into a lab's folder."
            )
        if postgres_url(self.folder.own):
            raise InputError(f"Each study of a lab keeps its own database. Unset {URL_VARIABLE}.")
        self.folder.own.root.mkdir(parents=True, exist_ok=True)
        self.store = open_study(self.folder.own, rehearsal=False)
        self.own = Hosted(self.store, public_url, is_lab=True)
        self.hosted: dict[str, Hosted] = {}
        self.problems: dict[str, str] = {}
        """Why a study could not be opened."""
        self._locks: defaultdict[str, threading.RLock] = defaultdict(threading.RLock)
        self.folder.clear_scratch()
        for name in self.folder.names():
            self.store.write(lambda transaction: members.enrol(transaction, name))  # noqa: B023
        for name, archived in self.enrolled().items():
            if not archived:
                self.open(name)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        with ExitStack() as stack:
            for hosted in (self.own, *self.hosted.values()):
                stack.callback(hosted.site.store.close)

    def enrolled(self) -> dict[str, bool]:
        """Of those whose folders are there: each study's name, and whether it is archived."""
        with self.store.read() as transaction:
            archived = members.enrolled(transaction)
        # A Mac or Windows would also find a renamed folder by its old name, if only the case has changed.
        folders = {path.name for path in self.folder.root.iterdir() if path.is_dir()}
        return {name: archived[name] for name in archived if name in folders}

    def open(self, name: str, *, publish: bool = True) -> Hosted | None:
        """Also tries a broken study again, and one whose folder was replaced. `name` is enrolled."""
        with self._locks[name]:
            if (hosted := self.hosted.get(name)) and hosted.site.store.replaced:
                self.hosted.pop(name).site.store.close()
            if name not in self.hosted:
                try:
                    self.hosted[name] = self._opened(name, publish=publish)
                    self.problems.pop(name, None)
                except Exception as error:
                    explained = isinstance(error, InputError | UnavailableError | OSError)
                    self.problems[name] = (
                        str(error) if explained else "It is damaged. The server's log says how."
                    )
                    _log.error("The study %s cannot be opened: %s", name, error, exc_info=not explained)
            return self.hosted.get(name)

    def _opened(self, name: str, *, publish: bool) -> Hosted:
        store = open_study(StudyFolder.existing(self.folder.study(name).root))
        try:
            study_id = store.sign("study")
            with self.store.read() as transaction:
                is_known = members.study_id_of(transaction, name) == study_id
            if not is_known:
                _move_in(store, publish=publish)
                self.store.write(lambda transaction: members.identify(transaction, name, study_id))
            return Hosted(store, self.own.site.public_url, lab=self.own.site)
        except BaseException:
            store.close()
            raise

    def adopt(self, name: str, account: str, built: Path | None = None) -> Hosted | None:
        """Make `account` the experimenter of a folder that has none, or of a study just `built` elsewhere."""

        def enrol(transaction: Transaction) -> None:
            members.enrol(transaction, name, anew=built is not None)
            if name in members.with_an_experimenter(transaction):
                raise InputError(f"Somebody else has just taken on {name}.")
            members.set_member(transaction, name, account, "experimenter")

        with self._locks[name]:
            if built:
                self.folder.require_free(name)
                built.rename(self.folder.study(name).root)
            self.store.write(enrol)
            return self.open(name, publish=built is None)


def _move_in(store: Store, *, publish: bool) -> None:
    """A study that was never served starts as it would under `serve`. Later designs are published by hand."""

    def note(transaction: Transaction) -> int | None:
        void_sessions(transaction)
        if version := transaction.latest_version():
            record(
                transaction,
                COMMAND_LINE,
                "join_lab",
                reason="Names from here on are those of the lab's accounts.",
            )
        return version

    if store.write(note) is None and publish:
        with suppress(InputError):  # Its dashboard lists the problems.
            study = load_checked(store.folder.root)
            require_own_consent(study.settings)
            ask_and_publish(store, draft_of(store, study), None)
