"""How a listener did on the sounds whose answer is known: gold items, and MUSHRA's controls."""

from typing import TYPE_CHECKING

from ..slots import SlotRole

if TYPE_CHECKING:
    from .run import Run


def gold_items(run: "Run") -> int:
    """Planned, whether answered yet or not."""
    return sum(taken.kind == "gold" for taken in run.taken)


def gold_failures(run: "Run") -> int:
    failures = 0
    for taken in run.taken:
        if taken.kind == "gold" and taken.answered and taken.step.expected:
            question = run.design.blocks[taken.step.part].questions[0]
            if not question.passes(taken.first(question.name), taken.step.expected):
                failures += 1
    return failures


def control_scores(run: "Run", role: SlotRole) -> dict[str, float]:
    """The score of the sound with this role, by block and page.

    The standard's screening assumes a labelled reference, so a page without one is left out.
    """
    scores = {}
    for taken in run.taken:
        roles = [slot.role for slot in taken.step.slots]
        if taken.kind == "test" and role in roles and "reference" in roles:
            for replies in taken.replies.values():
                if (reply := replies.get(roles.index(role))) and reply.number is not None:
                    scores[f"{taken.step.part}/{taken.step.stimulus}"] = reply.number
    return scores
