"""Problems that lie between the settings and the recordings."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from ....analysis.inference.terms import reference_problem, term_problem
from ....analysis.report.wording import counted
from ....stimuli.errors import Problem
from ....stimuli.listing import listed
from ..catalogues import quoted
from ..columns import LISTENER_COLUMNS, TRIAL_COLUMNS
from ..design import Design
from ..languages import SHIPPED
from ..questions.base import Question
from ..runs.subjects import example_rows
from ..settings import Settings
from ..wording import StockText, Text, parts_of
from .block_checks import block_notes, block_problems
from .going_live import has_placeholder_consent
from .problems import SETTINGS_FILE, setting_problem

TIRING_MINUTES = 20


def wording_problems(settings: Settings) -> Iterator[Problem]:
    """Words that make up the study itself, such as its questions, never fall back on English."""
    texts = [(key, part) for key, part in parts_of(settings) if isinstance(part, Text)]
    for number, language in enumerate(settings.languages):
        lacking = [(key, text) for key, text in texts if not text.given(language)]
        stock = list(dict.fromkeys(text.english for _, text in lacking if isinstance(text, StockText)))
        if stock:
            yield setting_problem(
                f"`{language}` lacks {counted(len(stock), 'translation')} of the study's stock wording: "
                f"{quoted(stock)}. Translate locale/{language}.po, which you get from `soundalike translate "
                f"STUDY {language}` or under Try it in the editor. Soundalike comes with {listed(SHIPPED)}.",
                *("languages", number),
            )
        for key, text in lacking:
            if not isinstance(text, StockText):
                yield setting_problem(
                    f"there is no `{language}` wording, though `languages` offers it.", *key
                )


def settings_problems(settings: Settings) -> Iterator[Problem]:
    """What is wrong whatever the recordings."""
    names = Counter(question.name for question in (*settings.listener_questions, *settings.trial_questions))
    for key, part in parts_of(settings):
        if isinstance(part, Question):
            if (count := names.pop(part.name, 0)) > 1:
                yield setting_problem(
                    f"{count} questions are named {part.name!r}. Give each its own `name`.", *key
                )
            if key[0] != "blocks":
                yield from (setting_problem(message, *key) for message in _listener_question_problems(part))
    blocks = Counter(block.name for block in settings.blocks)
    for number, block in enumerate(settings.blocks):
        if (count := blocks.pop(block.name, 0)) > 1:
            yield setting_problem(
                f"{count} blocks are named {block.name!r}. Give each its own `name`.", "blocks", number
            )
    fresh = [block.fresh_sentences for block in settings.blocks]
    if fresh != sorted(fresh, reverse=True):
        yield setting_problem(
            "put transcription first, or listeners will already know its sentences.", "blocks"
        )


def _listener_question_problems(question: Question) -> Iterator[str]:
    if question.needs_audio:
        yield f"question {question.name!r} is about recordings. Move it to a block."
    if question.name in LISTENER_COLUMNS:
        yield f"the export has a column named {question.name!r}. Rename the question."


def design_problems(design: Design) -> Iterator[Problem]:
    for number, block in enumerate(design.settings.blocks):
        if design.blocks[block.name] is block:  # Two blocks of one name are a problem of the settings.
            for problem in block_problems(design, block):
                yield replace(problem, file=SETTINGS_FILE, key=("blocks", number, *problem.key))
    yield from _sentence_shortages(design)
    analysis = design.settings.analysis
    if design.recordings and (analysis.terms or analysis.reference_set or analysis.reference_system):
        yield from _analysis_problems(design)


def _analysis_problems(design: Design) -> Iterator[Problem]:
    """What `analyze` would refuse once the answers are in."""
    analysis = design.settings.analysis
    columns = {*TRIAL_COLUMNS, *LISTENER_COLUMNS, *(q.name for q in design.settings.listener_questions)}
    levels: dict[str, set[str]] = {"speaker_set": set(), "system": set()}
    for row in example_rows(design):
        columns |= row.keys()
        for factor, found in levels.items():
            found.add(row[factor])
    for key, factor in (("reference_set", "speaker_set"), ("reference_system", "system")):
        reference = getattr(analysis, key)
        if reference and (message := reference_problem(factor, reference, sorted(levels[factor] - {""}))):
            yield setting_problem(message, "analysis", key)
    for number, term in enumerate(analysis.terms):
        if message := term_problem(term, sorted(columns)):
            yield setting_problem(message, "analysis", "terms", number)


def _sentence_shortages(design: Design) -> Iterator[Problem]:
    """No sentence is heard twice, so one transcription block can use up those of the next."""
    earlier: set[str] = set()
    spent = 0
    for number, block in enumerate(design.settings.blocks):
        if not block.fresh_sentences:
            continue
        own, needed = {s.sentence for s in design.stimuli[block.name]}, design.trials_per_listener(block)
        if (left := len(own) - min(spent, len(own & earlier))) < needed:
            yield setting_problem(
                f"the block needs {needed} sentences, but earlier blocks may leave only {left} unheard. "
                "Lower `per_listener`, or part the blocks' items with `only`.",
                *("blocks", number, "per_listener"),
            )
        earlier |= {stimulus.sentence for stimulus in design.by_id[block.name].values()}
        spent += needed + block.practice


def design_notes(design: Design) -> Iterator[str]:
    """What an experimenter should know, though the study can run."""
    settings = design.settings
    for block in settings.blocks:
        yield from block_notes(design, block)
    if not settings.rehearsal and has_placeholder_consent(settings):
        yield "The consent text is the stock one. Replace it with your approved text in the settings."
    if design.expected_minutes > TIRING_MINUTES:
        yield (
            f"Listeners tire after about {TIRING_MINUTES} minutes. "
            "`per_listener` gives each of them a balanced subset."
        )
