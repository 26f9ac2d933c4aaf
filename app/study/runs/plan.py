"""The steps of a run: screening when a listener joins, and trials only once they have passed it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from random import Random

from ..design import Design
from ..gold import known_answer
from ..recording import Stimulus
from ..screening import HEADPHONE_QUESTIONS, Screening
from ..settings import Block
from .allocation import Allocated, least_rated, to_reverse
from .ordering import spread_out
from .steps import DIFFERENT_ANCHOR, SAME_ANCHOR, Kind, Step, attention_labels

_EXAMPLE_INTERVAL = 2
_PRACTICE_CANDIDATES = 100


def opening(screening: Screening, random: Random) -> list[Step]:
    pages: dict[Kind, object] = {
        "eligibility": screening.eligibility,
        "about": screening.demographics,
        "headphones": screening.headphones,
    }
    asked = [Step(kind) for kind, questions in pages.items() if questions]
    return [*asked, Step("volume", seed=random.getrandbits(31))]


def headphone_test(test: str, attempt: int, random: Random) -> list[Step]:
    """An example, then the questions. Each is drawn afresh, so that no answer tells of another."""
    return [
        Step(
            "headphone_intro", test, expected=_EXAMPLE_INTERVAL, attempt=attempt, seed=random.getrandbits(31)
        ),
        *(
            Step(
                "headphone_test",
                test,
                expected=random.randint(1, 3),
                attempt=attempt,
                seed=random.getrandbits(31),
            )
            for _ in range(HEADPHONE_QUESTIONS)
        ),
    ]


def trials(design: Design, tallies: Mapping[str, Mapping[str, Allocated]], random: Random) -> list[Step]:
    """Everything after the screening. `tallies` holds each block's counts by stimulus."""
    pages = list(enumerate(design.settings.questionnaires))
    steps = [Step("questionnaire", str(index)) for index, page in pages if page.when == "before"]
    heard: set[str] = set()
    for block in design.settings.blocks:
        steps += _block(design, block, tallies.get(block.name, {}), heard, random)
    return steps + [Step("questionnaire", str(index)) for index, page in pages if page.when == "after"]


def _block(
    design: Design, block: Block, tallies: Mapping[str, Allocated], heard: set[str], random: Random
) -> list[Step]:
    stimuli = design.stimuli[block.name]
    fresh = heard if block.fresh_sentences else None
    chosen = least_rated(stimuli, tallies, design.trials_per_listener(block), random, heard=fresh)
    heard.update(stimulus.sentence for stimulus in chosen)
    practice = _practice(design, block, chosen, heard, random)
    heard.update(stimulus.sentence for stimulus in practice)

    def trial(kind: Kind, stimulus: Stimulus, reverse: bool) -> Step:
        slots = tuple(block.presentation.arrange(block, stimulus, reverse, random))
        expected = known_answer(design, block, stimulus) if kind == "gold" else None
        return Step(kind, block.name, stimulus.id, slots, expected)

    reverse = to_reverse(chosen, tallies, random)
    anchors = _anchors(design, block, random)
    gold = random.sample(design.gold[block.name], block.gold)
    kinds: dict[Stimulus, Kind] = {**dict.fromkeys(anchors, "anchor"), **dict.fromkeys(gold, "gold")}
    run = [
        trial(kinds.get(stimulus, "test"), stimulus, stimulus.id in reverse)
        for stimulus in spread_out(chosen + anchors + gold, random)
    ]
    points = len(attention_labels(design, block.name))
    for _ in range(block.attention_checks):
        # Never the midpoint, where a careless listener's answers gather.
        expected = random.choice([point for point in range(1, points + 1) if 2 * point != points + 1])
        run.insert(
            random.randint(min(1, len(run)), len(run)), Step("attention", block.name, expected=expected)
        )
    if block.break_every:
        last_worthwhile = len(run) - max(1, block.break_every // 3)
        for position in reversed(range(block.break_every, last_worthwhile + 1, block.break_every)):
            run.insert(position, Step("break", block.name))
    return [
        Step("instructions", block.name),
        *(trial("practice", stimulus, random.random() < 0.5) for stimulus in practice),
        *run,
    ]


def _practice(
    design: Design, block: Block, chosen: Sequence[Stimulus], heard: set[str], random: Random
) -> list[Stimulus]:
    """Recordings set aside for practice; failing those, test stimuli, if possible ones not rated later.

    They come from as many systems as they can, so that the listener hears the range before rating.
    """
    pool = design.practice[block.name] or design.stimuli[block.name]
    if not block.practice:
        return []
    if block.fresh_sentences:
        shuffled = random.sample(pool, len(pool))
        pool = tuple({each.sentence: each for each in shuffled if each.sentence not in heard}.values())
    rated = {stimulus.id for stimulus in chosen}
    candidates = random.sample(pool, min(len(pool), len(rated) + _PRACTICE_CANDIDATES))
    practice: list[Stimulus] = []
    while candidates and len(practice) < block.practice:
        systems = Counter(stimulus.system for stimulus in practice)
        best = min(candidates, key=lambda s: (s.id in rated, systems[s.system], s.sentence in heard))
        candidates.remove(best)
        practice.append(best)
    return practice


def _anchors(design: Design, block: Block, random: Random) -> list[Stimulus]:
    """Pairs whose answer is known: one recording twice, and two different speakers."""
    if not block.anchors:
        return []
    originals = design.anchor_recordings
    anchors = []
    for _ in range(block.anchors):
        same, first = random.choices(originals, k=2)
        other = random.choice([r for r in originals if r.speaker != first.speaker])
        anchors += [
            Stimulus(SAME_ANCHOR, (same.id, same.id), same.speaker, "", "", same.item, same.sentence),
            Stimulus(
                DIFFERENT_ANCHOR, (first.id, other.id), other.speaker, "", "", other.item, other.sentence
            ),
        ]
    return anchors
