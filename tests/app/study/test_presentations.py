"""Which recordings share a page, and in what order."""

from collections import Counter
from random import Random

import pytest

from soundalike.app.study.checking.checks import design_notes, design_problems
from soundalike.app.study.runs import plan
from soundalike.app.study.runs.allocation import Allocated
from soundalike.app.study.runs.steps import least_seconds
from support.designs import crossed, design_of, recording

CMOS = {"present": "system_pairs", "questions": ["comparison"]}
ABX = {"present": "abx", "questions": ["abx"]}
MUSHRA = {"present": "mushra", "questions": ["mushra"]}
SMOS = {"present": "with_reference"}
SAME_DIFFERENT = {"present": "speaker_pairs", "questions": ["same_different"]}


def unmatched():
    """As in most real tables: A and B say the same sentences, but C and the speaker say others."""
    items = {"original": "uvw", "A": "xy", "B": "xy", "C": "pq"}
    return [
        recording(speaker, system, item, speaker_set=speaker_set)
        for speaker, speaker_set in (
            ("s0", "standard"),
            ("s1", "standard"),
            ("s2", "accented"),
            ("s3", "accented"),
        )
        for system, own in items.items()
        for item in own
    ]


def pages(design, seed=0, tallies=None):
    steps = plan.trials(design, tallies or {}, Random(seed))
    return [design.presented(step.slots) for step in steps if step.kind == "test"]


def said(found):
    return "\n".join(map(str, found))


@pytest.mark.parametrize(
    ("settings", "pairings"),
    [
        ({}, {"A vs B"}),
        ({"sentences": "any"}, {"A vs B", "A vs C", "B vs C"}),
        ({"sentences": "any", "baseline": "A"}, {"B vs A", "C vs A"}),
        ({"sentences": "any", "baseline": "original", "only": {"system": "C"}}, {"C vs original"}),
        ({"sentences": "any", "real_speech": True, "only": {"system": ["A", "original"]}}, {"A vs original"}),
    ],
)
def test_systems_meet_as_the_block_says_and_never_across_speakers(settings, pairings):
    design = design_of(unmatched(), {**CMOS, **settings})
    assert not said(design_problems(design))
    assert Counter(s.system for s in design.stimuli["system_pairs"]) == dict.fromkeys(pairings, 8)
    for first, second in pages(design):
        assert first.speaker == second.speaker
        assert (first.item == second.item) == ({first.system, second.system} == {"A", "B"})


def test_a_pairing_that_one_set_lacks_is_explained_and_the_study_runs():
    design = design_of([*unmatched(), recording("s0", "C", "x")], CMOS)
    assert not said(design_problems(design))
    assert (
        "compares A with C for 1 of their 4 speakers. For the others, such as s1, the two have no item in "
        "common"
    ) in said(design_notes(design))


@pytest.mark.parametrize(
    ("block", "key", "words"),
    [
        ({**CMOS, "baseline": "D"}, ("baseline",), "no test recording of stimuli.csv has the system 'D'"),
        ({**CMOS, "baseline": "C"}, ("sentences",), "`sentences: any`"),
        ({**CMOS, "gold": 1}, ("gold",), "only for `present`: recordings"),
        ({**CMOS, "questions": ["abx"]}, ("questions", 0), "It needs `present: abx`"),
        ({**SMOS, "questions": ["preference"]}, ("questions", 0), "does not fit"),
        ({**MUSHRA, "sentences": "any", "questions": ["quality"]}, ("questions",), "of the type `mushra`"),
        (MUSHRA, (), "with `sentences: any`"),
    ],
)
def test_a_block_that_cannot_run_is_named_by_its_key(block, key, words):
    problem = next(design_problems(design_of(unmatched(), block)))
    assert (problem.file, problem.key) == ("study.yaml", ("blocks", 0, *key))
    assert words in problem.message


