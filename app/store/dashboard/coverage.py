"""How often each stimulus and design cell has been rated, and with what ratings, from the running counts."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple, TypeVar

from sqlalchemy import select

from ...study.design import Design
from ...study.questions.base import Counting
from ...study.recording import Stimulus
from ...study.slots import ANCHOR_CUTOFFS_HZ, Slot
from ..edits import history_of
from ..tables import listeners, rating_counts, tallies
from ..transaction import Transaction

Key = TypeVar("Key")
_MOST_BARS = 11
_BANDS = 5


@dataclass(frozen=True)
class Cell:
    block: str
    speaker_set: str
    system: str
    retained: list[int]
    """For each stimulus, the retained listeners who answered it."""


def retained_trials(transaction: Transaction) -> Counter[tuple[str, str]]:
    """By block and stimulus."""
    rows = transaction.execute(select(tallies.c.block, tallies.c.stimulus, tallies.c.retained))
    return Counter({(block, stimulus): retained for block, stimulus, retained in rows})


def cells(transaction: Transaction, design: Design) -> list[Cell]:
    retained = retained_trials(transaction)
    grouped = defaultdict(list)
    for block, stimuli in design.stimuli.items():
        for stimulus in stimuli:
            grouped[block, *stimulus.cell].append(retained[block, stimulus.id])
    return [Cell(*cell, counts) for cell, counts in sorted(grouped.items())]


class RatedSubject(NamedTuple):
    """What a rating is of."""

    question: str
    system: str
    """Of the recording rated; empty for a question on the whole trial, or on a trial's only recording."""


@dataclass(frozen=True)
class Distribution:
    counting: Counting
    by_point: Counter[int] = field(default_factory=Counter)

    @property
    def counts(self) -> list[int]:
        """Lowest first. A long scale, such as 0 to 100, is cut into five bands."""
        counts = [self.by_point[point] for point in self.counting.values]
        if len(counts) <= _MOST_BARS:
            return counts
        edges = [band * (len(counts) - 1) // _BANDS for band in range(_BANDS)]
        return [sum(counts[start:stop]) for start, stop in pairwise([*edges, len(counts)])]

    @property
    def answers(self) -> int:
        return self.by_point.total()

    @property
    def mean(self) -> float:
        return (
            sum(self.counting.values[point] * count for point, count in self.by_point.items()) / self.answers
        )


def rescaled_questions(transaction: Transaction, version: int) -> list[str]:
    """Those of design `version` that some retained listener answered on another scale, or in other words."""
    met = select(listeners.c.design_version).where(listeners.c.included).distinct()
    versions = {version, *transaction.execute(met).scalars()}
    if len(versions) == 1:
        return []
    catalogue = history_of(transaction).catalogue
    names = (question.name for question in transaction.design(version).settings.trial_questions)
    return [name for name in names if len({catalogue.name(each, name) for each in versions}) > 1]


def distributions(
    transaction: Transaction,
    version: int,
    group: Callable[[Stimulus], Key],
    only: Collection[str] | None = None,
) -> dict[Key, dict[RatedSubject, Distribution]]:
    """The retained listeners' ratings, pooled by `group`, of all stimuli or `only` those with these ids.

    Rescaled questions are passed over, and so is whatever design `version` no longer holds.
    """
    design, rescaled = transaction.design(version), rescaled_questions(transaction, version)
    asked = {
        question.name: (design.by_id[block.name], counting)
        for block in design.settings.blocks
        for question in block.questions
        if (counting := question.counting()) and question.name not in rescaled
    }
    query = select(rating_counts).where(rating_counts.c.answers > 0)
    if only is not None:
        query = query.where(rating_counts.c.stimulus.in_(only))
    pooled: defaultdict[Key, dict[RatedSubject, Distribution]] = defaultdict(dict)
    for stimulus_id, question, recording, rating, answers in transaction.execute(query).all():
        stimuli, counting = asked.get(question, ({}, None))
        stimulus = stimuli.get(stimulus_id)
        if stimulus is None or counting is None or rating not in counting.values:
            continue
        if (system := _system_rated(design, stimulus, recording)) is not None:
            own = pooled[group(stimulus)]
            own.setdefault(RatedSubject(question, system), Distribution(counting)).by_point[rating] += answers
    return dict(pooled)


def _system_rated(design: Design, stimulus: Stimulus, recording: str) -> str | None:
    """As `RatedSubject` has it. None if the stimulus no longer holds that recording."""
    if not recording or stimulus.recordings == (recording,):
        return ""
    if recording in stimulus.recordings:
        return design.recordings[recording].system
    filtered = design.presented([Slot(stimulus.recordings[0], role) for role in ANCHOR_CUTOFFS_HZ])
    return next((each.system for each in filtered if each.id == recording), None)
