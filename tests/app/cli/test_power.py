import pandas as pd
import pytest

from soundalike.analysis.layout import Layout
from soundalike.app.cli.power import command
from soundalike.app.exchange.planning import starting_point
from soundalike.stimuli.errors import InputError
from support.command import run
from support.simulated_results import paper_study, saved, speakers
from support.studies import tone_study


@pytest.fixture(scope="module")
def pilot(tmp_path_factory):
    return saved(tmp_path_factory.mktemp("pilot"), paper_study(speakers(), listeners=12, excluded=4))


def test_power_from_a_pilot_is_printed_tabulated_and_drawn(pilot, tmp_path):
    options = ["--listeners", "8,16", "--speakers", "5", "--studies", 3, "--sd", "speaker=2", "--effect", 1]
    printed = run("power", "--pilot", pilot, *options, "--out", tmp_path).stdout
    assert "speaker sets: 1.00 logits" in printed
    assert "With 5 speakers per set, more listeners cannot help" in printed
    assert printed.startswith((tmp_path / "power.txt").read_text())
    assert list(pd.read_csv(tmp_path / "power.csv")["retained"]) == [6, 12]
    assert "simulated rehearsal data" in printed
    assert "Simulated rehearsal data" in (tmp_path / "power.svg").read_text()
    assert (tmp_path / "power.pdf").read_bytes().startswith(b"%PDF")


def test_a_study_gives_the_design_and_a_pilot_the_effect(pilot, tmp_path):
    block = {"questions": ["intelligibility", "similarity"], "per_listener": 6}
    study = tone_study(tmp_path, design={"speakers": 4, "items": 2}, blocks=[block])
    layout = Layout(speakers=2, systems=2, crossed=True, items=2, trials=6)
    assert starting_point(study.root, None, None).scenario.layout == layout
    scenario = starting_point(study.root, pilot, "intelligibility").scenario
    assert (scenario.layout.crossed, scenario.term) == (True, ("source", "speaker_set"))
    assert abs(scenario.effect) == pytest.approx(1.5, abs=0.8)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"listeners": "20-40"}, "--listeners takes"),
        ({"speakers": ""}, "--speakers takes"),
        ({"sd": ["speaker"]}, "such as speaker=0.8"),
        ({"sd": ["speakers=1"]}, "listener, speaker, stimulus or item"),
        ({"sd": ["speaker=nan"]}, "from 0 to 20"),
        ({"question": "loudness"}, "similarity, intelligibility, naturalness"),
        ({"sd": ["listener=1,2"]}, "Give listener one SD"),
        ({"question": "abx", "difference": 60}, "percentage points, and here lies between -50 and 50"),
        ({"effect": 1, "difference": 1}, "once"),
        ({"question": "mushra", "systems": 1}, "--systems 2 or more"),
    ],
)
def test_a_mistaken_option_is_named_with_its_remedy(options, words, tmp_path):
    with pytest.raises(InputError, match=words):
        command(**options, out=tmp_path)


@pytest.mark.parametrize(
    ("block", "words"),
    [
        ({"present": "recordings", "questions": ["quality"]}, "two systems' means: 0.30 points"),
        ({"present": "system_pairs", "questions": ["comparison"]}, "1 pairing, of which"),
        (
            {"present": "system_pairs", "questions": [{"type": "preference", "ties": True}]},
            "share of choices",
        ),
        ({"present": "recordings", "questions": ["real_fake"]}, "2 systems, of which"),
        ({"present": "mushra", "questions": ["mushra"], "low_pass_anchors": [3500]}, "4 systems, of which"),
    ],
)
def test_a_study_of_a_standard_test_is_planned_as_that_test(block, words, tmp_path):
    study = tone_study(tmp_path, design={"speakers": 4, "items": 2}, blocks=[block])
    planned = starting_point(study.root, None, None, between_systems=True).changed({}, {}, None, None)
    assert words in " ".join(planned.assumptions())
    assert (planned.layout.speakers, planned.layout.items) == (4, 2)
