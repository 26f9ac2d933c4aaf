"""Which further terms and reference levels a design allows. `check` and `analyze` both ask here."""

from collections.abc import Iterable
from difflib import get_close_matches

from ...stimuli.listing import listed

SAMPLED = ("listener", "speaker", "stimulus", "recording", "original", "clone", "trial")
"""These name what was sampled. The models allow for them already, as random effects."""
ANSWERS = (
    *("question", "rating", "value", "response", "score", "correct", "expected"),
    *("tie", "said_signal", "confidence"),
)


def term_problem(term: str, columns: Iterable[str]) -> str | None:
    """Why `term` cannot enter the models, given the columns of the trials and the listeners; else None."""
    if term in SAMPLED:
        return (
            f"{term} cannot be a model term: the models already allow for it as a random effect. Remove it."
        )
    if term in ANSWERS:
        return f"{term} cannot be a model term, because it is part of the answer. Remove it."
    choices = [column for column in columns if column not in (*SAMPLED, *ANSWERS)]
    if term in choices:
        return None
    if close := get_close_matches(term.lower()[:200], choices, n=1):
        return f"{term} cannot be a model term. Did you mean {close[0]}?"
    return f"{term} cannot be a model term. Name a further column of the stimuli or of the listeners."


def reference_problem(factor: str, reference: str | None, levels: Iterable[str]) -> str | None:
    """Why `reference` cannot be the level of `factor` that the others are compared with; else None."""
    names = sorted(set(levels) - {""})
    if reference is None or reference in names:
        return None
    choice = f"Choose from {listed(names, 'or')}." if names else "The tables name none."
    return f"The reference {reference!r} is not a {factor.replace('_', ' ')}. {choice}"
