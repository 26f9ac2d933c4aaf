"""Every system's recording on one page, with the hidden reference and anchors (ITU-R BS.1534-3)."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from random import Random
from typing import TYPE_CHECKING

from ....stimuli.errors import Problem
from ....stimuli.manifest import ORIGINAL
from ..pairing import counterparts, speakers_without_originals
from ..recording import Recording, Stimulus
from ..slots import ANCHOR_CUTOFFS_HZ, Presented, Slot, SlotRole
from .base import Presentation, lettered

if TYPE_CHECKING:
    from ..design import Design
    from ..settings import Block

MAX_RATED = 12
LONGEST_SECONDS = 12


def _pages(
    originals: list[Recording], clones: list[Recording], *, any_sentence: bool
) -> list[list[Recording]]:
    """For one speaker. Each page is an original, and then at most one recording of each system."""
    by_system = defaultdict(list)
    for clone in sorted(clones, key=lambda recording: recording.system):
        by_system[clone.system].append(clone)
    if not any_sentence:
        by_item = [{each.item: each for each in reversed(own)} for own in by_system.values()]
        references = {original.item: original for original in reversed(originals)}
        pages = [[real, *(own[item] for own in by_item if item in own)] for item, real in references.items()]
        return [page for page in reversed(pages) if len(page) > 1]
    leads, *others = sorted(by_system.values(), key=len, reverse=True)
    columns = [counterparts(leads, originals), leads, *(counterparts(leads, own) for own in others)]
    pages = [list(page) for page in zip(*columns, strict=True)]
    return [page for page in pages if len({recording.item for recording in page}) == 1] or pages


class Mushra(Presentation):
    name = "mushra"
    noun = "MUSHRA pages"
    needs = "an original and a clone of one speaker and item or, with `sentences: any`, of one speaker"
    template = "mushra.html"
    settings = ("sentences", "reference", "low_pass_anchors")
    needs_every_cell = False
    seconds_of_each = 1.0
    """Listeners switch between the sounds part-way, so none has to be heard whole."""

    def stimuli(self, block: "Block", recordings: Sequence[Recording], role: str) -> list[Stimulus]:
        originals, clones = defaultdict(list), defaultdict(list)
        for recording in recordings:
            if recording.system == ORIGINAL and recording.role == role:
                originals[recording.speaker].append(recording)
        for recording in block.chosen(recordings, role):
            if recording.system != ORIGINAL and recording.speaker in originals:
                clones[recording.speaker].append(recording)
        stimuli = []
        for speaker, own in clones.items():
            for page in _pages(originals[speaker], own, any_sentence=block.sentences == "any"):
                real, lead, *_ = page
                id = real.id if block.sentences == "same" else f"{real.id} with {lead.id}"
                stimuli.append(replace(Stimulus.of(lead, page), id=id, system="all systems"))
        return stimuli

    def arrange(self, block: "Block", stimulus: Stimulus, reverse: bool, random: Random) -> list[Slot]:
        real, *clones = stimulus.recordings
        rated: list[tuple[str, SlotRole]] = [(clone, "test") for clone in clones]
        rated.append((real, "hidden_reference"))
        rated += [
            (real, role) for role, hertz in ANCHOR_CUTOFFS_HZ.items() if hertz in block.low_pass_anchors
        ]
        random.shuffle(rated)
        return lettered(rated) if block.reference is False else [Slot(real, "reference"), *lettered(rated)]

    def least_seconds(self, durations: Sequence[float]) -> float:
        return sum(min(seconds, self.seconds_of_each) for seconds in durations)

    def describe(
        self, block: "Block", stimulus: Stimulus, shown: Sequence[Presented], rated: Presented | None
    ) -> dict[str, str]:
        columns = super().describe(block, stimulus, shown, rated)
        return {**columns, "slot_role": rated.slot.role} if rated else columns

    def problems(self, design: "Design", block: "Block") -> Iterator[Problem]:
        stimuli = design.stimuli[block.name]
        real = {
            each.speaker
            for each in design.recordings.values()
            if each.system == ORIGINAL and each.role == "test"
        }
        yield from speakers_without_originals(
            each for each in design.left_out(block) if each.speaker not in real
        )
        rated = max((len(page.recordings) for page in stimuli), default=0) + len(block.low_pass_anchors)
        if rated > MAX_RATED:
            yield Problem(
                f"a page would have {rated} sliders with the hidden reference and anchors, and the limit is "
                f"{MAX_RATED}. Choose fewer systems with `only`, or part them into two blocks.",
                key=("only",),
            )
        rate = design.settings.audio.sample_rate
        for hertz in block.low_pass_anchors:
            if rate <= 2 * hertz:
                yield Problem(
                    f"recordings at {rate} Hz hold nothing above {hertz} Hz to filter out. Remove that "
                    "anchor.",
                    key=("low_pass_anchors",),
                )
        if [question.type for question in block.questions if question.about == "recording"] != ["mushra"]:
            yield Problem(
                "a MUSHRA page asks one question about each sound, of the type `mushra`.", key=("questions",)
            )
        if block.max_plays:
            yield Problem("listeners switch freely on a MUSHRA page. Remove this key.", key=("max_plays",))

    def notes(self, design: "Design", block: "Block") -> Iterator[str]:
        stimuli = design.stimuli[block.name]
        if mixed := design.with_mixed_sentences(block):
            yield (
                f"On {mixed} of the {len(stimuli)} pages of block {block.name!r} the recordings say "
                "different sentences, so the words give away the hidden reference and the anchors. MUSHRA "
                "is meant for one sentence; consider `reference: false`, or a MOS test."
            )
        presented = {id for page in stimuli for id in page.recordings}
        if left_out := [each for each in design.left_out(block) if each.source == "clone"]:
            yield (
                f"Block {block.name!r} leaves out {len(left_out)} clones, such as {left_out[0].id}, for "
                "want of other recordings of the same item."
            )
        if long := [id for id in presented if design.recordings[id].seconds > LONGEST_SECONDS]:
            yield (
                f"{len(long)} recordings of block {block.name!r}, such as {min(long)}, last over "
                f"{LONGEST_SECONDS} s. The MUSHRA standard advises about 10 s."
            )
