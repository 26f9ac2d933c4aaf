import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from soundalike.analysis.inference.model_plan import plan_model
from soundalike.analysis.layout import Layout
from support.ratings import layouts, unpaired


def answers(listeners=12, **layout):
    return Layout(**layout).answers(listeners, np.random.default_rng(1))


def groups(rows, terms=()):
    return {":".join(group) for group in plan_model(rows, terms).groups}


def test_the_papers_design_merges_speaker_with_stimulus_and_says_so():
    plan = plan_model(answers())
    assert plan.formula() == (
        "rating ~ speaker_set*system + (1|listener) + (0+speaker_set||speaker) + (1|listener:speaker_set)"
        " + (1|listener:system) + (1|listener:speaker_set:system)"
    )
    assert "(1|speaker) = (1|stimulus)" in plan.notes[0]


def test_several_items_in_a_crossed_design_separate_speaker_system_and_stimulus():
    assert {"speaker", "speaker:system", "stimulus"} <= groups(answers(crossed=True, items=3, trials=60))


def test_a_question_on_one_recording_gets_the_recording_and_the_slopes_of_the_gain():
    found = groups(answers(originals=True, crossed=True, items=2, trials=60))
    assert {"recording", "speaker:source", "listener:source", "listener:source:speaker_set"} <= found


def test_without_recording_ids_each_side_of_a_pair_is_a_recording():
    assert "stimulus:source" in groups(answers(originals=True, items=2).drop(columns=["recording", "item"]))


def test_shared_sentences_vary_by_speaker_set_too():
    assert {"item", "item:speaker_set"} <= groups(answers(items=3, shared_items=True))


def test_an_effect_between_listeners_has_no_listener_slope():
    rows = answers()
    rows = rows[rows["listener"].cat.codes % 2 == rows["speaker_set"].cat.codes]
    assert "listener:speaker_set" not in groups(rows)


def test_a_slope_with_one_answer_to_a_level_is_merged_with_the_residual():
    plan = plan_model(answers(speakers=6, trials=6))
    assert ("listener", "speaker_set", "system") not in plan.groups
    assert any("residual" in note and "listener:speaker_set:system" in note for note in plan.notes)


def test_one_speaker_to_a_set_limits_the_results_to_those_speakers():
    plan = plan_model(answers(speakers=1, crossed=True, items=4))
    assert ("speaker",) not in plan.groups
    assert "speaker" in plan.unsampled


def test_originals_rated_apart_are_a_system_and_need_no_source_term():
    plan = plan_model(unpaired(answers(originals=True, crossed=True, trials=60)))
    assert plan.formula().startswith("rating ~ speaker_set*system + ")
    assert "source" in plan.factors


def test_originals_with_no_system_are_kept():
    rows = answers(originals=True, crossed=True, trials=60)
    rows["system"] = rows["system"].mask(rows["source"] == "original")
    assert len(plan_model(rows).data) == len(rows)


def test_a_term_that_the_system_fixes_takes_its_place():
    rows = answers(sets=1, crossed=True, trials=30)
    plan = plan_model(rows.assign(alpha=rows["system"].cat.codes / 2), ["alpha"])
    assert plan.formula().startswith("rating ~ alpha + (1+alpha|listener) + (1+alpha|speaker) + (1|stimulus)")
    assert "cannot separate from alpha" in plan.notes[0]


def test_a_listeners_factor_varies_by_speaker_and_answers_without_it_are_counted():
    rows = answers()
    rows["home dialect"] = np.array(["", "north", "south"])[rows["listener"].cat.codes % 3]
    plan = plan_model(rows, ["home dialect"])
    assert "+ `home dialect` +" in plan.formula()
    assert ("speaker", "home dialect") in plan.groups
    assert "80 answers with no home dialect" in plan.notes[0]


@pytest.mark.parametrize(
    ("values", "reason"), [("same", "does not vary"), (map(str, range(240)), "240 levels")]
)
def test_a_useless_term_is_left_out_with_the_reason(values, reason):
    plan = plan_model(answers().assign(note=pd.Series(values, index=range(240))), ["note"])
    assert plan.terms == ()
    assert reason in plan.notes[0]


@given(layouts(speakers=st.integers(1, 5), systems=st.integers(1, 3)))
def test_no_two_random_effects_group_the_answers_alike_whatever_their_order(layout):
    rows = layout.answers(3, np.random.default_rng(1))
    plan = plan_model(rows)
    partitions = {frozenset(map(tuple, rows.groupby(list(group)).indices.values())) for group in plan.groups}
    assert len(partitions) == len(plan.groups)
    assert plan_model(rows.sample(frac=1, random_state=1)).formula() == plan.formula()
