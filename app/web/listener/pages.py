"""The HTML that listeners see. A trial's HTML depends only on its block, never on its recordings."""

from functools import lru_cache
from random import Random
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markdown_it import MarkdownIt
from markupsafe import Markup, escape

from ...store.listening.endings import Ended
from ...store.listening.progress import Underway
from ...study.catalogues import Translation, with_blanks_filled
from ...study.design import Design
from ...study.languages import direction, html_tag, own_name
from ...study.numerals import shortcut_keys
from ...study.recruitment import Receipt
from ...study.runs.plan import opening
from ...study.runs.steps import HEARD, Step, fields
from ...study.screening import HEADPHONE_QUESTIONS
from ...study.slots import Slot
from ...study.wording import TEMPLATES, Language
from ..site import Site
from .protocol import MAX_TEXT, State, StepView

_MARKDOWN = MarkdownIt("commonmark", {"html": False})


@lru_cache(maxsize=256)
def _environment(translation: Translation) -> Environment:
    """Two studies get the same one only if their catalogues say the very same."""

    def say(english: str, **blanks: object) -> Markup:
        words = escape(translation.get(english) or english)
        return Markup(with_blanks_filled(words, {name: escape(value) for name, value in blanks.items()}))

    environment = Environment(
        loader=FileSystemLoader(TEMPLATES / "listener"),
        autoescape=True,
        undefined=StrictUndefined,
        extensions=["jinja2.ext.do"],
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        markdown=lambda text: Markup(_MARKDOWN.render(text)),
        html_tag=html_tag,
        direction=direction,
        own_name=own_name,
    )
    environment.globals.update(
        _=say,
        language=translation.language,
        max_text=MAX_TEXT,
        shortcut_keys=shortcut_keys,
        headphone_questions=HEADPHONE_QUESTIONS,
    )
    return environment


def render(template: str, design: Design, language: Language, **context: Any) -> str:
    return _environment(design.translations[language]).get_template(template).render(context, design=design)


def _sounds(step: Step) -> int:
    return len(step.slots) or int(step.seed is not None)


def _headphone_question(place: Underway, position: int) -> int:
    """Its number. The tests follow the opening, and each attempt is an example and then its questions."""
    since_opening = position - len(opening(place.design.settings.screening, Random()))
    steps_per_attempt = 1 + HEADPHONE_QUESTIONS
    return since_opening % steps_per_attempt


def _as_seen(design: Design, step: Step) -> Step:
    """The step without what a listener must not learn. Templates get only this, and so cannot reveal it."""
    if step.kind not in HEARD:
        is_told = step.kind in ("attention", "headphone_intro")
        return step._replace(seed=None, expected=step.expected if is_told else None)
    is_rated = design.blocks[step.part].presentation.is_rated
    slots = tuple(Slot("", "test" if is_rated(slot) else slot.role, slot.label) for slot in step.slots)
    return Step("practice" if step.kind == "practice" else "test", step.part, slots=slots)


def _step_html(site: Site, place: Underway, step: Step) -> str:
    design, seen = place.design, _as_seen(place.design, step)
    key = (place.version, place.language, seen)
    if key not in site.step_html:
        template = f"steps/{seen.kind}.html"
        context: dict[str, Any] = {"step": seen, "fields": fields(design, seen)}
        if seen.kind in HEARD:
            context["block"] = block = design.blocks[seen.part]
            template = f"presentations/{block.presentation.template}"
        site.step_html[key] = render(template, design, place.language, sounds=_sounds(step), **context)
    return site.step_html[key]


def ending(site: Site, ended: Ended) -> str:
    return render("ending.html", ended.design, ended.language, site=site, ended=ended)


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
