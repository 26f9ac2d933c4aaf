"""The analyses of the standard listening tests, by the type of their question."""

from collections.abc import Callable

import pandas as pd

from ..inference.answers import filled
from ..results import Options, Question, Section
from .abx import analyse_abx
from .comparison import analyse_comparison
from .detection import analyse_detection
from .mushra import analyse_mushra
from .preference import analyse_preference

Analysis = Callable[[pd.DataFrame, Question, Options], Section]
BY_TYPE: dict[str, Analysis] = {
    "comparison": analyse_comparison,
    "preference": analyse_preference,
    "abx": analyse_abx,
    "same_different": analyse_detection,
    "real_fake": analyse_detection,
    "mushra": analyse_mushra,
}


def analysis_for(question: Question, answers: pd.DataFrame) -> Analysis | None:
    """None for a question that the general analyses of ratings, numbers and choices serve."""
    if question.type:
        return BY_TYPE.get(question.type)
    # Without a codebook, a choice that is always one of the two systems named is a preference.
    if question.analysis == "categorical" and filled(answers, "tested_system").all():
        return analyse_abx if filled(answers, "correct").all() else analyse_preference
    return None
