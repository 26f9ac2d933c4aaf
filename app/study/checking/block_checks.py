"""Problems of one block. Their keys start at the block."""

from collections.abc import Iterator
from math import inf

from ....stimuli.errors import Problem
from ..design import Design
from ..gold import gold_problems
from ..presentations import PRESENTATIONS
from ..questions.base import Question
from ..settings import Block

MAX_TRIALS = 2000
"""For one listener in one block."""
_PRESENTED_BY = {
    "baseline": "`present: system_pairs` or `pairs`",
    "x": "`present: abx`",
    "reference": "`present: speaker_pairs`",
    "hidden_reference": "`present: mushra`",
}
"""Where a question finds a sound with each role."""


def block_problems(design: Design, block: Block) -> Iterator[Problem]:
    presentation, stimuli = block.presentation, design.stimuli[block.name]
    yield from _unread_settings(block)
    for column, values in block.only.items():
        present = {recording.value(column) for recording in design.recordings.values()}
        for value in values:
            if value not in present:
                yield Problem(
                    f"no recording of stimuli.csv has the {column} {value!r}.", key=("only", column)
                )
    own = list(presentation.problems(design, block))
    yield from own
    if not stimuli:
        if not own:
            yield Problem(f"nothing to present: stimuli.csv needs {presentation.needs}.")
        return
    for number, question in enumerate(block.questions):
        for message in _question_problems(design, block, question):
            yield Problem(message, key=("questions", number))
    if block.anchors:
        yield from (Problem(message, key=("anchors",)) for message in _anchor_problems(design, block))
    yield from gold_problems(design, block)
    available = design.trials_per_listener(block)
    if min(block.per_listener or 0, block.max_trials or inf) > available:
        what = "different sentences" if block.fresh_sentences else "stimuli"
        yield Problem(
            f"it is {block.per_listener}, but there are only {available} {what}.", key=("per_listener",)
        )
    if available > MAX_TRIALS:
        yield Problem(
            f"{available} trials for each listener is over the limit of {MAX_TRIALS}. Set `per_listener`.",
            key=("per_listener",),
        )


def _unread_settings(block: Block) -> Iterator[Problem]:
    for key, field in Block.model_fields.items():
        readers = [name for name, presentation in PRESENTATIONS.items() if key in presentation.settings]
        if readers and block.present not in readers and getattr(block, key) != field.default:
            yield Problem(f"this key is only for `present`: {', '.join(readers)}. Remove it.", key=(key,))


def _question_problems(design: Design, block: Block, question: Question) -> Iterator[str]:
    page, name = design.example_page(block), f"question {question.name!r}"
    if question.about == "pair" and len(page) == 1:
        yield f"{name} is about a pair, but the block presents single recordings."
    elif lacking := [role for role in question.needs_roles if all(slot.role != role for slot in page)]:
        yield f"{name} does not fit `present: {block.present}`. It needs {_PRESENTED_BY[lacking[0]]}."
    if question.fresh_sentences and len(page) > 1:
        yield f"{name} needs `present: recordings`, or a sentence is heard twice."
    usual = type(question).model_fields["about"].default
    if question.needs_audio and question.about != usual:
        yield f"{name} is always about the {usual}. Remove its `about`."
    played = [*design.stimuli[block.name], *design.gold[block.name]]
    if block.practice:
        played += design.practice[block.name]
    used = sorted({id for stimulus in played for id in stimulus.recordings})
    for problem in question.problems([design.recordings[id] for id in used]):
        yield f"{name}: {problem}"


def _anchor_problems(design: Design, block: Block) -> Iterator[str]:
    if not any(question.type == "similarity" for question in block.questions):
        yield "anchors need a similarity question."
    elif len(design.example_page(block)) != 2:
        yield "anchors need a block that presents two recordings at a time."
    if len({recording.speaker for recording in design.anchor_recordings}) < 2:
        yield "anchors need recordings of at least two speakers."


def block_notes(design: Design, block: Block) -> Iterator[str]:
    yield from block.presentation.notes(design, block)
    if block.presentation.needs_every_cell:
        for speaker_set, system in design.empty_cells(block):
            yield (
                f"In block {block.name!r}, speaker set {speaker_set!r} has no recording by system "
                f"{system!r}, so the report cannot average that system over the sets. Add recordings, or "
                "use `only`."
            )
    if block.practice and not design.practice[block.name]:
        yield f"Block {block.name!r} practises on test recordings, as none has the role `practice`."
    for question in block.questions:
        if design.follows_side(block, question):
            yield (
                f"Question {question.name!r} seems to compare one side of the page with the other, but half "
                "of the pairs are reversed, so the report will not test it. Use `type: comparison` or "
                "`type: preference`. If the order does not matter to it, set `follows_side: false`."
            )
