"""Comparing text as people search for it."""

import unicodedata


def folded(text: str) -> str:
    """Without case, accents or full-width forms: "Émilie", "émilie" and "emilie" come out the same."""
    letters = unicodedata.normalize("NFKD", text).casefold()
    return "".join(letter for letter in letters if not unicodedata.combining(letter))
