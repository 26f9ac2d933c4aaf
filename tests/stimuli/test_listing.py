from soundalike.stimuli.listing import a_few, listed, some


def test_names_read_as_a_sentence():
    assert [listed("abc"[:count], "or") for count in range(4)] == ["", "a", "a or b", "a, b or c"]


def test_many_or_long_names_are_cut_short():
    assert some(range(1003), 4) == "0, 1, 2 and 1,000 others"
    assert len(some(["x" * 10_000])) < 100


def test_a_few_phrases_stay_whole():
    assert a_few(["x" * 100, *"abcd"]) == "x" * 100 + ", a, b and 2 others"
