"""Finding the real recording that another is heard with."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import cycle

from ...stimuli.errors import Problem
from ...stimuli.manifest import ORIGINAL
from .recording import Recording, Stimulus


def pair_with_originals(recordings: Sequence[Recording], role: str = "test") -> list[Stimulus]:
    """Each clone with its `reference`, else its speaker's original of that item, else one in rotation.

    A clone whose speaker has no original is left out.
    """
    by_id = {recording.id: recording for recording in recordings}
    originals: defaultdict[str, list[Recording]] = defaultdict(list)
    for recording in recordings:
        if recording.system == ORIGINAL and recording.role == role:
            originals[recording.speaker].append(recording)
    by_item = {(r.speaker, r.item): r for own in originals.values() for r in reversed(own)}
    turns: Counter[tuple[str, str]] = Counter()
    pairs = []
    for clone in recordings:
        if clone.system == ORIGINAL or clone.role != role:
            continue
        original = by_id.get(clone.columns.get("reference", "")) or by_item.get((clone.speaker, clone.item))
        if original is None and (own := originals[clone.speaker]):
            original = own[turns[clone.speaker, clone.system] % len(own)]
            turns[clone.speaker, clone.system] += 1
        if original is not None:
            pairs.append(Stimulus.of(clone, [original, clone]))
    return pairs


def counterparts(leads: Sequence[Recording], candidates: Sequence[Recording]) -> list[Recording]:
    """For each lead, the candidate of the same item, or else one of the remaining candidates in rotation."""
    by_item = {candidate.item: candidate for candidate in reversed(candidates)}
    items = {lead.item for lead in leads}
    spare = cycle([candidate for candidate in candidates if candidate.item not in items] or candidates)
    return [by_item.get(lead.item) or next(spare) for lead in leads]


class References:
    """Real recordings that show what a speaker sounds like.

    A reference says another sentence than the sounds judged against it, where the speaker has one. Real
    speech can only be tested against another sentence, so clones are then tested on equal terms.
    """

    def __init__(self, recordings: Sequence[Recording], role: str) -> None:
        self._by_id = {recording.id: recording for recording in recordings}
        self._turns: Counter[tuple[str, ...]] = Counter()
        self.by_speaker: dict[str, list[Recording]] = {}
        """A speaker with no original of this role falls back on those that the clones were made from."""
        for wanted in ("enrolment", role):
            own = defaultdict(list)
            for recording in recordings:
                if recording.system == ORIGINAL and recording.role == wanted:
                    own[recording.speaker].append(recording)
            self.by_speaker |= own

    def of(self, recording: Recording) -> Recording | None:
        """The one that its `reference` column names, or else one of its speaker's."""
        named = self._by_id.get(recording.columns.get("reference", ""))
        return named or self.of_speaker(recording.speaker, recording)

    def of_speaker(self, speaker: str, *judged: Recording) -> Recording | None:
        """Never one of the `judged` recordings. Each system goes through the references in rotation."""
        others = [each for each in self.by_speaker.get(speaker, []) if all(each is not one for one in judged)]
        sentences = {recording.sentence for recording in judged}
        fitting = [each for each in others if each.sentence not in sentences] or others
        if not fitting:
            return None
        rotation = (speaker, *(recording.system for recording in judged))
        self._turns[rotation] += 1
        return fitting[(self._turns[rotation] - 1) % len(fitting)]


def speakers_without_originals(unpaired: Iterable[Recording]) -> Iterator[Problem]:
    """The problem with these recordings, for which no original was found."""
    alone = sorted({recording.speaker for recording in unpaired if recording.source == "clone"})
    if alone:
        names = ", ".join(map(repr, alone))
        who = f"speaker {names} has" if len(alone) == 1 else f"the speakers {names} have"
        yield Problem(
            f"{who} clones but no original to pair them with. "
            "Give each real recording the system `original` in stimuli.csv, or use `present: recordings`."
        )
