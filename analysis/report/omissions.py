"""What the inputs did not allow, in words for the top of the report."""

from collections.abc import Mapping

import pandas as pd

from ...stimuli.listing import listed
from ..inference.answers import filled, present, questions_in, varying
from ..inference.inputs import Inputs
from ..results import Question
from .wording import counted


def omissions(inputs: Inputs, answers: Mapping[Question, pd.DataFrame]) -> list[str]:
    if not answers:
        return ["There are no answers from retained listeners, so the listening test is left out."]
    notes = []
    if inputs.listeners is None:
        notes.append(
            "There is no table of listeners, so every answer is used, and the exclusion funnel and the check "
            "under other exclusion rules are left out."
        )
    if silent := [question.name for question in questions_in(inputs) if question not in answers]:
        notes.append(f"No retained listener answered {listed(silent, 'or')}.")
    if unmatched := max(map(_pairs_with_other_sentences, answers.values())):
        notes.append(
            f"In {counted(unmatched, 'pair')}, original and clone say different sentences, so the gain from "
            "original to clone also compares sentences."
        )
    similarity = any(question.is_similarity for question in answers)
    if inputs.distances is None and similarity:
        notes.append("There are no embedding distances, so they are not compared with the ratings.")
    if inputs.distances is not None and not similarity:
        notes.append("No question is about similarity, so the distances are not compared with ratings.")
    return notes


def _pairs_with_other_sentences(answers: pd.DataFrame) -> int:
    """Among pairs whose two recordings were each rated, those that say different sentences.

    Where both say the same, the one played second is always the very next hearing of that sentence.
    """
    if not varying(answers, "source") or not filled(answers, "sentence_exposure").any():
        return 0
    trials = answers.groupby(["listener", "stimulus", *present(answers, "trial")], observed=True)
    hearings = trials["sentence_exposure"].agg(["count", "min", "max"])
    pairs = hearings[(hearings["count"] == 2) & (trials["source"].nunique() == 2)]
    return int(pairs[pairs["max"] - pairs["min"] != 1].index.get_level_values("stimulus").nunique())
