"""What a power simulation starts from: the paper's study, a study folder's design, or a pilot's answers."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from ...analysis.inference.answers import answers_to, questions_in, varying, with_factors
from ...analysis.inference.model_plan import plan_model
from ...analysis.inference.random_effects import Group
from ...analysis.layout import Layout
from ...analysis.power import Proposal
from ...analysis.scenario import Scenario, from_pilot
from ...analysis.simulation import INTELLIGIBILITY, SIMILARITY
from ...analysis.systems.pilot import planned_from_pilot
from ...analysis.systems.planned import PlannedTest
from ...analysis.systems.roles import REAL, roles_of
from ...analysis.systems.tasks import RATING, TASKS
from ...stimuli.errors import InputError
from ...stimuli.listing import listed
from .analysis_inputs import read_inputs

if TYPE_CHECKING:
    from ..study.design import Design
    from ..study.questions.base import Question
    from ..study.settings import Block

PAPER = {"similarity": Layout(), "intelligibility": Layout(originals=True)}
RATINGS = ("naturalness", "quality")


@dataclass(frozen=True)
class Start:
    scenario: Proposal
    excluded: float
    """The share of listeners lost."""
    origin: str
    rehearsal: bool = False

    @classmethod
    def assumed(cls, scenario: Proposal) -> "Start":
        """The paper lost 71 of 138 listeners. For the standard tests, a fifth is a guess."""
        if isinstance(scenario, Scenario):
            return cls(
                scenario, 0.5, "Means are the paper's and SDs are assumed, except where options give them."
            )
        return cls(
            scenario, 0.2, "The SDs are assumed, except where options give them. A --pilot measures them."
        )

    def changed(
        self,
        layout: Mapping[str, Any],
        sds: Mapping[Group, Sequence[float]],
        effect: float | None,
        difference: float | None,
    ) -> Proposal:
        """With the user's options. `effect` is in logits, and `difference` in the test's own unit."""
        scenario = replace(self.scenario, layout=replace(self.scenario.layout, **layout)).with_sds(sds)
        if effect is not None:
            return scenario.with_effect(effect)
        if isinstance(scenario, PlannedTest):
            return scenario.with_difference(scenario.task.difference if difference is None else difference)
        return scenario


def starting_point(
    study: Path | None, pilot: Path | None, question: str | None, *, between_systems: bool = False
) -> Start:
    """A study gives the design, and a pilot the effects; a pilot alone gives both.

    A rating is planned for its speaker sets or its gain if it has them, unless `between_systems`.
    """
    if study is None:
        return (
            _piloted(pilot, question, between_systems or None) if pilot else _usual(question, between_systems)
        )
    question, designed = _designed(study, question, between_systems)
    if pilot is None:
        return Start.assumed(designed)
    start = _piloted(pilot, question, isinstance(designed, PlannedTest))
    return replace(start, scenario=replace(start.scenario, layout=designed.layout))


def _chosen(question: str | None, names: list[str], where: str) -> str:
    if not names:
        raise InputError(
            f"{where}, no question is a rating or a standard test, and only those can be planned."
        )
    if question is not None and question not in names:
        raise InputError(f"{where}, --question can be {listed(names, 'or')}, not {question}.")
    return question or min(names, key=lambda name: name != "similarity")


def _usual(question: str | None, between_systems: bool) -> Start:
    name = _chosen(question, [*PAPER, *RATINGS, *TASKS], "Without a study or a pilot")
    if name not in PAPER or between_systems:
        return Start.assumed(PlannedTest.assumed(TASKS.get(name, RATING)))
    return Start.assumed(Scenario(PAPER[name], INTELLIGIBILITY if PAPER[name].originals else SIMILARITY))


def _designed(folder: Path, name: str | None, between_systems: bool) -> tuple[str, Proposal]:
    from ..workspace.study import load_checked

    design = load_checked(folder).design
    asked = {
        question.name: (block, question)
        for block in design.settings.blocks
        for question in block.questions
        if question.type in TASKS
        or (question.analysis == "ordinal" and not block.presentation.compares_systems)
    }
    block, question = asked[_chosen(name, list(asked), f"In {folder}")]
    stimuli = pd.DataFrame(map(asdict, design.stimuli[block.name])).rename(columns={"id": "stimulus"})
    stimuli = stimuli.assign(item=stimuli["sentence"])
    as_in_the_paper = (
        block.presentation.rates_the_original
        or question.type == "intelligibility"
        or varying(stimuli, "speaker_set")
    )
    if question.type in TASKS or between_systems or not as_in_the_paper:
        return question.name, _standard_test(design, block, question, stimuli)
    alone = stimuli["system"] == "original"
    layout = replace(
        Layout.of(stimuli),
        originals=bool(alone.any())
        or (block.presentation.rates_the_original and question.about == "recording"),
        trials=max(round(design.trials_per_listener(block) * (1 - alone.mean())), 1),
    )
    points = len(question.scale(design.settings.languages[0]))
    return question.name, Scenario(
        layout, (INTELLIGIBILITY if layout.originals else SIMILARITY).on_scale(points)
    )


def _standard_test(
    design: "Design", block: "Block", question: "Question", stimuli: pd.DataFrame
) -> PlannedTest:
    from ..study.questions.preference import Preference

    task, systems = TASKS.get(question.type, RATING), stimuli["system"].nunique()
    if question.analysis == "ordinal":
        task = task.on_scale(question.scale_values())
    elif isinstance(question, Preference) and question.ties:
        task = task.with_ties()
    elif task.on_one_page:
        systems = sum(map(block.presentation.is_rated, design.example_page(block)))
    elif question.type == "real_fake":
        systems = stimuli.loc[stimuli["system"] != "original", "system"].nunique()
    layout = Layout.crossed_like(stimuli, systems=systems, trials=design.trials_per_listener(block))
    return PlannedTest.assumed(task, layout)


def _piloted(pilot: Path, name: str | None, between_systems: bool | None) -> Start:
    """Where `between_systems` is None, it holds if real speech was rated as one of the systems."""
    inputs = with_factors(read_inputs(pilot))
    questions = {
        question.name: question
        for question in questions_in(inputs)
        if question.analysis == "ordinal" or question.type in TASKS
    }
    question = questions[_chosen(name, list(questions), f"In {pilot}")]
    assert inputs.trials is not None
    listeners = inputs.listeners
    retained = None if listeners is None else listeners.loc[listeners["included"], "listener"]
    answers = answers_to(question, inputs.trials, retained)
    if between_systems is None:
        between_systems = plan_model(answers).factors == ("system",) and REAL in set(roles_of(answers))
    if question.type in TASKS or between_systems:
        start = Start.assumed(planned_from_pilot(answers, question))
        origin = f"The SDs and the use of the scale are those of {question.label} in {pilot}"
        caution = "A pilot fixes them only roughly: try a larger --sd speaker:system=SD as well."
    else:
        start = Start.assumed(from_pilot(answers))
        origin = f"Means and SDs are those of {question.label} in {pilot}"
        caution = (
            "A pilot fixes them only roughly: try a smaller --effect and a larger --sd speaker=SD as well."
        )
    start = replace(
        start, rehearsal=inputs.rehearsal, origin=f"{origin}, except where options give them. {caution}"
    )
    return start if listeners is None else replace(start, excluded=1 - listeners["included"].mean())
