"""The first page, the study's state, and the preview."""

from collections import Counter
from collections.abc import Sequence
from typing import Annotated

from fastapi import Form, Response
from fastapi.responses import RedirectResponse

from ...store.dashboard import overview
from ...store.dashboard.accounts import all_accounts
from ...store.dashboard.coverage import cells
from ...store.dashboard.recruiting import State, set_state, study_state
from ...store.transaction import AnyRow
from ...study.design import Design
from ..listener.visitors import preview_token
from .access import Experimenter, SignedIn
from .names import STEPS
from .rendering import go_to, page, page_router

router = page_router()
_QUARTERS = ("first", "second", "third", "last")


def _places(drop_outs: Sequence[AnyRow]) -> Counter[str]:
    """In the order of a run. Once the trials have begun, a place is a quarter of them."""
    kinds = list(STEPS)
    places: Counter[str] = Counter()
    for row in sorted(drop_outs, key=lambda row: (row.number / (row.trials or 1), kinds.index(row.kind))):
        place = STEPS[row.kind]
        if row.number and row.kind == "questionnaire":
            place = "Final questionnaire"
        elif row.number:
            share_done = (row.number - 1) / row.trials
            place = f"Trials, {_QUARTERS[int(share_done * len(_QUARTERS))]} quarter"
        places[place] += row.listeners
    return places


def _demographics(design: Design, counts: dict[str, Counter[str]]) -> dict[str, dict[str, int]]:
    """Options in their own order. Typed answers are left to each listener's page."""
    shown = {}
    for question in design.settings.screening.demographics:
        if question.analysis != "text":
            given = counts.get(question.name, Counter())
            scale = question.scale(design.settings.languages[0])
            if question.analysis == "ordinal":
                shown[question.name] = {label: given[str(point)] for point, label in enumerate(scale, 1)}
            else:
                shown[question.name] = {**dict.fromkeys(scale, 0), **given}
    return shown


@router.get("/")
def without_slash(visit: SignedIn) -> Response:
    return go_to(visit)


@router.get("")
def overview_page(visit: SignedIn) -> Response:
    design = visit.site.design
    with visit.store.read() as transaction:
        return page(
            visit,
            "overview.html",
            state=study_state(transaction),
            has_account=any(account.role == "experimenter" for account in all_accounts(transaction)),
            funnel=overview.funnel(transaction),
            still_answering=overview.still_answering(transaction),
            arrivals=overview.arrivals(transaction),
            periods=overview.PERIODS,
            listening=overview.listening_now(transaction),
            drop_outs=_places(overview.drop_outs(transaction)),
            devices=overview.devices(transaction),
            faults=overview.faults(transaction),
            faulty_listeners=overview.FAULTY_LISTENERS,
            demographics=_demographics(design, overview.demographics(transaction)),
            cells=cells(transaction, design),
        )


@router.post("/state")
def change_state(visit: Experimenter, state: Annotated[State, Form()]) -> Response:
    visit.store.write(lambda transaction: set_state(transaction, state, visit.user.name))
    return go_to(visit)


@router.get("/preview")
def preview(visit: Experimenter) -> Response:
    return RedirectResponse(f"{visit.site.prefix}/?preview={preview_token(visit.site)}&new=1", 303)
