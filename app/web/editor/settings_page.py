"""The study's settings as a form. study.yaml stays the source of truth."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from difflib import unified_diff
from typing import Annotated

from fastapi import Depends, Form, Response

from ....stimuli.errors import InputError, Problem
from ...study.checking.going_live import has_placeholder_consent
from ...study.checking.problems import SETTINGS_FILE
from ...workspace.settings_file import EditedMeanwhileError, SettingsFile
from ...workspace.study import load_checked
from ..dashboard.access import Experimenter, Visit
from ..dashboard.rendering import go_to, page, page_router
from .changes import changed_list, differences, text_after
from .controls import Control, controls_of
from .visits import without_server_paths, workspace_of

router = page_router()
_PLACEHOLDER = Problem("this is a placeholder. A real study needs its own.", key=("wording", "consent"))


async def _typed(visit: Experimenter) -> dict[str, str]:
    form = await visit.request.form()
    return {
        name: "\n".join(str(value) for value in form.getlist(name)).replace("\r\n", "\n").strip()
        for name in form
    }


@router.get("/edit/settings")
def settings_page(visit: Experimenter) -> Response:
    return _page(visit)


@router.post("/edit/settings")
def save_settings(
    visit: Experimenter,
    shown: Annotated[str, Form()],
    typed: Annotated[dict[str, str], Depends(_typed)],
    action: Annotated[str, Form()] = "",
) -> Response:
    """`shown` is the text of study.yaml that the form was made from."""
    before = SettingsFile(SETTINGS_FILE, shown.replace("\r\n", "\n"), visit.store.folder)
    changed = differences(before, typed)
    try:
        workspace_of(visit).save_settings_text(text_after(before, typed, action), revision=before.revision)
    except EditedMeanwhileError:
        return _page(visit, 409, typed=changed, before=before)
    except InputError as error:
        return _page(visit, 422, typed=changed, refused=error.problems)
    at = changed_list(before, action)
    return go_to(visit, f"/edit/settings?saved=1&at={at}#{at}" if at else "/edit/settings?saved=1")


@router.post("/edit/settings/text")
def save_text(
    visit: Experimenter, shown: Annotated[str, Form()], text: Annotated[str, Form()] = ""
) -> Response:
    before = SettingsFile(SETTINGS_FILE, shown.replace("\r\n", "\n"))
    try:
        workspace_of(visit).save_settings_text(text, revision=before.revision)
    except EditedMeanwhileError:
        return _page(visit, 409, typed_text=text, before=before)
    except InputError as error:
        return _page(visit, 422, typed_text=text, refused=error.problems)
    return go_to(visit, "/edit/settings?saved=1")


def _page(
    visit: Visit,
    status: int = 200,
    *,
    typed: Mapping[str, str] | None = None,
    typed_text: str | None = None,
    refused: Sequence[Problem] = (),
    before: SettingsFile | None = None,
) -> Response:
    """The file as it now is, with whatever was typed and could not be saved."""
    workspace = workspace_of(visit)
    file = workspace.read_settings()
    form, minutes, problems = None, None, list(refused)
    languages: Sequence[str] = ()
    try:
        settings = file.settings
        form, languages = controls_of(settings), settings.languages
        if has_placeholder_consent(settings) and not settings.rehearsal and not refused:
            problems.append(_PLACEHOLDER)
        if workspace.folder.stimuli.exists():
            minutes = load_checked(workspace.path).design.expected_minutes
    except InputError as error:
        problems = list(refused) or [*problems, *error.problems]
    beside, elsewhere = _placed(problems, form if typed_text is None else None)
    meanwhile = unified_diff(before.text.splitlines(), file.text.splitlines(), lineterm="") if before else ()
    return page(
        visit,
        "editor/settings.html",
        status,
        file=file,
        form=form,
        languages=languages,
        typed=typed or {},
        typed_text=typed_text,
        unsaved=status != 200,
        beside=beside,
        elsewhere=[without_server_paths(visit, str(problem)) for problem in elsewhere],
        meanwhile=list(meanwhile)[2:],
        minutes=minutes,
        has_recordings=workspace.folder.stimuli.exists(),
    )


def _placed(problems: Iterable[Problem], form: Control | None) -> tuple[dict[str, list[str]], list[Problem]]:
    """The messages by the name of the nearest control, and the problems that belong to none."""
    names = {control.key: control.name for control in form.walk() if control.key} if form else {}
    beside, elsewhere = defaultdict(list), []
    for problem in problems:
        enclosing = (problem.key[:length] for length in range(len(problem.key), 0, -1))
        name = next((names[key] for key in enclosing if key in names), None)
        if name and not problem.row:
            beside[name].append(problem.message)
        else:
            elsewhere.append(problem)
    return dict(beside), elsewhere
