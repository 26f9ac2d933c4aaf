from collections import Counter
from typing import TYPE_CHECKING

from ...stimuli.errors import InputError
from .arguments import StudyPath
from .console import warn

if TYPE_CHECKING:
    from ..study.design import Design
    from ..study.settings import Block


def command(folder: StudyPath) -> None:
    """List every problem with a study; if there is none, show its design and length.

    Example: soundalike check my-study
    """
    from ..workspace.workspace import Workspace

    readiness = Workspace(folder).check()
    if not (study := readiness.study):
        raise InputError(*readiness.problems)
    print(f"{study.title}: a {'rehearsal' if study.settings.rehearsal else 'real study'}, ready to serve.")
    for block in study.settings.blocks:
        _show_block(study.design, block)
    print(f"\nAbout {study.design.expected_minutes:.0f} minutes for each listener.")
    for note in readiness.notes:
        warn(f"Note: {note}")


def _show_block(design: "Design", block: "Block") -> None:
    import pandas as pd

    from ...stimuli.manifest import ORIGINAL

    stimuli = design.stimuli[block.name]
    cloned = {(stimulus.speaker, stimulus.system) for stimulus in stimuli if stimulus.system != ORIGINAL}
    layout = ""
    if block.presentation.needs_every_cell and len({system for _, system in cloned}) > 1:
        systems_of_a_speaker = Counter(speaker for speaker, _ in cloned)
        layout = (
            ", nested in systems" if max(systems_of_a_speaker.values()) == 1 else ", crossed with systems"
        )
    print(
        f"\nBlock {block.name!r}: {len(stimuli)} {block.presentation.noun} of "
        f"{len({stimulus.speaker for stimulus in stimuli})} speakers{layout}. "
        f"Each listener gets {design.trials_per_listener(block)}."
    )
    print(f"Questions: {', '.join(question.name for question in block.questions)}\n")
    cells = pd.crosstab([s.speaker_set or "all speakers" for s in stimuli], [s.system for s in stimuli])
    with pd.option_context("display.unicode.east_asian_width", True):
        print(cells.rename_axis(index=None, columns=None).to_string())
