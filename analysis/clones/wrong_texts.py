"""Texts that no recording matches. One wrong transcript can outweigh every real difference in error rates."""

from collections.abc import Sequence

import pandas as pd

from ...stimuli.listing import a_few
from ...stimuli.manifest import ORIGINAL
from ..inference.answers import filled, present

NO_MATCH = 0.7
"""An error rate. An unrelated sentence scores near 1 or above, and shares at most a few common words."""


def without_wrong_texts(
    rows: pd.DataFrame, rates: Sequence[str] = ("wer", "cer")
) -> tuple[pd.DataFrame, list[str]]:
    """Empties the `rates` of each speaker's text that even real speech fails, and names every unmatched one.

    A text that only clones fail may just be hard, so it stays. The first of `rates` that has values decides.
    """
    rates, text = present(rows, *rates), present(rows, "speaker", "item")
    if not rates or "item" not in text or not filled(rows, "system").any():
        return rows, []
    rated = rows.assign(rate=rows[rates[0]], is_real=rows["system"] == ORIGINAL).dropna(subset="rate")
    recordings = rated.groupby([*text, *present(rows, "system", "recording")], observed=True)
    texts = recordings.agg({"rate": "mean", "is_real": "any"}).groupby(text, observed=True)
    unmatched = texts.agg({"rate": "min", "is_real": "any"}).query(f"rate >= {NO_MATCH}").reset_index()
    wrong, hard = (unmatched.loc[unmatched["is_real"] == real, text] for real in (True, False))
    notes = []
    if len(wrong):
        notes.append(
            f"No recording matches the text of {_named(wrong)}, not even real speech, so the text is "
            "probably wrong. Its error rates are left out of the means. Correct its `text`."
        )
    if len(hard):
        notes.append(
            f"No recording matches the text of {_named(hard)}. Check that text. Its error rates stay in the "
            "means, since no real speech of it was scored and it may just be hard."
        )
    is_wrong = pd.MultiIndex.from_frame(rows[text]).isin(pd.MultiIndex.from_frame(wrong))
    return rows.assign(**{rate: rows[rate].mask(is_wrong) for rate in rates}), notes


def _named(texts: pd.DataFrame) -> str:
    return a_few(["/".join(map(str, text)) for text in texts.to_numpy()])
