"""Giving listeners the design that a study's folder now holds. Commands and pages both go through here."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from ...stimuli.errors import InputError
from ...stimuli.files import write_atomically
from ..store.edits import Choices, add_draft, add_version, choose, has_listeners, stored_edits
from ..store.engines import postgres_url
from ..store.setup import create, is_empty, is_served, require_kind
from ..store.store import Store
from ..store.transaction import Transaction
from ..study.edits.changes import Change, changes_between, other_differences
from ..study.folder import StudyFolder
from .study import Study, load_checked, load_settings
from .upgrading import bring_up_to_date

COMMAND_LINE = "command line"
"""Stands for the account in the audit log."""
_REMEDY = (
    "If it is a correction, say so under Publish in the dashboard or, "
    "with the server stopped, by `--edits correction`."
)
Ask = Callable[[Change], bool]
"""Puts a change to the experimenter. True means that it is a correction."""


@dataclass(frozen=True)
class Draft:
    """How the folder's design differs from the one that listeners get."""

    study: Study
    published_version: int
    """0 if there is none."""
    differs: bool
    changes: list[Change]
    """Those that bear on listeners who have begun."""
    notes: list[str]
    """The other differences."""

    @property
    def fingerprint(self) -> str:
        """Stays the same for as long as publishing would do the same."""
        keys = [change.key for change in self.changes]
        described = f"{self.published_version} {keys} {self.study.design.model_dump_json()}"
        return hashlib.sha256(described.encode()).hexdigest()


def draft_of(store: Store, study: Study) -> Draft:
    with store.read() as transaction:
        if (version := transaction.latest_version()) is None:
            return Draft(study, 0, True, [], [])
        old, new, begun = transaction.design(version), study.design, has_listeners(transaction)
    differs = not new.is_same_as(old)
    changes = changes_between(old, new) if differs and begun else []
    return Draft(study, version, differs, changes, other_differences(old, new))


def _keep_audio(store: Store, study: Study) -> None:
    for sha256, source in zip(study.recordings["sha256"], study.recordings["path"], strict=True):
        if not (played := store.folder.played(sha256)).exists():
            audio = Path(source).read_bytes()
            if hashlib.sha256(audio).hexdigest() != sha256:
                raise InputError(f"{source} changed while the study was being published. Try again.")
            write_atomically(played, audio)


def store_draft(store: Store, study: Study) -> int:
    """The version by which a preview gets the folder's design. Nothing changes for listeners."""
    _keep_audio(store, study)
    return store.write(lambda transaction: add_draft(transaction, study.design))


def publish(store: Store, draft: Draft, choices: Choices, account: str) -> int:
    """Returns the version that new listeners get from now on, from every process that serves the study."""
    study = draft.study
    require_kind(study.folder, rehearsal=study.settings.rehearsal)
    _keep_audio(store, study)

    def add(transaction: Transaction) -> int:
        if (transaction.latest_version() or 0) != draft.published_version:
            raise InputError("Somebody else has just published this study. Look at it again.")
        return add_version(transaction, study.design, choices, account)

    return store.write(add)


def open_study(folder: StudyFolder, *, rehearsal: bool | None = None) -> Store:
    """The study's store, made or upgraded if need be, and open for writing.

    Without `rehearsal`, study.yaml is read only if there is no database yet.
    """
    bring_up_to_date(folder)
    if rehearsal is None and is_empty(postgres_url(folder) or folder.database):
        rehearsal = load_settings(folder).rehearsal
    if rehearsal is not None:
        create(folder, rehearsal=rehearsal)
    return Store(folder, write=True)


def undecided(store: Store) -> dict[int, list[Change]]:
    """By version, the changes that were published with nobody to ask."""
    with store.read() as transaction:
        edits = stored_edits(transaction)
    open_ones = {version: [c for c in changes if c.correction is None] for version, changes in edits.items()}
    return {version: changes for version, changes in open_ones.items() if changes}


def ask_about_earlier(store: Store, ask: Ask) -> None:
    for version, changes in undecided(store).items():
        choices = {change.key: ask(change) for change in changes}
        store.write(lambda transaction: choose(transaction, version, choices, COMMAND_LINE))  # noqa: B023


def ask_and_publish(store: Store, draft: Draft, ask: Ask | None) -> None:
    choices = {change.key: ask(change) for change in draft.changes if change.correctable} if ask else {}
    publish(store, draft, choices, COMMAND_LINE)


def _unpublished(store: Store) -> Draft | None:
    """The folder's draft, if it has edits that would change how the present answers are reported."""
    try:
        draft = draft_of(store, load_checked(store.folder.root))
    except InputError:
        return None  # The answers need neither the audio nor the settings.
    return draft if any(change.kind != "audio" and change.correctable for change in draft.changes) else None


def settle_edits(folder: StudyFolder, ask: Ask) -> None:
    """Before an export or a report. A study that is being served is left to its dashboard."""
    bring_up_to_date(folder)
    with Store(folder) as store:
        draft, earlier = _unpublished(store), undecided(store)
    if (draft or earlier) and not is_served(folder):
        with Store(folder, write=True) as store:
            ask_about_earlier(store, ask)
            if draft:
                ask_and_publish(store, draft, ask)


def undecided_notes(store: Store) -> list[str]:
    return [
        f"{change.summary} Answers from before version {version} are kept apart. {_REMEDY}"
        for version, changes in undecided(store).items()
        for change in changes
    ]


def edit_notes(folder: StudyFolder) -> list[str]:
    """What the reader of an export or a report should know of edits that nobody has explained."""
    bring_up_to_date(folder)
    with Store(folder) as store:
        draft, notes = _unpublished(store), undecided_notes(store)
    return notes + [
        f"{change.summary} This edit is not published, so no answer has it. {_REMEDY}"
        for change in (draft.changes if draft else ())
        if change.correctable
    ]
