"""The places on a page that hold a sound."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from .recording import Recording

MAX_SLOTS = 16
SlotRole = Literal["test", "baseline", "reference", "x", "hidden_reference", "low_anchor", "mid_anchor"]
"""A `test` sound is compared with its `baseline`, or judged against a `reference` that the page names.

`x` is the sound to be identified. The last three are MUSHRA's controls.
"""
ANCHOR_CUTOFFS_HZ: dict[SlotRole, int] = {"low_anchor": 3500, "mid_anchor": 7000}
"""A slot with one of these roles plays its recording through a low-pass filter."""


class Slot(NamedTuple):
    recording: str
    role: SlotRole = "test"
    label: str = ""
    """What the listener sees, such as `A`. Empty where the page needs none."""


@dataclass(frozen=True)
class Presented(Recording):
    """A recording in its slot. A filtered copy has an id of its own, and its role as its system."""

    slot: Slot

    @classmethod
    def of(cls, recording: Recording, slot: Slot) -> "Presented":
        described = vars(recording)
        if slot.role in ANCHOR_CUTOFFS_HZ:
            described = {**described, "id": f"{recording.id} ({slot.role})", "system": slot.role}
        return cls(**described, slot=slot)
