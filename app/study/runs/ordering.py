"""A random trial order that avoids the same speaker or sentence twice in a row."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from math import inf
from random import Random

from ..recording import Stimulus

_LOOK_AHEAD = 100
_TRIALS_TRIED = 400
"""Short lists are drawn again when a repeat remains; this bounds the work over all draws."""


def _draw(stimuli: Sequence[Stimulus], random: Random) -> list[Stimulus]:
    pool = random.sample(stimuli, len(stimuli))
    speakers = Counter(stimulus.speaker for stimulus in pool)
    sentences = Counter(stimulus.sentence for stimulus in pool)
    commonest = max([*speakers.values(), *sentences.values()], default=0)
    order: list[Stimulus] = []
    while pool:
        # A speaker or sentence with over half of what is left must come now, or it repeats later.
        half = len(pool) / 2
        due_speaker = commonest > half and max(speakers.values()) > half
        due_sentence = commonest > half and max(sentences.values()) > half
        best, least = 0, inf
        for index, candidate in enumerate(pool[:_LOOK_AHEAD]):
            cost = 2 * _repeats(order[-1], candidate) if order else 0
            if due_speaker and speakers[candidate.speaker] <= half:
                cost += 1
            if due_sentence and sentences[candidate.sentence] <= half:
                cost += 1
            if cost < least:
                best, least = index, cost
                if not cost:
                    break
        chosen = pool.pop(best)
        order.insert(_gap_for(chosen, order, random), chosen)
        speakers[chosen.speaker] -= 1
        sentences[chosen.sentence] -= 1
    return order


def _gap_for(stimulus: Stimulus, order: list[Stimulus], random: Random) -> int:
    """The end, unless that makes a repeat and an earlier place does not."""
    if order and _repeats(order[-1], stimulus):
        for gap in random.sample(range(len(order)), min(len(order), _LOOK_AHEAD)):
            if not any(_repeats(neighbour, stimulus) for neighbour in order[max(gap - 1, 0) : gap + 1]):
                return gap
    return len(order)


def _repeats(first: Stimulus, second: Stimulus) -> int:
    return (first.speaker == second.speaker) + (first.sentence == second.sentence)


def spread_out(stimuli: Sequence[Stimulus], random: Random) -> list[Stimulus]:
    best: list[Stimulus] = []
    fewest = 2 * len(stimuli)
    for _ in range(max(1, _TRIALS_TRIED // max(len(stimuli), 1))):
        order = _draw(stimuli, random)
        repeats = sum(_repeats(*neighbours) for neighbours in pairwise(order))
        if repeats < fewest:
            best, fewest = order, repeats
        if not repeats:
            break
    # Drawing leaves the hardest to place until last, so either end is as likely to come first.
    return best if random.random() < 0.5 else best[::-1]
