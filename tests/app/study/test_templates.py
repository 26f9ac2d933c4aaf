"""Every template is settings that run on tables as people have them."""

from random import Random

import pytest

from soundalike.app.exchange.formats.yaml_files import parse_yaml
from soundalike.app.rehearsal.behaviour import Behaviour
from soundalike.app.rehearsal.opinions import Opinions
from soundalike.app.study.checking.checks import design_problems, settings_problems
from soundalike.app.study.design import Design
from soundalike.app.study.runs import plan
from soundalike.app.study.runs.steps import read_form
from soundalike.app.study.settings import Settings
from soundalike.app.workspace.starter import Starter, study_templates
from support.designs import crossed, design_of, recording

STANDARD = sorted(study_templates().keys() - {"similarity", "accent"})
TABLES = {
    "crossed": crossed(),
    "one system, saying other sentences": [
        recording(speaker, system, f"{system}{item}")
        for speaker in ("s0", "s1")
        for system in ("original", "A")
        for item in range(3)
    ],
}


def design_from(template, recordings):
    settings = parse_yaml(Starter(template, languages=("en", "zh")).text(), Settings, name=template)
    return Design.of(settings, recordings)


def simulated(design, listeners):
    """Each test answer, with the recordings that it is about."""
    opinions = Opinions(design, seed=1)
    for number in range(listeners):
        behaviour = Behaviour(opinions, "careful", number, str(number))
        for step in plan.trials(design, {}, Random(number)):
            for field, reply in read_form(design, step, behaviour.answer(step).values):
                if step.kind == "test":
                    yield field.question, reply, field.about(design.presented(step.slots))


@pytest.mark.parametrize("table", TABLES)
@pytest.mark.parametrize("template", STANDARD)
def test_a_template_passes_check_in_both_languages_and_can_be_answered(template, table):
    design = design_from(template, TABLES[table])
    assert [*settings_problems(design.settings), *design_problems(design)] == []
    assert Design.model_validate_json(design.model_dump_json()).stimuli == design.stimuli
    assert list(simulated(design, 1))


@pytest.mark.parametrize("template", ["mos", "smos", "mushra"])
def test_simulated_listeners_put_real_speech_first_and_then_the_alphabet(template):
    totals = dict.fromkeys(("original", *"ABC"), 0)
    for question, reply, (*_, rated) in simulated(design_from(template, crossed()), 5):
        if rated.system in totals:
            totals[rated.system] += question.point(reply)
    assert sorted(totals, key=totals.get, reverse=True) == ["original", *"ABC"]


@pytest.mark.parametrize("template", ["abx", "same-different", "real-fake"])
def test_simulated_listeners_are_right_more_often_than_chance_but_not_always(template):
    right = [reply.number for _, reply, _ in simulated(design_from(template, crossed()), 10)]
    assert 0.6 < sum(right) / len(right) < 0.9


def test_a_block_takes_the_instructions_of_its_question_unless_it_has_its_own():
    assert "which of the two X" in design_from("abx", crossed()).blocks["abx"].instructions["en"]
    assert (
        design_of(crossed(), {"questions": ["abx"], "instructions": "Go"}).blocks["pairs"].instructions["en"]
        == "Go"
    )
