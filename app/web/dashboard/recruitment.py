"""The listeners' link, its QR code, and invitations."""

import secrets
from io import BytesIO
from typing import Annotated

import segno
from fastapi import Form, Query, Response

from ....stimuli.errors import InputError
from ...store.dashboard import recruiting
from ...study.checking.going_live import can_recruit, reach_of
from . import rendering
from .access import Experimenter, Visit
from .fields import Line, one_line

router = rendering.page_router()
MOST_AT_ONCE = 5000
_LONGEST_LABEL = 200
_TOKEN_LENGTH = 24


def _link(visit: Visit, invitation: str = "") -> str:
    return visit.site.base_url(visit.request) + (f"?invitation={invitation}" if invitation else "")


@router.get("/recruitment")
def recruitment_page(visit: Experimenter, page: int = 1) -> Response:
    with visit.store.read() as transaction:
        invitations = recruiting.invitation_page(transaction, page)
    link = _link(visit)
    return rendering.page(
        visit,
        "recruitment.html",
        link=link,
        recruits=can_recruit(link, visit.site.design.settings.recruitment.mode),
        local=reach_of(link) == "computer",
        invitations=invitations,
        most=MOST_AT_ONCE,
        form_id=secrets.token_hex(16),
    )


@router.get("/qr.svg")
def qr_code(visit: Experimenter, invitation: Annotated[str, Query(max_length=100)] = "") -> Response:
    drawing = BytesIO()
    segno.make_qr(_link(visit, invitation), error="m").save(drawing, kind="svg", scale=8, light="white")
    return Response(drawing.getvalue(), media_type="image/svg+xml")


@router.post("/invitations")
def invite(
    visit: Experimenter,
    labels: Annotated[str, Form()] = "",
    count: Annotated[int, Form(ge=0, le=MOST_AT_ONCE)] = 0,
    form_id: Annotated[Line, Form()] = "",
) -> Response:
    """The links follow from the form's random `form_id` and its content, so a double click makes one set."""
    named = [label for line in labels.splitlines() if (label := one_line(line))]
    if not 0 < len(named) + count <= MOST_AT_ONCE:
        raise InputError(f"Give labels or a number, for 1 to {MOST_AT_ONCE:,} invitations at a time.")
    if any(len(label) > _LONGEST_LABEL for label in named):
        raise InputError(f"A label holds at most {_LONGEST_LABEL} characters. Put each on its own line.")
    everyone = named + [""] * count
    batch = visit.store.sign("invitations", form_id or secrets.token_hex(16), everyone)
    tokens = [visit.store.sign(batch, place)[:_TOKEN_LENGTH] for place in range(len(everyone))]
    visit.store.write(lambda transaction: recruiting.invite(transaction, everyone, visit.user.name, tokens))
    return rendering.go_to(visit, "/recruitment#invitations")


@router.post("/invitations/revoke")
def revoke(visit: Experimenter, token: Annotated[Line, Form()]) -> Response:
    visit.store.write(lambda transaction: recruiting.revoke(transaction, token, visit.user.name))
    return rendering.go_to(visit, "/recruitment#invitations")


@router.get("/invitations.csv")
def invitations_file(visit: Experimenter) -> Response:
    with visit.store.read() as transaction:
        invitations = recruiting.all_invitations(transaction)
    rows = (
        (row.label, _link(visit, row.token), row.status if row.listener_id else "unused")
        for row in invitations
    )
    return rendering.csv_file("invitations.csv", ("label", "link", "status"), rows)
