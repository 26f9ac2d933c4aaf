"""Which accent a recording has, scored against the stimulus table's `accent`."""

from collections.abc import Sequence
from random import Random
from typing import TYPE_CHECKING, Any

from ....stimuli.accent.conditions import accents_in
from ..recording import Recording
from ..wording import Language, Text, stock
from .base import About
from .choice import Choice, Option, Options

if TYPE_CHECKING:
    from pandas import DataFrame


class AccentIdentification(Choice):
    type: str = "accent_identification"
    about: About = "recording"
    prompt: Text = stock("Which accent does the speaker have?")
    options: Options = (
        Option(value="American", label=stock("American")),
        Option(value="British", label=stock("British")),
        Option(value="Spanish", label=stock("Spanish")),
        Option(value="Hindi", label=stock("Hindi")),
        Option(value="German", label=stock("German")),
        Option(value="French", label=stock("French")),
        Option(value="Mandarin", label=stock("Mandarin")),
    )

    needs_audio = True

    def _option_for(self, accent: str) -> str | None:
        """The right answer. A mix such as `Spanish+British` has none."""
        return next((value for value in self.values if value.casefold() == accent.strip().casefold()), None)

    def simulate(self, random: Random, recordings: Sequence[Recording]) -> str:
        right = self._option_for(recordings[0].columns.get("accent", ""))
        if right and random.random() < 0.5:
            return str(self.values.index(right) + 1)
        return super().simulate(random, recordings)

    def exported(self, answers: "DataFrame", language: Language) -> dict[str, Any]:
        from ....analysis.clones.accent_conditions import heard_accents

        if "accent" not in answers:  # Only anchors, which have no columns, are answered so far.
            return {}
        expected = heard_accents(answers).map(self._option_for, na_action="ignore")
        return {"expected": expected, "correct": (answers["response"] == expected).where(expected.notna())}

    def problems(self, recordings: Sequence[Recording]) -> list[str]:
        accents = {recording.columns.get("accent", "") for recording in recordings} - {""}
        if not accents:
            return ["it needs an `accent` column in stimuli.csv."]
        return [
            f"the accent {accent!r} of stimuli.csv is not among its options. Add it, or correct the table."
            for accent in sorted({name for cell in accents for name in accents_in(cell)})
            if self._option_for(accent) is None
        ]
