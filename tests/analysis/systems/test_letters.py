import re

import numpy as np
import pytest

from soundalike.analysis.systems.letters import group_letters


def test_neighbours_on_a_ladder_share_letters_in_order():
    scores = np.array([10, 9, 8, 5, 4.5, 0])
    assert group_letters(np.abs(scores[:, None] - scores) < 1.5) == ["a", "ab", "b", "c", "c", "d"]


def test_an_untested_system_has_no_letter():
    tied = np.array([[0, 0, 0], [0, 1, 1], [0, 1, 1]], dtype=bool)
    assert group_letters(tied) == ["", "a", "a"]


@pytest.mark.parametrize("systems", [2, 7, 33, 120])
def test_two_systems_share_a_letter_exactly_when_they_tie(systems):
    rng = np.random.default_rng(systems)
    scores, errors = -np.sort(rng.uniform(0, systems / 2, systems)), rng.uniform(0.1, 2, systems)
    tied = np.abs(scores[:, None] - scores) < np.hypot(errors[:, None], errors)
    letters = [set(re.findall(r"[a-zA-Z]\d*", text)) for text in group_letters(tied)]
    assert np.array_equal([[bool(one & other) for other in letters] for one in letters], tied)
