from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from soundalike.app.exchange.formats import cells
from soundalike.stimuli.errors import InputError

PATH = Path("t.csv")


def column(*texts):
    return pd.Series(texts, index=range(2, len(texts) + 2), name="x", dtype="str")


def test_numbers_in_their_usual_spellings():
    parsed = cells.numbers(column("4.0", "0,5", "1,234", "−2", "1e-3", "", "NA", "n/a"), PATH)
    np.testing.assert_equal(parsed.to_numpy(), [4, 0.5, 1.234, -2, 0.001, np.nan, np.nan, np.nan])


@pytest.mark.parametrize("texts", [("2", "1,234"), ("0.5", "1,234"), ("0,5", "1.234")])
def test_a_mark_that_may_separate_thousands_is_not_guessed(texts):
    with pytest.raises(InputError, match=r"row 3: x is '1.234', which may have a thousands separator"):
        cells.numbers(column(*texts), PATH)


@pytest.mark.parametrize("text", ["about 3", "#DIV/0!", "inf", "1e999", "1_0", "3%"])
def test_anything_else_is_not_a_number(text):
    with pytest.raises(InputError, match=r"t\.csv, row 3 and 1 more: x is .*not a number"):
        cells.numbers(column("1", text, text), PATH)


def test_identifiers_with_leading_zeros_are_not_numbers():
    assert cells.holds_numbers(column("1", "0.5", "", "NA"))
    assert not cells.holds_numbers(column("007", "12"))


@pytest.mark.parametrize("odd", ["Set one", "set_one", "set one.", "ｓｅｔ one", "set  one"])
def test_a_second_spelling_is_never_a_new_level(odd):
    with pytest.raises(InputError, match=r"row 2: .* other rows have 'set one'"):
        cells.labels(column(odd, "set one", "set one"), PATH)


def test_names_that_really_differ_are_left_alone():
    names = ["snr_-5", "snr_5", "1_11", "11_1", "007", "7", "v1.1", "v1.10", "A", "A+", "NA"]
    assert cells.labels(column(*names), PATH).tolist() == names


def test_listeners_random_ids_may_differ_only_in_case_but_typed_ones_may_not():
    assert cells.labels(column("x_7kQaZn", "x_7kQaZN").rename("listener"), PATH).nunique() == 2
    with pytest.raises(InputError, match="other rows have 'P01'"):
        cells.labels(column("P01", "p01").rename("listener"), PATH)


@pytest.mark.parametrize("mangled", ["1.23457E+15", "#N/A", "1,089"])
def test_a_name_that_a_spreadsheet_mangled_is_refused(mangled):
    with pytest.raises(InputError, match="spreadsheet"):
        cells.labels(column("a", mangled), PATH)


def test_whole_numbers_lose_the_point_that_pandas_gave_them():
    assert cells.identifiers(column("12.0", "p3", "7.0"), PATH).tolist() == ["12", "p3", "7"]
    assert cells.identifiers(column("1.0", "1.5"), PATH).tolist() == ["1.0", "1.5"]
