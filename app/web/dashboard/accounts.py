"""Accounts, passwords and signing out."""

import re
from typing import Annotated

from fastapi import Form, Response

from ....stimuli.errors import InputError
from ...store.dashboard import accounts
from . import passwords
from .access import Experimenter, SignedIn
from .fields import AccountName
from .rendering import go_to, page, page_router

router = page_router()
Name = Annotated[AccountName, Form()]
Password = Annotated[str, Form()]


@router.get("/accounts")
def accounts_page(visit: SignedIn) -> Response:
    with visit.store.read() as transaction:
        listed = accounts.all_accounts(transaction) if visit.user.is_experimenter else []
    return page(visit, "accounts.html", accounts=listed, shortest=passwords.SHORTEST)


@router.post("/accounts")
async def add(
    visit: Experimenter, name: Name, password: Password, role: Annotated[accounts.Role, Form()]
) -> Response:
    if not re.fullmatch(r"[\w.@+-]{1,100}", name):
        raise InputError("A name holds up to 100 letters, digits and . @ + - _ signs, and no spaces.")
    hashed = await passwords.hashed(password)
    await visit.store.commit(
        lambda transaction: accounts.add_account(transaction, name, role, hashed, visit.user)
    )
    return go_to(visit, "/accounts?done=added")


@router.post("/accounts/remove")
def remove(visit: Experimenter, name: Name) -> Response:
    visit.store.write(lambda transaction: accounts.remove_account(transaction, name, visit.user))
    return go_to(visit, "/accounts?done=removed")


@router.post("/accounts/password")
async def reset_password(visit: Experimenter, name: Name, password: Password) -> Response:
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
def sign_out_others(visit: Experimenter) -> Response:
    visit.store.write(
        lambda transaction: accounts.close_other_sessions(transaction, visit.session, visit.user)
    )
    return go_to(visit, "/accounts?done=signed_out")
