"""What a scale's own words say: its numbers, and whether it follows the side of the page."""

import pytest
from pydantic import ValidationError

from soundalike.app.study.numerals import shortcut_keys
from soundalike.app.study.questions.comparison import ComparisonScale
from soundalike.app.study.questions.scale import Scale
from soundalike.app.study.sides import speaks_of_sides

LOW_TO_HIGH = ["Not at all", "A little", "Very"]


@pytest.mark.parametrize(
    ("settings", "values"),
    [
        ({"labels": LOW_TO_HIGH}, (1, 2, 3)),
        ({"labels": [0, 1, 2]}, (1, 2, 3)),
        ({"labels": [0, 1, 2], "values": [0, 1, 2]}, (0, 1, 2)),
        ({"labels": [-1, 0, 1]}, (-1, 0, 1)),
        ({"labels": ["−2 (cold)", "0", "+2: warm"]}, (-2, 0, 2)),
        ({"labels": ["Cold", "-1", "0", "Mild", "Warm"]}, (-2, -1, 0, 1, 2)),
    ],
)
def test_a_scale_counts_from_one_unless_it_declares_values_or_has_negative_points(settings, values):
    assert Scale(prompt="?", **settings).scale_values() == values


def test_a_comparison_is_centred_on_nothing_between_the_two():
    assert ComparisonScale().scale_values() == (-3, -2, -1, 0, 1, 2, 3)
    assert ComparisonScale(labels=[*"abcd"]).scale_values() == (-2, -1, 1, 2)


@pytest.mark.parametrize(
    ("kind", "values"),
    [(Scale, [1, 2]), (Scale, [3, 2, 1]), (Scale, [1, 1, 2]), (ComparisonScale, [1, 2, 3])],
)
def test_values_that_do_not_fit_are_refused(kind, values):
    with pytest.raises(ValidationError, match="values"):
        kind(prompt="?", labels=LOW_TO_HIGH, values=values)


@pytest.mark.parametrize(
    ("labels", "keys"),
    [
        (LOW_TO_HIGH, "1 2 3"),
        (["Never", *"123456789", "Always"], "0 1 2 3 4 5 6 7 8 9 "),
        (["3 Good", "2 Fair", "1 Bad"], "3 2 1"),
        (["-1", "0", "+1"], " 0 1"),
        (["18–38", "39 - 59", "60 or older"], "1 2 3"),
    ],
)
def test_a_digit_chooses_the_option_that_shows_it(labels, keys):
    assert " ".join(shortcut_keys(labels)) == keys


@pytest.mark.parametrize(
    ("prompt", "labels", "sided"),
    [
        ("How natural is B compared with A?", LOW_TO_HIGH, True),
        ("How natural is the second recording, next to the other?", LOW_TO_HIGH, True),
        ("Which is clearer?", ["A", "Neither", "B"], True),
        ("How do they compare?", ["Worse", "Same", "Better"], True),
        ("Rate the difference", ["-1", "0", "1"], True),
        ("与A相比，B的音质如何？", ["低", "高"], True),
        ("第二段比第一段自然多少？", ["低", "高"], True),
        ("How alike are A and B?", LOW_TO_HIGH, False),
        ("How different are the first and the second recording?", LOW_TO_HIGH, False),
        ("Go by your first impression. Is it one person?", ["No", "More or less", "Yes"], False),
        ("录音A和录音B有多相似？", ["低", "高"], False),
    ],
)
def test_wording_that_tells_the_sides_apart_is_recognised(prompt, labels, sided):
    assert speaks_of_sides(prompt, labels) == sided
