"""Who in a lab may see a study, and who may change it."""

from typing import Annotated

from fastapi import Form, Response

from ...store.dashboard import members
from ...store.dashboard.accounts import all_accounts
from ...store.dashboard.auditing import record
from .access import Experimenter, SignedIn, Visit
from .fields import AccountName
from .rendering import go_to, go_to_lab, page, page_router

router = page_router()
Account = Annotated[AccountName, Form()]


@router.get("/members")
def members_page(visit: SignedIn) -> Response:
    with visit.site.accounts.store.read() as transaction:
        roles = members.members_of(transaction, visit.site.name)
        accounts = [account.name for account in all_accounts(transaction)]
    return page(visit, "members.html", roles=roles, accounts=accounts)


def _set(visit: Visit, account: str, role: members.MemberRole | None) -> Response:
    lab, study = visit.site.accounts.store, visit.site.name
    lab.write(lambda transaction: members.set_member(transaction, study, account, role))
    action, reason = ("add_member", f"{account} ({role})") if role else ("remove_member", account)
    visit.store.write(lambda transaction: record(transaction, visit.user.name, action, reason=reason))
    has_left = role is None and account == visit.user.account
    return go_to_lab(visit) if has_left else go_to(visit, "/members")


@router.post("/members")
def add(visit: Experimenter, name: Account, role: Annotated[members.MemberRole, Form()]) -> Response:
    return _set(visit, name, role)


@router.post("/members/remove")
def remove(visit: Experimenter, name: Account) -> Response:
    return _set(visit, name, None)
