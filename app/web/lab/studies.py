"""The list of one's studies, and making, copying, restoring, archiving and taking on a study."""

import os
from collections import Counter
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import Annotated

from fastapi import Depends, Form, HTTPException, Query, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import JSONResponse, RedirectResponse

from ....stimuli.errors import InputError, UnavailableError
from ...store.dashboard import members
from ...store.dashboard.auditing import record
from ...store.dashboard.overview import funnel
from ...store.dashboard.recruiting import set_state, study_state
from ...store.transaction import Transaction
from ...workspace.lab_folder import NAME_PATTERN
from ...workspace.restoring import restore
from ...workspace.starter import Starter, copy_study, make_study
from ..dashboard.access import Manager, NotAMemberError, SignedIn, Visit, dashboard_url
from ..dashboard.fields import Line
from ..dashboard.rendering import go_to, page, page_router
from ..dashboard.uploads import receive_file
from ..site import Hosted, Site
from .hosting import Lab

router = page_router()
MOST_BACKUP_BYTES = 8 * 2**30
Name = Annotated[Line, Form()]
Tick = Annotated[bool, Form()]


@dataclass(frozen=True)
class Listed:
    name: str
    role: members.MemberRole
    archived: bool
    site: Site | None = None
    """None for one that is archived or broken."""
    state: str = ""
    counts: Counter[str] = field(default_factory=Counter)
    problem: str = ""


def _lab(visit: Visit) -> Lab:
    lab: Lab = visit.request.app.state.lab
    return lab


async def _account(visit: SignedIn) -> str:
    if visit.user.account is None:
        raise HTTPException(403, "Studies belong to accounts. Sign in with yours.")
    return visit.user.account


Account = Annotated[str, Depends(_account)]


def _listed(lab: Lab, name: str, role: members.MemberRole, archived: bool) -> Listed:
    if archived:
        return Listed(name, role, archived)
    if (hosted := lab.open(name)) is None:
        return Listed(name, role, archived, problem=lab.problems[name])
    try:
        site = hosted.refresh()
        with site.store.read() as transaction:
            state = study_state(transaction) if site.published else "draft"
            return Listed(name, role, archived, site, state, funnel(transaction).statuses)
    except UnavailableError as error:
        return Listed(name, role, archived, problem=str(error))


@router.get("")
def studies_page(visit: SignedIn) -> Response:
    lab = _lab(visit)

    def own_studies() -> list[tuple[str, members.MemberRole, bool]]:
        archived = lab.enrolled()
        with lab.store.read() as transaction:
            roles = members.roles_of(transaction, visit.user.account)
        return [(name, role, archived[name]) for name, role in roles.items() if name in archived]

    listed = [_listed(lab, *each) for each in own_studies()]
    # Opening may have found another study in a folder's place, which has none of its members.
    still_own = {name for name, _, _ in own_studies()}
    with lab.store.read() as transaction:
        looked_after = members.with_an_experimenter(transaction)
    unclaimed = [name for name in lab.folder.names() if name not in looked_after]
    return page(
        visit,
        "lab/studies.html",
        studies=[study for study in listed if study.name in still_own],
        unclaimed=unclaimed if visit.user.manages_accounts else [],
        name_pattern=NAME_PATTERN,
        most_bytes=MOST_BACKUP_BYTES,
    )


def _as_experimenter(visit: Visit, name: str) -> Hosted:
    lab = _lab(visit)

    def is_experimenter() -> bool:
        with lab.store.read() as transaction:
            return members.roles_of(transaction, visit.user.account).get(name) == "experimenter"

    hosted = lab.open(name) if is_experimenter() else None
    if not is_experimenter():
        raise NotAMemberError("You are not an experimenter of any study of this name.")
    if hosted is None:
        raise InputError(lab.problems[name])
    return hosted


def _address(visit: Visit, hosted: Hosted | None) -> str:
    """Of a study's dashboard, or of the list that says why it could not be opened."""
    return dashboard_url(hosted.site if hosted else visit.site)


@router.post("/studies")
def make(visit: SignedIn, account: Account, name: Name, rehearsal: Tick = False) -> Response:
    lab = _lab(visit)
    lab.folder.require_free(name)
    with lab.folder.scratch() as scratch:
        make_study(scratch / name, None, Starter(rehearsal=rehearsal))
        return RedirectResponse(_address(visit, lab.adopt(name, account, scratch / name)), 303)


@router.post("/studies/copy")
def copy(visit: SignedIn, account: Account, study: Name, name: Name, rehearsal: Tick = False) -> Response:
    lab, source = _lab(visit), _as_experimenter(visit, study).site.store.folder
    lab.folder.require_free(name)
    with lab.folder.scratch() as scratch:
        copy_study(source.root, scratch / name, rehearsal=rehearsal)
        return RedirectResponse(_address(visit, lab.adopt(name, account, scratch / name)), 303)


@router.put("/studies/restore", max_body_size=MOST_BACKUP_BYTES)
async def restore_upload(visit: SignedIn, account: Account, name: Annotated[Line, Query()]) -> Response:
    lab = _lab(visit)
    lab.folder.require_free(name)
    scratches = ExitStack()
    try:
        scratch = scratches.enter_context(lab.folder.scratch())
        archive, built = scratch / "backup.zip", scratch / name
        await receive_file(visit.request, archive)
        try:
            await run_in_threadpool(restore, archive, built, uploaded=True)
        except (InputError, UnavailableError) as error:
            raise InputError(str(error).replace(f"{scratch}{os.sep}", "")) from error
        hosted = await run_in_threadpool(lab.adopt, name, account, built)
    finally:
        await run_in_threadpool(scratches.close)  # Deleting gigabytes takes a while.
    return JSONResponse({"location": _address(visit, hosted)})


@router.post("/studies/archive")
def archive(visit: SignedIn, study: Name, archived: Tick) -> Response:
    store = _as_experimenter(visit, study).site.store

    def note(transaction: Transaction) -> None:
        if archived and transaction.latest_version():
            set_state(transaction, "closed", visit.user.name)
        record(transaction, visit.user.name, "archive" if archived else "unarchive")

    store.write(note)
    visit.store.write(lambda transaction: members.set_archived(transaction, study, archived=archived))
    return go_to(visit)


@router.post("/studies/take-on")
def take_on(visit: Manager, account: Account, study: Name) -> Response:
    lab = _lab(visit)
    if study not in lab.folder.names():
        raise InputError(f"The lab's folder holds no study named {study}.")
    visit.store.write(lambda transaction: members.enrol(transaction, study))
    lab.open(study)  # First, since a study that is new to its folder starts with no members.
    if hosted := lab.adopt(study, account):
        reason = f"{account} (experimenter)"
        hosted.site.store.write(lambda transaction: record(transaction, account, "add_member", reason=reason))
    return go_to(visit)
