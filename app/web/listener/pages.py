"""The HTML that listeners see. A trial's HTML depends only on its block, never on its recordings."""

from functools import cache
from random import Random
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markdown_it import MarkdownIt
from markupsafe import Markup

from ...store.listening.endings import Ended
from ...store.listening.progress import Underway
from ...study.plan import opening
from ...study.recruitment import Receipt
from ...study.screening import HEADPHONE_QUESTIONS
from ...study.slots import Slot
from ...study.steps import HEARD, Step, fields
from ...study.wording import TEMPLATES, Language, translations
from ..site import Site
from .protocol import MAX_TEXT, State, StepView

_MARKDOWN = MarkdownIt("commonmark", {"html": False})
_LANGUAGE_TAGS = {"en": "en", "zh": "zh-Hans"}


@cache
def _environment(language: Language) -> Environment:
    environment = Environment(
        loader=FileSystemLoader(TEMPLATES / "listener"),
        autoescape=True,
        undefined=StrictUndefined,
        extensions=["jinja2.ext.i18n"],
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.install_gettext_translations(translations(language), newstyle=True)  # type: ignore[attr-defined]
    environment.filters["markdown"] = lambda text: Markup(_MARKDOWN.render(text))
    environment.globals.update(
        language=language,
        language_tags=_LANGUAGE_TAGS,
        max_text=MAX_TEXT,
        headphone_questions=HEADPHONE_QUESTIONS,
    )
    return environment


def render(template: str, language: Language, **context: Any) -> str:
    return _environment(language).get_template(template).render(context)


def _sounds(step: Step) -> int:
    return len(step.slots) or int(step.seed is not None)


def _headphone_question(place: Underway, position: int) -> int:
    """Its number. The tests follow the opening, and each attempt is an example and then its questions."""
    return (position - len(opening(place.design.settings.screening, Random()))) % (1 + HEADPHONE_QUESTIONS)


def _step_html(site: Site, place: Underway, step: Step) -> str:
    look = Step(
        "test" if step.kind == "anchor" else step.kind,
        step.part,
        slots=tuple(Slot("", "test", slot.label) for slot in step.slots),
        expected=step.expected if step.kind in ("attention", "headphone_intro") else None,
        attempt=step.attempt,
    )
    key = (place.version, place.language, look)
    if key not in site.step_html:
        template = "trial" if look.kind in HEARD else look.kind
        context = {"design": place.design, "step": look, "fields": fields(place.design, look)}
        site.step_html[key] = render(
            f"steps/{template}.html", place.language, sounds=_sounds(step), **context
        )
    return site.step_html[key]


def ending(site: Site, ended: Ended) -> str:
    return render("ending.html", ended.language, site=site, ended=ended)


def declined(site: Site, language: Language, receipt: Receipt) -> str:
    return ending(site, Ended(site.design, language, 0, "declined", [], receipt))


def state_of(site: Site, key: str, place: Underway | Ended) -> State:
    if isinstance(place, Ended):
        return State(key=key, position=place.position, page=ending(site, place))
    views = [
        StepView(
            position=position,
            html=_step_html(site, place, step),
            audio=[f"audio/{key}/{position}/{slot}" for slot in range(_sounds(step))],
            number=_headphone_question(place, position) if step.kind == "headphone_test" else number,
        )
        for position, (step, number) in enumerate(place.steps, place.position)
    ]
    return State(key=key, position=place.position, trials=place.trials, steps=views)
