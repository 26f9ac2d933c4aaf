"""What a paper has to say about a listening test: the exact question, its labels, and how much was heard."""

import pandas as pd

from ...stimuli.listing import listed
from ..inference.answers import filled
from ..report.wording import counted, number
from ..results import Question
from .roles import system_heard

TOPICS = {
    "comparison": "the signed comparisons",
    "preference": "the preference test",
    "abx": "the ABX test",
    "same_different": "telling speakers apart",
    "real_fake": "telling fake from real",
}


def topic(question: Question) -> str:
    """What follows "in" or "for" in a sentence. A question named after its type gets plain words."""
    return TOPICS.get(question.name, question.label)


def procedure(answers: pd.DataFrame, question: Question, noun: str, per: str = "system") -> tuple[str, ...]:
    """Sentences for the methods. `noun` is what one answer is called, and `per` the column of conditions."""
    conditions = pd.Series(dtype=int)
    if per in answers:
        conditions = (system_heard(answers) if per == "system" else answers[per]).value_counts()
    sampled = [
        counted(answers[column].nunique(), name)
        for column, name in (("speaker", "speaker"), ("item", "sentence"))
        if filled(answers, column).all()
    ]
    size = (
        f"For {topic(question)}, {counted(answers['listener'].nunique(), 'listener')} gave "
        f"{counted(len(answers), noun)}, {_range(answers.groupby('listener').size())} each"
    )
    if len(conditions) > 1:
        size += f" and {_range(conditions)} for each of the {counted(len(conditions), per)}"
    if sampled:
        size += f", covering {listed(sampled)}"
    return tuple(filter(None, [f"{size}.", _wording(question)]))


def _wording(question: Question) -> str:
    labels = [f"“{label}”" for label in question.scale]
    if question.analysis == "ordinal":
        values = question.values or range(1, len(labels) + 1)
        points = [number(value, 0 if value == int(value) else 1) for value in values]
        labels = [
            point if label in ("", point) else f"{point} “{label}”"
            for point, label in zip(points, question.scale, strict=False)
        ]
    scale = f"the {'answers' if question.analysis == 'categorical' else 'scale'} {', '.join(labels)}"
    if question.analysis == "numeric" and question.limits:
        ends = f"a scale from {question.limits[0]:g} to {question.limits[1]:g}"
        scale = f"{ends}, labelled {', '.join(labels)}" if labels else ends
    elif not labels:
        scale = ""
    if question.prompt:
        return (
            f"They were asked “{question.prompt}”, with {scale}."
            if scale
            else f"They were asked “{question.prompt}”."
        )
    return f"They used {scale}." if scale else ""


def _range(counts: "pd.Series[int]") -> str:
    return f"{counts.min():,}" if counts.nunique() == 1 else f"{counts.min():,} to {counts.max():,}"
