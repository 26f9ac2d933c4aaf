"""What an answer is about, as columns of the export."""

from collections.abc import Iterator, Sequence
from random import Random

from ..columns import joined
from ..design import Design
from ..settings import Block
from ..slots import Slot
from .steps import Step, fields


def subject_of(
    design: Design, block: Block, stimulus_id: str, slots: Sequence[Slot], slot: int | None
) -> dict[str, str]:
    """Of a question on the sound in `slot`, or else on the whole page."""
    presentation, shown = block.presentation, design.presented(slots)
    place = presentation.subject(slots) if slot is None else slot
    rated = None if place is None else shown[place]
    row = {
        "stimulus": stimulus_id,
        "recordings_shown": joined(recording.id for recording in shown),
        "systems": joined(sorted(each.system for each in shown if presentation.is_rated(each.slot))),
    }
    if rated:
        row |= {"source": rated.source, "recording": rated.id, "side": rated.slot.label}
    if stimulus := design.by_id[block.name].get(stimulus_id):  # An anchor is no stimulus of the design.
        row |= {name: getattr(stimulus, name) for name in ("speaker", "speaker_set", "system", "item")}
        row |= presentation.describe(block, stimulus, shown, rated)
    return row


def example_rows(design: Design) -> Iterator[dict[str, str]]:
    """What the export will say of every test stimulus, in one of its arrangements."""
    random = Random(0)
    for block in design.blocks.values():
        for stimulus in design.stimuli[block.name]:
            slots = block.presentation.arrange(block, stimulus, False, random)
            step = Step("test", block.name, stimulus.id, tuple(slots))
            for slot in {field.slot for field in fields(design, step)}:
                yield subject_of(design, block, stimulus.id, slots, slot)
