"""Which two systems' recordings are heard against each other."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations, product
from typing import TYPE_CHECKING, NamedTuple

from ...stimuli.errors import Problem
from ...stimuli.manifest import ORIGINAL
from .pairing import counterparts
from .recording import Recording, Stimulus

if TYPE_CHECKING:
    from .design import Design
    from .settings import Block


class Rivals(NamedTuple):
    tested: Recording
    baseline: Recording

    def stimulus(self, recordings: Sequence[Recording]) -> Stimulus:
        """Of a page that holds these recordings, the two among them."""
        return replace(
            Stimulus.of(self.tested if self.baseline.system == ORIGINAL else self.baseline, recordings),
            id=f"{self.tested.id} vs {self.baseline.id}",
            system=pairing_name(self.tested.system, self.baseline.system),
        )


def pairing_name(tested: str, baseline: str) -> str:
    return f"{tested} vs {baseline}"


def _entrants(block: "Block", recordings: Sequence[Recording], role: str) -> list[Recording]:
    """A named baseline takes part even if `only` leaves its system out."""
    return [
        recording
        for recording in recordings
        if recording.role == role
        and (
            block.wants(recording, whatever="system")
            if recording.system == block.baseline
            else block.wants(recording) and (block.real_speech or recording.system != ORIGINAL)
        )
    ]


def _pairings(block: "Block", entrants: Sequence[Recording]) -> list[tuple[str, str]]:
    """Tested system and baseline. Without a named one, the later in the alphabet, or else real speech."""
    systems = sorted({each.system for each in entrants}, key=lambda system: (system == ORIGINAL, system))
    if block.baseline:
        return [(system, block.baseline) for system in systems if system != block.baseline]
    return list(combinations(systems, 2))


def rivals(block: "Block", recordings: Sequence[Recording], role: str) -> list[Rivals]:
    """For every pairing of systems, their recordings of the same speaker and item.

    With `sentences: any`, two systems that share no item for a speaker are paired in rotation.
    """
    entrants = _entrants(block, recordings, role)
    spoken: defaultdict[tuple[str, str], list[Recording]] = defaultdict(list)
    by_item: defaultdict[tuple[str, str, str], list[Recording]] = defaultdict(list)
    for recording in entrants:
        spoken[recording.speaker, recording.system].append(recording)
        by_item[recording.speaker, recording.system, recording.item].append(recording)
    speakers = dict.fromkeys(recording.speaker for recording in entrants)
    found = []
    for speaker, (tested, baseline) in product(speakers, _pairings(block, entrants)):
        own, others = spoken[speaker, tested], spoken[speaker, baseline]
        pairs = [Rivals(one, other) for one in own for other in by_item[speaker, baseline, one.item]]
        if not pairs and others and block.sentences == "any":
            pairs = list(map(Rivals, own, counterparts(own, others)))
        found += pairs
    return found


def rival_problems(design: "Design", block: "Block") -> Iterator[Problem]:
    entrants = _entrants(block, list(design.recordings.values()), "test")
    systems = {recording.system for recording in entrants}
    if block.baseline and block.baseline not in systems:
        yield Problem(
            f"no test recording of stimuli.csv has the system {block.baseline!r}.", key=("baseline",)
        )
    elif len(systems) > 1 and block.sentences == "same" and not design.stimuli[block.name]:
        yield Problem(
            "no two systems have a recording of the same speaker and item. Give recordings of one sentence "
            "the same `item` in stimuli.csv, or compare different sentences with `sentences: any`.",
            key=("sentences",),
        )


def rival_notes(design: "Design", block: "Block") -> Iterator[str]:
    """The analysis takes each pairing as it is, so a missing one is no problem."""
    entrants = _entrants(block, list(design.recordings.values()), "test")
    stimuli = design.stimuli[block.name]
    spoken, heard = defaultdict(set), defaultdict(set)
    for recording in entrants:
        spoken[recording.system].add(recording.speaker)
    for stimulus in stimuli:
        heard[stimulus.system].add(stimulus.speaker)
    for tested, baseline in _pairings(block, entrants):
        both, compared = spoken[tested] & spoken[baseline], heard[pairing_name(tested, baseline)]
        if not both:
            yield f"Block {block.name!r} cannot compare {tested} with {baseline}, which share no speaker."
        elif both != compared:
            lack = "no item in common. `sentences: any` compares different sentences"
            if block.sentences == "any":
                lack = "too few recordings"
            yield (
                f"Block {block.name!r} compares {tested} with {baseline} for {len(compared)} of their "
                f"{len(both)} speakers. For the others, such as {min(both - compared)}, the two have {lack}."
            )
    pairs = rivals(block, list(design.recordings.values()), "test")
    if mixed := sum(pair.tested.sentence != pair.baseline.sentence for pair in pairs):
        yield (
            f"In {mixed} of the {len(pairs)} pairs of block {block.name!r} the two systems say different "
            "sentences, so listeners also compare the sentences."
        )
