"""One listener's steps and answers, as their page in the dashboard lists them."""

from dataclasses import dataclass

from ...study.design import Design
from ...study.runs.run import Run, Taken, too_fast
from ...study.runs.steps import COUNTED, fields


@dataclass(frozen=True)
class Answered:
    row: Taken
    heard: list[str]
    answers: list[tuple[str, str]]
    """What was asked, and the answer in words."""
    hurried: bool

    @property
    def is_counted(self) -> bool:
        return self.row.step.kind in COUNTED


def _answered(design: Design, taken: Taken) -> Answered:
    step = taken.step
    shown = design.presented(step.slots)
    answers = []
    for field in fields(design, step):
        question = field.question
        if reply := taken.replies.get(question.name, {}).get(field.slot):
            what = question.name if field.slot is None else f"{question.name} ({shown[field.slot].system})"
            answers.append((what, question.in_words(reply, design.settings.languages[0])))
    hurried = taken.answered and too_fast(design, step, taken.listened_ms, taken.elapsed_ms)
    return Answered(taken, [recording.id for recording in shown], answers, hurried)


def answered_steps(run: Run) -> list[Answered]:
    return [_answered(run.design, taken) for taken in run.taken if taken.done]
