"""Exclusion rules. The live study and the importers both build a listener's `Facts`, which these judge."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel, Field

Action = Literal["screen_out", "exclude", "flag"]
MUSHRA_TOLERATED_SHARE = 0.15
"""Of the items, for either of the post-screening rules of ITU-R BS.1534-3."""


@dataclass(frozen=True)
class Facts:
    """What is known of one listener. None means not asked, or not yet known."""

    withdrawn: bool = False
    excluded_by_hand: bool = False
    finished: bool | None = None
    skipped_share: float = 0.0
    """The share of test trials passed over after a playback fault."""
    eligible: bool | None = None
    headphones_reported: bool | None = None
    headphone_test_passed: bool | None = None
    repeated_id: bool | None = None
    """Another attempt with the same recruiter id is the one that counts."""
    same_browser: bool | None = None
    same_demographics: bool | None = None
    """An earlier attempt from the same browser gave the same demographics."""
    browser_screened_out: bool | None = None
    same_address: bool | None = None
    same_device: bool | None = None
    attention_checks: int = 0
    attention_failures: int = 0
    gold_items: int = 0
    gold_failures: int = 0
    """Gold items rated more than one point from their known answer."""
    anchor_gap: float | None = None
    """Mean similarity of the same-recording anchors, less that of the different-speaker anchors."""
    low_reference_share: float | None = None
    """The share of MUSHRA items whose hidden reference was scored too low: see `mushra`."""
    high_anchor_share: float | None = None
    """Likewise, whose mid anchor was scored too high."""
    fast_trials: int | None = None
    """Trials answered in less than their least listening time, by the browser's clock."""
    fast_run: bool = False
    """The whole run took less than its least listening time, by the server's clock."""
    rated_trials: int = 0
    distinct_ratings: int | None = None


class Limits(BaseModel):
    """The rules' thresholds that a study may set."""

    attention_failures: int = Field(default=2, ge=1)
    gold_failures: int = Field(default=1, ge=1)
    fast_trials: int = Field(default=2, ge=1)
    one_answer_trials: int = Field(default=10, ge=2)
    skipped_share: float = Field(default=0.2, ge=0, lt=1)


@dataclass(frozen=True)
class Rule:
    name: str
    """In `study.yaml`, and in the `reasons` and `flags` of `listeners.csv`."""
    label: str
    """Says of a listener that they failed it."""
    default: Action
    fails: Callable[[Facts, Limits], bool | None]
    """None while the facts do not tell."""
    adjustable: bool = True
    """A study may choose another action."""
    in_paper: bool = False
    """One of the paper's own rules."""


def _incomplete(facts: Facts, limits: Limits) -> bool:
    return facts.finished is False or bool(facts.finished and facts.skipped_share > limits.skipped_share)


def _too_many(failures: int, asked: int, limit: int) -> bool:
    """Where fewer questions were asked than the limit, all of them must be failed."""
    return asked > 0 and failures >= min(limit, asked)


def _over_tolerance(share: float | None) -> bool:
    return share is not None and share > MUSHRA_TOLERATED_SHARE


def _too_fast(facts: Facts, limits: Limits) -> bool:
    return facts.fast_run or (facts.fast_trials or 0) >= limits.fast_trials


def _one_answer(facts: Facts, limits: Limits) -> bool:
    return facts.rated_trials >= limits.one_answer_trials and facts.distinct_ratings == 1


RULES = (
    Rule("withdrawn", "withdrew", "exclude", lambda facts, _: facts.withdrawn, adjustable=False),
    Rule("ineligible", "not eligible", "screen_out", lambda facts, _: facts.eligible is False, in_paper=True),
    Rule(
        "no_headphones",
        "reported no headphones",
        "screen_out",
        lambda facts, _: facts.headphones_reported is False,
        in_paper=True,
    ),
    Rule(
        "headphone_test",
        "failed the headphone test",
        "screen_out",
        lambda facts, _: facts.headphone_test_passed is False,
    ),
    Rule(
        "duplicate",
        "duplicate attempt",
        "exclude",
        lambda facts, _: facts.repeated_id or facts.same_demographics,
        in_paper=True,
    ),
    Rule("second_try", "tried again after screening", "exclude", lambda facts, _: facts.browser_screened_out),
    Rule("incomplete", "did not finish", "exclude", _incomplete, adjustable=False, in_paper=True),
    Rule(
        "attention",
        "failed attention checks",
        "exclude",
        lambda facts, limits: _too_many(
            facts.attention_failures, facts.attention_checks, limits.attention_failures
        ),
    ),
    Rule(
        "gold",
        "failed gold items",
        "exclude",
        lambda facts, limits: _too_many(facts.gold_failures, facts.gold_items, limits.gold_failures),
    ),
    Rule(
        "anchors",
        "failed the anchor pairs",
        "exclude",
        lambda facts, _: facts.anchor_gap is not None and facts.anchor_gap <= 0,
    ),
    Rule(
        "hidden_reference",
        "scored the hidden reference low",
        "exclude",
        lambda facts, _: _over_tolerance(facts.low_reference_share),
    ),
    Rule(
        "mid_anchor",
        "scored the mid anchor high",
        "exclude",
        lambda facts, _: _over_tolerance(facts.high_anchor_share),
    ),
    Rule("timing", "answered impossibly fast", "exclude", _too_fast),
    Rule("one_answer", "gave one answer throughout", "flag", _one_answer),
    Rule("shared_browser", "shared a browser", "flag", lambda facts, _: facts.same_browser),
    Rule(
        "shared_address", "shared an address", "flag", lambda facts, _: facts.same_address, adjustable=False
    ),
    Rule("shared_device", "shared a device", "flag", lambda facts, _: facts.same_device, adjustable=False),
    Rule(
        "by_hand",
        "excluded by the experimenter",
        "exclude",
        lambda facts, _: facts.excluded_by_hand,
        adjustable=False,
    ),
)
"""In the funnel's order: a listener leaves it at their first reason."""
LABELS = {rule.name: rule.label for rule in RULES}
