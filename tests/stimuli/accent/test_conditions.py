import pytest

from soundalike.stimuli.accent.conditions import Condition, parse_conditions
from soundalike.stimuli.errors import InputError


def test_a_single_alpha_applies_to_each_accent_alone_and_a_sum_mixes_them():
    assert parse_conditions(["Spanish", "British"], "0.40, .3 + .7", base="American") == [
        Condition("American", "American", {}),
        Condition("Spanish_0.4", "Spanish", {"Spanish": 0.4}),
        Condition("British_0.4", "British", {"British": 0.4}),
        Condition("Spanish_0.3+British_0.7", "Spanish+British", {"Spanish": 0.3, "British": 0.7}),
    ]


@pytest.mark.parametrize(("base", "system"), [("American", "American"), ("", "base")])
def test_no_strength_is_the_base_once_and_a_mix_with_one_accent_is_that_accent(base, system):
    assert parse_conditions(["Spanish", "British"], "0,0+0,0+1,1", base) == [
        Condition(system, base, {}),
        Condition("British_1", "British", {"British": 1}),
        Condition("Spanish_1", "Spanish", {"Spanish": 1}),
    ]


def test_the_columns_of_a_mix_do_not_depend_on_the_order_of_the_vectors():
    for accents, typed in ((["Spanish", "British"], "0.3+0.7"), (["British", "Spanish"], "0.7+0.3")):
        (mix,) = parse_conditions(accents, typed)
        columns = mix.columns(accents)
        assert (columns["alpha"], columns["alpha_Spanish"], columns["alpha_British"]) == ("", "0.3", "0.7")


@pytest.mark.parametrize("typed", ["", "strong", "nan", "inf", "0,5", "0,2,0,4", "0,2", "1,1.0", "0.5+0.5"])
def test_an_unclear_alpha_is_refused(typed):
    with pytest.raises(InputError, match="--alpha"):
        parse_conditions(["Hindi"], typed)


def test_two_vectors_of_one_name_are_refused():
    with pytest.raises(InputError, match="once"):
        parse_conditions(["Hindi", "hindi"], "1")
