import math

import pytest

from soundalike.analysis.questions.d_prime import abx_d_prime, abx_share, yes_no


@pytest.mark.parametrize(("d_prime", "share"), [(1, 0.5997), (2, 0.7877), (3, 0.9185), (4, 0.9750)])
def test_abx_agrees_with_the_palamedes_toolbox(d_prime, share):
    assert abx_share(d_prime) == pytest.approx(share, abs=5e-5)
    assert abx_d_prime(share) == pytest.approx(d_prime, abs=2e-3)


def test_abx_at_or_below_chance_is_zero_and_perfect_is_infinite():
    assert [abx_d_prime(share) for share in (0.3, 0.5, 1)] == [0, 0, math.inf]


def test_rates_one_sd_either_side_of_the_criterion_are_two_apart_and_unbiased():
    assert yes_no(0.841345, 0.158655) == pytest.approx((2, 0), abs=1e-4)
    assert yes_no(0.5, 0.158655) == pytest.approx((1, 0.5), abs=1e-4)
