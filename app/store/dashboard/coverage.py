"""How often each stimulus and design cell has been rated, and with what ratings, from the running counts."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from sqlalchemy import select

from ...study.design import Design
from ...study.questions.scale import Scale
from ...study.recording import Stimulus
from ...study.versions import Catalogue
from ..tables import listeners, rating_counts, tallies
from ..transaction import Transaction

Key = TypeVar("Key")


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


class Rated(NamedTuple):
    """What a rating is of."""

    question: str
    system: str
    """Of the recording rated; empty for a question on the pair, or where only one recording is played."""


@dataclass(frozen=True)
class Distribution:
    counts: list[int]
    """Of ratings 1, 2, and so on."""

    @property
    def answers(self) -> int:
        return sum(self.counts)

    @property
    def mean(self) -> float:
        return sum(rating * count for rating, count in enumerate(self.counts, 1)) / self.answers


def rescaled_questions(transaction: Transaction, version: int) -> list[str]:
    """Those of design `version` that some retained listener answered on another scale."""
    met = select(listeners.c.design_version).where(listeners.c.included).distinct()
    designs = {
        each: transaction.design(each) for each in (version, *transaction.execute(met).scalars().all())
    }
    catalogue = Catalogue(designs)
    names = (question.name for question in designs[version].settings.trial_questions)
    return [name for name in names if len({catalogue.name(each, name) for each in designs}) > 1]


def distributions(
    transaction: Transaction,
    version: int,
    group: Callable[[Stimulus], Key],
    only: Collection[str] | None = None,
) -> dict[Key, dict[Rated, Distribution]]:
    """The retained listeners' ratings, pooled by `group`, of all stimuli or `only` those with these ids.

    Rescaled questions are passed over, and so is whatever design `version` no longer holds.
    """
    design, rescaled = transaction.design(version), rescaled_questions(transaction, version)
    asked = {
        question.name: (design.by_id[block.name], len(question.labels))
        for block in design.settings.blocks
        for question in block.questions
        if isinstance(question, Scale) and question.name not in rescaled
    }
    query = select(rating_counts).where(rating_counts.c.answers > 0)
    if only is not None:
        query = query.where(rating_counts.c.stimulus.in_(only))
    pooled: defaultdict[Key, dict[Rated, Distribution]] = defaultdict(dict)
    for stimulus_id, question, recording, rating, answers in transaction.execute(query).all():
        stimuli, points = asked.get(question, ({}, 0))
        stimulus = stimuli.get(stimulus_id)
        if stimulus is None or recording not in ("", *stimulus.recordings):
            continue
        one_of_two = recording and len(stimulus.recordings) > 1
        rated = Rated(question, design.recordings[recording].system if one_of_two else "")
        own = pooled[group(stimulus)]
        if rated not in own:
            own[rated] = Distribution([0] * points)
        own[rated].counts[rating - 1] += answers
    return dict(pooled)