@pytest.mark.parametrize("block", [CMOS, {**CMOS, "reference": True}, ABX, SAME_DIFFERENT])
def test_sides_are_balanced_within_a_listener_and_reversed_for_the_next(block):
    design = design_of(crossed(), block)
    name = block["present"]

    def in_order(seed, tallies):
        steps = [step for step in plan.trials(design, {name: tallies}, Random(seed)) if step.kind == "test"]
        return {s.stimulus: design.by_id[name][s.stimulus].is_in_order(s.recordings) for s in steps}

    first = in_order(0, {})
    assert sum(first.values()) == len(first) / 2
    second = in_order(1, {id: Allocated(1, 0, 1 if same else -1) for id, same in first.items()})
    assert all(first[id] != second[id] for id in first)


def test_x_is_a_or_b_again_unless_its_words_would_give_it_away():
    design = design_of(
        [*unmatched(), *(recording(f"s{n}", s, "z") for n in (0, 1) for s in "AB")],
        {**ABX, "sentences": "any", "real_speech": True},
    )
    right = Counter()
    for a, b, x in pages(design):
        assert x.id in (a.id, b.id) if a.item == b.item else x.item not in (a.item, b.item)
        assert x.speaker == a.speaker
        right[frozenset((a.system, b.system)), x.system] += 1
    assert len(right) == 12
    assert all(count == right[pair, min(pair)] for (pair, _), count in right.items())


def test_a_reference_is_real_of_the_same_speaker_and_says_another_sentence():
    shown = pages(design_of(crossed(), SMOS))
    assert Counter(test.system for _, test in shown) == {"original": 8, "A": 8, "B": 8, "C": 8}
    for reference, test in shown:
        assert (reference.system, reference.speaker) == ("original", test.speaker)
        assert reference.item != test.item


def test_one_original_for_each_speaker_gives_no_ceiling_and_says_so():
    design = design_of(crossed(items=1), SMOS)
    assert {test.system for _, test in pages(design)} == {*"ABC"}
    assert "no ceiling" in said(design_notes(design))


def test_each_system_meets_its_own_speaker_as_often_as_another_of_the_same_set():
    for seed in range(5):
        shown = pages(design_of(crossed(), {**SAME_DIFFERENT, "per_listener": 16}), seed)
        tested = [next(each.system for each in page if each.slot.role == "test") for page in shown]
        same = [first.speaker == second.speaker for first, second in shown]
        assert set(Counter(zip(tested, same, strict=True)).values()) == {2}
        assert all(a.speaker_set == b.speaker_set and a.id != b.id for a, b in shown)


def test_a_mushra_page_shuffles_every_system_with_the_hidden_reference_and_anchors():
    design = design_of(crossed(), MUSHRA)
    places = Counter()
    for seed in range(60):
        for reference, *rated in pages(design, seed):
            assert sorted(each.system for each in rated) == [*"ABC", "low_anchor", "mid_anchor", "original"]
            assert [each.slot.label for each in rated] == [*"ABCDEF"]
            assert {(each.speaker, each.item) for each in rated} == {(reference.speaker, reference.item)}
            places[[each.id for each in rated].index(reference.id)] += 1
    assert all(50 < places[place] < 110 for place in range(6))  # 80 expected, with an SD of 8.
    assert least_seconds(design, plan.trials(design, {}, Random(0))[-1]) == 7


def test_mushra_runs_without_the_labelled_reference_and_refuses_a_thirteenth_slider():
    plain = design_of(unmatched(), {**MUSHRA, "sentences": "any", "reference": False, "low_pass_anchors": []})
    assert {tuple(sorted(each.system for each in page)) for page in pages(plain)} == {(*"ABC", "original")}
    assert "the words give away" in said(design_notes(plain))
    many = [recording("s0", system, "x") for system in ("original", *"ABCDEFGHIJ")]
    assert "13 sliders" in said(design_problems(design_of(many, MUSHRA)))
    assert not said(design_problems(design_of(many[:-1], MUSHRA)))


def test_practice_spans_the_systems_and_a_ceiling_on_trials_may_exceed_the_stimuli():
    block = {"present": "recordings", "questions": ["quality"], "practice": 4}
    for ceiling, trials in ((10, 10), (500, 32)):
        design = design_of(crossed(), {**block, "max_trials": ceiling})
        steps = plan.trials(design, {}, Random(0))
        assert not said(design_problems(design))
        assert sum(step.kind == "test" for step in steps) == trials
        assert len({design.recordings[s.stimulus].system for s in steps if s.kind == "practice"}) == 4
