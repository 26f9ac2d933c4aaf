"""What a power simulation starts from: the paper's study, a study folder's design, or a pilot's answers."""

from dataclasses import asdict, dataclass, replace
from pathlib import Path

import pandas as pd

from ...analysis.inference.answers import answers_to, questions_in, with_factors
from ...analysis.layout import Layout
from ...analysis.report.wording import listed
from ...analysis.scenario import Scenario, from_pilot
from ...analysis.simulation import INTELLIGIBILITY, SIMILARITY
from ...stimuli.errors import InputError
from .analysis_inputs import read_inputs

PAPER = {"similarity": Layout(), "intelligibility": Layout(originals=True)}


@dataclass(frozen=True)
class Start:
    scenario: Scenario
    excluded: float = 0.5
    """The share of listeners lost. The paper lost 71 of 138."""
    rehearsal: bool = False
    origin: str = "Means are the paper's and SDs are assumed, except where options give them."


def starting_point(study: Path | None, pilot: Path | None, question: str | None) -> Start:
    """A study gives the design, and a pilot the effects; a pilot alone gives both."""
    layout, points = None, 5
    if study:
        question, layout, points = _designed(study, question)
    if pilot:
        start = _piloted(pilot, question)
        return replace(start, scenario=replace(start.scenario, layout=layout or start.scenario.layout))
    layout = layout or PAPER[_chosen(question, list(PAPER), "Without a study or a pilot")]
    return Start(Scenario(layout, (INTELLIGIBILITY if layout.originals else SIMILARITY).on_scale(points)))


def _chosen(question: str | None, names: list[str], where: str) -> str:
    if not names:
        raise InputError(f"{where}, no question has a rating scale, and power is simulated for those alone.")
    if question is not None and question not in names:
        raise InputError(f"{where}, --question can be {listed(names, 'or')}, not {question}.")
    return question or min(names, key=lambda name: name != "similarity")


def _designed(folder: Path, name: str | None) -> tuple[str, Layout, int]:
    from ..workspace.study import load_checked

    design = load_checked(folder).design
    asked = {
        question.name: (block, question)
        for block in design.settings.blocks
        for question in block.questions
        if question.analysis == "ordinal" and block.present != "system_pairs"
    }
    block, question = asked[_chosen(name, list(asked), f"In {folder}")]
    stimuli = pd.DataFrame(map(asdict, design.stimuli[block.name])).rename(columns={"id": "stimulus"})
    alone = stimuli["system"] == "original"
    layout = replace(
        Layout.of(stimuli.assign(item=stimuli["sentence"])),
        originals=bool(alone.any()) or (block.present == "pairs" and question.about == "recording"),
        trials=max(round(design.trials_per_listener(block) * (1 - alone.mean())), 1),
    )
    return question.name, layout, len(question.scale(design.settings.languages[0]))


def _piloted(pilot: Path, name: str | None) -> Start:
    inputs = with_factors(read_inputs(pilot))
    questions = {
        question.name: question for question in questions_in(inputs) if question.analysis == "ordinal"
    }
    question = questions[_chosen(name, list(questions), f"In {pilot}")]
    assert inputs.trials is not None
    listeners = inputs.listeners
    retained = None if listeners is None else listeners.loc[listeners["included"], "listener"]
    start = Start(
        from_pilot(answers_to(question, inputs.trials, retained)),
        rehearsal=inputs.rehearsal,
        origin=f"Means and SDs are those of {question.label} in {pilot}, except where options give them. "
        "A pilot fixes them only roughly: try a smaller --effect and a larger --sd speaker=SD as well.",
    )
    return start if listeners is None else replace(start, excluded=1 - listeners["included"].mean())
