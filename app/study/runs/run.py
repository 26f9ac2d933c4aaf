"""What a listener's stored steps and answers say about them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from statistics import mean

from ....analysis.listeners.mushra import Scores, low_reference_share
from ....analysis.listeners.rules import Facts
from ..design import Design
from ..questions.base import Reply
from ..screening import HEADPHONE_QUESTIONS, PASS_MARKS, Criterion
from ..slots import SlotRole
from .controls import control_scores, gold_failures, gold_items
from .steps import DIFFERENT_ANCHOR, HEARD, SAME_ANCHOR, Kind, Step, least_seconds

_CLOCK_TOLERANCE = 0.9


def too_fast(design: Design, step: Step, listened_ms: int, elapsed_ms: int) -> bool:
    """Judged by the browser's own clock, since an answer can wait in its queue through an outage."""
    needed_ms = 1000 * _CLOCK_TOLERANCE * least_seconds(design, step)
    return step.kind in HEARD and min(listened_ms, elapsed_ms) < needed_ms


@dataclass(frozen=True)
class Taken:
    """A planned step, and what came of it."""

    step: Step
    number: int = 0
    """The trials that count towards progress, up to and including this step."""
    answered_at: float | None = None
    """By the server's clock."""
    skipped: bool = False
    listened_ms: int = 0
    elapsed_ms: int = 0
    plays: Sequence[int] = ()
    faults: Sequence[str] = ()
    replies: dict[str, dict[int | None, Reply]] = field(default_factory=dict)
    """By question, then by the slot that it was about; None for the whole step."""

    @property
    def kind(self) -> Kind:
        return self.step.kind

    @property
    def done(self) -> bool:
        return self.answered_at is not None

    @property
    def answered(self) -> bool:
        return self.done and not self.skipped

    def first(self, question: str) -> Reply:
        return next(iter(self.replies.get(question, {}).values()), Reply())


@dataclass(frozen=True)
class Run:
    design: Design
    taken: Sequence[Taken]

    def _done(self, kind: str) -> list[Taken]:
        return [taken for taken in self.taken if taken.done and taken.kind == kind]

    @property
    def allocated(self) -> bool:
        return any(taken.kind == "instructions" for taken in self.taken)

    @property
    def finished(self) -> bool:
        return self.allocated and all(taken.done for taken in self.taken)

    @property
    def begun(self) -> bool:
        return bool(self._done("test"))

    @property
    def skipped_share(self) -> float:
        tests = self._done("test")
        return sum(taken.skipped for taken in tests) / max(len(tests), 1)

    def took_too_little(self, seconds: float) -> bool:
        """Whether a whole run cannot have been heard in this time. An outage only ever adds to it."""
        if not self.finished:
            return False
        heard = [taken.step for taken in self.taken if taken.answered and taken.kind in HEARD]
        return seconds < _CLOCK_TOLERANCE * sum(least_seconds(self.design, step) for step in heard)

    def _controls(self, role: SlotRole) -> Scores:
        """Known only at the end, as MUSHRA's rules are about shares of all the items."""
        return control_scores(self, role) if self.finished else {}

    @cached_property
    def mid_anchors(self) -> Scores:
        return self._controls("mid_anchor")

    @property
    def demographics(self) -> dict[str, str]:
        return {
            question: str(reply.rating or reply.response or ";".join(reply.responses) or reply.number)
            for taken in self._done("about")
            for question, replies in taken.replies.items()
            for reply in replies.values()
        }

    def headphone_scores(self, test: str) -> list[int]:
        """The number right in each attempt that was taken to its end."""
        attempts: defaultdict[int, list[bool]] = defaultdict(list)
        for taken in self._done("headphone_test"):
            if taken.step.part == test:
                right = taken.first("interval").response == str(taken.step.expected)
                attempts[taken.step.attempt].append(right)
        return [sum(answers) for answers in attempts.values() if len(answers) == HEADPHONE_QUESTIONS]

    def passed(self, test: str) -> bool | None:
        """None while the listener has an attempt left."""
        scores = self.headphone_scores(test)
        if any(score >= PASS_MARKS[test] for score in scores):
            return True
        return False if len(scores) >= self.design.settings.screening.attempts else None

    def _passed_every_test(self) -> bool | None:
        passes = [self.passed(test) for test in self.design.settings.screening.headphone_tests]
        if False in passes:
            return False
        return True if passes and all(passes) else None

    def _meets(self, kind: str, criteria: Sequence[Criterion]) -> bool | None:
        for taken in self._done(kind):
            return all(taken.first(c.name).response in (*c.accept, None) for c in criteria)
        return None

    def _anchor_gap(self) -> float | None:
        """Known only once every anchor is answered, so that one slip sends nobody away."""
        ratings: defaultdict[str | None, list[int]] = defaultdict(list)
        for taken in self.taken:
            if taken.kind == "anchor":
                if not taken.done:
                    return None
                for question in self.design.blocks[taken.step.part].questions:
                    if question.type == "similarity" and (rating := taken.first(question.name).rating):
                        ratings[taken.step.stimulus].append(rating)
        if len(ratings) < 2:
            return None
        return mean(ratings[SAME_ANCHOR]) - mean(ratings[DIFFERENT_ANCHOR])

    def facts(self, known: Facts) -> Facts:
        """`known`, which holds what only other listeners' records can tell, completed from this run."""
        screening = self.design.settings.screening
        heard = [taken for taken in self.taken if taken.answered]
        ratings = [
            [reply.rating for each in taken.replies.values() for reply in each.values() if reply.rating]
            for taken in self._done("test")
        ]
        return replace(
            known,
            finished=self.finished,
            skipped_share=self.skipped_share,
            eligible=self._meets("eligibility", screening.eligibility),
            headphones_reported=self._meets(
                "headphones", [screening.headphones] if screening.headphones else []
            ),
            headphone_test_passed=self._passed_every_test(),
            attention_checks=sum(taken.kind == "attention" for taken in self.taken),
            attention_failures=sum(
                t.first("attention").rating != t.step.expected for t in self._done("attention")
            ),
            gold_items=gold_items(self),
            gold_failures=gold_failures(self),
            low_reference_share=low_reference_share(self._controls("hidden_reference")),
            anchor_gap=self._anchor_gap(),
            fast_trials=sum(too_fast(self.design, t.step, t.listened_ms, t.elapsed_ms) for t in heard),
            rated_trials=sum(map(bool, ratings)),
            distinct_ratings=len({r for trial in ratings for r in trial}) if self.finished else None,
        )
