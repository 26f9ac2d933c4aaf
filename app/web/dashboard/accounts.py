"""Accounts, passwords and signing out."""

from typing import Annotated

from fastapi import Form, Response

from ....stimuli.errors import InputError
from ...store.dashboard import accounts
from . import passwords
from .access import Manager, SignedIn
from .fields import AccountName, require_plain_name
from .rendering import go_to, page, page_router

router = page_router()
_STUDY_ROLES = {"analyst": "Analyst: reads and downloads", "experimenter": "Experimenter: does everything"}
_LAB_ROLES = {
    "member": "Member: makes studies and joins them",
    "administrator": "Administrator: also manages accounts",
}
Name = Annotated[AccountName, Form()]
Password = Annotated[str, Form()]


@router.get("/accounts")
def accounts_page(visit: SignedIn) -> Response:
    with visit.store.read() as transaction:
        listed = accounts.all_accounts(transaction) if visit.user.manages_accounts else []
    roles = _LAB_ROLES if visit.site.is_lab else _STUDY_ROLES
    return page(visit, "accounts.html", accounts=listed, roles=roles, shortest=passwords.SHORTEST)


@router.post("/accounts")
async def add(
    visit: Manager, name: Name, password: Password, role: Annotated[accounts.Role, Form()]
) -> Response:
    if role not in (_LAB_ROLES if visit.site.is_lab else _STUDY_ROLES):
        raise InputError(f"There is no role {role} here.")
    require_plain_name(name)
    hashed = await passwords.hashed(password)
    await visit.store.commit(
        lambda transaction: accounts.add_account(transaction, name, role, hashed, visit.user)
    )
    return go_to(visit, "/accounts?done=added")


@router.post("/accounts/remove")
def remove(visit: Manager, name: Name) -> Response:
    visit.store.write(lambda transaction: accounts.remove_account(transaction, name, visit.user))
    return go_to(visit, "/accounts?done=removed")


@router.post("/accounts/password")
async def reset_password(visit: Manager, name: Name, password: Password) -> Response:
    if name == visit.user.account:
        raise InputError("To change your own password, give the present one too.")
    await _set_password(visit, name, password)
    return go_to(visit, "/accounts?done=password")


@router.post("/password")
async def change_own_password(visit: SignedIn, present: Password, password: Password) -> Response:
    name = visit.user.account
    if not name or not await passwords.checked(visit, name, present):
        raise InputError("The present password is wrong.")
    hashed = await _set_password(visit, name, password)
    return passwords.mark_known(visit, go_to(visit, "/accounts?done=password"), hashed)


async def _set_password(visit: SignedIn, name: str, password: str) -> str:
    hashed = await passwords.hashed(password)
    await visit.store.commit(
        lambda transaction: accounts.set_password(transaction, name, hashed, visit.session, visit.user)
    )
    return hashed


@router.post("/sign-out")
def sign_out(visit: SignedIn) -> Response:
    visit.store.write(lambda transaction: accounts.close_session(transaction, visit.session))
    return go_to(visit, "/sign-in")


@router.post("/sign-out/others")
def sign_out_others(visit: Manager) -> Response:
    visit.store.write(
        lambda transaction: accounts.close_other_sessions(transaction, visit.session, visit.user)
    )
    return go_to(visit, "/accounts?done=signed_out")
