from collections import Counter
from itertools import pairwise
from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chi2, chisquare

from soundalike.app.study.runs import plan
from soundalike.app.study.runs.allocation import Allocated, least_rated
from soundalike.app.study.runs.ordering import spread_out
from support.designs import crossed, design_of, recording


def planned(design, seed, kind="test"):
    return [step for step in plan.trials(design, {}, Random(seed)) if step.kind == kind]


def test_every_pair_is_equally_likely_at_every_position():
    stimuli = design_of(crossed(4, 1, 3)).stimuli["pairs"]
    counts = np.zeros((12, 12))
    for seed in range(3000):
        counts[[stimuli.index(stimulus) for stimulus in spread_out(stimuli, Random(seed))], range(12)] += 1
    # Over permutations of n things, Pearson's statistic is n / (n - 1) times a chi-square on (n - 1)² df.
    assert chi2.sf(chisquare(counts.ravel()).statistic * 11 / 12, 121) > 0.001


@pytest.mark.parametrize(("speakers", "systems", "items"), [(2, 3, 4), (4, 3, 3), (20, 3, 5), (10, 1, 2)])
def test_no_speaker_or_sentence_comes_twice_in_a_row(speakers, systems, items):
    stimuli = design_of(crossed(speakers, systems, items)).stimuli["pairs"]
    for seed in range(30):
        order = spread_out(stimuli, Random(seed))
        assert sorted(s.id for s in order) == sorted(s.id for s in stimuli)
        assert all(a.speaker != b.speaker and a.sentence != b.sentence for a, b in pairwise(order))


def test_one_speaker_with_one_sentence_can_still_be_ordered():
    stimuli = design_of(crossed(1, 4, 1)).stimuli["pairs"]
    assert set(spread_out(stimuli, Random(0))) == set(stimuli)


@given(st.integers(1, 24), st.lists(st.integers(0, 9), min_size=24, max_size=24), st.randoms())
def test_a_subset_is_balanced_over_cells_and_least_rated_within_them(count, held, random):
    stimuli = design_of(crossed()).stimuli["pairs"]
    tallies = {stimulus.id: Allocated(times) for stimulus, times in zip(stimuli, held, strict=True)}
    chosen = least_rated(stimuli, tallies, count, random)
    per_cell = Counter(dict.fromkeys({s.cell for s in stimuli}, 0)) | Counter(s.cell for s in chosen)
    assert len(set(chosen)) == count
    assert max(per_cell.values()) == -(-count // 6)
    for taken in chosen:
        passed_over = [s for s in stimuli if s.cell == taken.cell and s not in chosen]
        assert all(tallies[taken.id].held <= tallies[other.id].held for other in passed_over)


def test_a_listener_hears_the_original_first_in_half_of_their_pairs():
    design = design_of(crossed())
    for seed in range(20):
        assert sum("/original/" in step.recordings[0] for step in planned(design, seed)) == 12


def test_a_transcriber_hears_no_sentence_twice_even_in_practice_or_a_second_block():
    block = {"present": "recordings", "per_listener": 4, "practice": 1}
    design = design_of(
        crossed(4, 3, 10),
        {**block, "name": "first", "questions": ["transcription"]},
        {**block, "name": "second", "questions": [{"type": "transcription", "name": "again"}]},
    )
    for seed in range(50):
        steps = plan.trials(design, {}, Random(seed))
        sentences = [design.recordings[id].sentence for step in steps for id in step.recordings]
        assert len(sentences) == len(set(sentences)) == 10


def test_nor_is_a_sentence_heard_twice_in_practice_for_transcription():
    block = {"present": "recordings", "questions": ["transcription"], "per_listener": 1, "practice": 2}
    design = design_of(crossed(items=3), block)
    for seed in range(20):
        steps = plan.trials(design, {}, Random(seed))
        heard = sorted(design.recordings[id].sentence for step in steps for id in step.recordings)
        assert heard == ["i0", "i1", "i2"]


def test_checks_anchors_and_breaks_are_placed_among_the_trials():
    design = design_of(crossed(), {"anchors": 2, "attention_checks": 3, "break_every": 10})
    steps = plan.trials(design, {}, Random(3))
    assert Counter(step.kind for step in steps) == {
        "instructions": 1, "practice": 1, "test": 24, "anchor": 4, "attention": 3, "break": 2,
    }  # fmt: skip
    speakers = {
        (
            step.stimulus,
            len({design.recordings[id].speaker for id in step.recordings}),
            len({*step.recordings}),
        )
        for step in steps
        if step.kind == "anchor"
    }
    assert speakers == {("same recording", 1, 1), ("different speakers", 2, 2)}
    assert all(step.expected != 3 for seed in range(20) for step in planned(design, seed, "attention"))


def test_practice_prefers_its_own_recordings_then_pairs_that_are_not_rated():
    own = [recording("p", system, "warm", role="practice") for system in ("original", "A")]
    assert planned(design_of(crossed() + own), 0, "practice")[0].stimulus == "p/A/warm"
    design = design_of(crossed(), {"per_listener": 23})
    for seed in range(10):
        assert planned(design, seed, "practice")[0].stimulus not in {
            s.stimulus for s in planned(design, seed)
        }
