"""Choosing the test that a study runs."""

from typing import Annotated

from fastapi import Form, Response

from ...study.wording import TEMPLATES
from ...workspace.starter import study_templates
from ..dashboard.access import Experimenter, SignedIn
from ..dashboard.fields import Line
from ..dashboard.rendering import go_to, page, page_router
from .visits import workspace_of

router = page_router()
_PICTURES = TEMPLATES.parent / "static" / "editor" / "tests"
_DEFAULT = "similarity"


@router.get("/edit")
def editor(visit: SignedIn) -> Response:
    if not visit.user.is_experimenter:
        return go_to(visit, "/audit")
    return go_to(visit, "/edit/settings" if visit.store.folder.stimuli.exists() else "/edit/test")


@router.get("/edit/test")
def templates_page(visit: Experimenter) -> Response:
    templates = study_templates()
    return page(
        visit,
        "editor/test.html",
        templates={_DEFAULT: templates[_DEFAULT], **templates},
        pictured={path.stem for path in _PICTURES.glob("*.svg")},
        revision=workspace_of(visit).read_settings().revision,
        has_recordings=visit.store.folder.stimuli.exists(),
    )


@router.post("/edit/test")
def use_template(
    visit: Experimenter, template: Annotated[Line, Form()], revision: Annotated[Line, Form()]
) -> Response:
    workspace_of(visit).use_template(template, revision=revision)
    return go_to(visit, "/edit/settings" if visit.store.folder.stimuli.exists() else "/edit/recordings")
