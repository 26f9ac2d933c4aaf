"""Gold items: recordings whose answer to their block's first question is known."""

from collections.abc import Iterator

from ...stimuli.errors import Problem
from .design import Design
from .recording import Stimulus
from .settings import Block

ANSWER_COLUMN = "answer"


def known_answer(design: Design, block: Block, item: Stimulus) -> int | None:
    """The number of the right option, from the `answer` column of the stimulus table."""
    return block.questions[0].option_named(design.recordings[item.id].value(ANSWER_COLUMN).strip())


def gold_problems(design: Design, block: Block) -> Iterator[Problem]:
    items, question = design.gold[block.name], block.questions[0]
    if len(items) < block.gold:
        yield Problem(
            f"stimuli.csv has {len(items)} recordings with the role `gold`. Add more, or lower this number.",
            key=("gold",),
        )
    for item in items:
        if known_answer(design, block, item) is None:
            yield Problem(
                f"the gold recording {item.id} needs its right answer to the question {question.name!r} in "
                f"the `{ANSWER_COLUMN}` column of stimuli.csv: a scale's value, or one of a choice's "
                "options.",
                key=("gold",),
            )
