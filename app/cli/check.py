from collections import Counter

from ...stimuli.errors import InputError
from .arguments import StudyPath
from .console import warn


def command(folder: StudyPath) -> None:
    """List every problem with a study; if there is none, show its design and length.

    Example: soundalike check my-study
    """
    import pandas as pd

    from ..workspace.workspace import Workspace

    readiness = Workspace(folder).check()
    if not (study := readiness.study):
        raise InputError(*readiness.problems)
    design = study.design
    print(f"{study.title}: a {'rehearsal' if study.settings.rehearsal else 'real study'}, ready to serve.")
    for block in study.settings.blocks:
        stimuli = design.stimuli[block.name]
        systems = Counter(
            speaker for speaker, system in {(s.speaker, s.system) for s in stimuli} if system != "original"
        )
        layout = ""
        if len({stimulus.system for stimulus in stimuli} - {"original"}) > 1:
            layout = ", nested in systems" if max(systems.values()) == 1 else ", crossed with systems"
        print(
            f"\nBlock {block.name!r}: {len(stimuli)} {block.present.replace('_', ' ')} of "
            f"{len({stimulus.speaker for stimulus in stimuli})} speakers{layout}. "
            f"Each listener gets {design.trials_per_listener(block)}."
        )
        print(f"Questions: {', '.join(question.name for question in block.questions)}\n")
        cells = pd.crosstab([s.speaker_set or "all speakers" for s in stimuli], [s.system for s in stimuli])
        with pd.option_context("display.unicode.east_asian_width", True):
            print(cells.rename_axis(index=None, columns=None).to_string())
    print(f"\nAbout {design.expected_minutes:.0f} minutes for each listener.")
    for note in readiness.notes:
        warn(f"Note: {note}")
