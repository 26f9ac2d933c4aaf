"""What MUSHRA's post-screening (ITU-R BS.1534-3) needs to know of each listener.

The live study and the importers share it. `rules` holds the share of items that is tolerated.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping

import pandas as pd

THRESHOLD = 90
"""A hidden reference should score at least this, and a mid anchor at most."""
EXEMPTING_SHARE = 0.25
"""When more of the listeners than this put an item's mid anchor too high, the anchor is at fault."""

Scores = Mapping[str, float]
"""One listener's scores of the hidden reference, or of the mid anchor, by item."""


def low_reference_share(references: Scores) -> float | None:
    if not references:
        return None
    return sum(score < THRESHOLD for score in references.values()) / len(references)


def is_exempt(too_high: int, scored: int) -> bool:
    """Whether an item does not count for the anchor rule, given the listeners who `scored` its anchor."""
    return too_high > EXEMPTING_SHARE * scored


def _exempt_items(everyones_anchors: Iterable[Scores]) -> set[str]:
    scored: Counter[str] = Counter()
    too_high: Counter[str] = Counter()
    for anchors in everyones_anchors:
        scored.update(anchors.keys())
        too_high.update(item for item, score in anchors.items() if score > THRESHOLD)
    return {item for item in scored if is_exempt(too_high[item], scored[item])}


def high_anchor_share(anchors: Scores, exempt: Collection[str]) -> float | None:
    counted = [score for item, score in anchors.items() if item not in exempt]
    if not counted:
        return None
    return sum(score > THRESHOLD for score in counted) / len(counted)


def screening_facts(sliders: pd.DataFrame) -> pd.DataFrame:
    """The two shares for each listener, as columns named after their `Facts`; missing where unknown.

    `sliders` has a row for each slider, with `listener`, `item` (whatever names one page), `slot_role` and
    `score`. A page that a listener scored twice counts once, with its mean.
    """

    def scores_of(role: str) -> dict[str, Scores]:
        own = sliders[(sliders["slot_role"] == role) & sliders["score"].notna()]
        means = own.groupby(["listener", "item"], as_index=False, observed=True)["score"].mean()
        scores: dict[str, dict[str, float]] = {}
        for listener, item, score in means.itertuples(index=False):
            scores.setdefault(listener, {})[item] = score
        return dict(scores)

    references, anchors = scores_of("hidden_reference"), scores_of("mid_anchor")
    exempt = _exempt_items(anchors.values())
    shares = {
        "low_reference_share": {listener: low_reference_share(own) for listener, own in references.items()},
        "high_anchor_share": {listener: high_anchor_share(own, exempt) for listener, own in anchors.items()},
    }
    return pd.DataFrame(shares, index=pd.Index(sliders["listener"].unique()), dtype=float)
