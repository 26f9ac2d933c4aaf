import time
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from soundalike.analysis.models import clmm, lmm, parse_formula, quote
from soundalike.stimuli.errors import InputError


def test_nesting_and_slopes_expand_as_in_lme4():
    formula = parse_formula("y ~ a*b - a + (0 + x | g/h) + (a | k:g)")
    assert formula.fixed.terms == (("b",), ("a", "b"))
    assert [(part.name, part.effects.intercept, part.effects.terms) for part in formula.random] == [
        ("g", False, (("x",),)),
        ("g:h", False, (("x",),)),
        ("k:g", True, (("a",),)),
    ]


def test_chinese_names_and_full_width_signs_fit_like_english_ones(study):
    chinese = study.rename(columns={"rating": "评分", "system": "系统", "listener": "听众 (编号)"})
    fit = clmm(chinese, "评分 ～ 系统 ＋（1｜`听众 (编号)`）")
    assert list(fit.coefficients.term) == ["系统B", "系统C"]
    assert fit.loglik == clmm(study, "rating ~ system + (1|listener)").loglik


@given(st.text(st.characters(exclude_characters="`"), min_size=1).filter(lambda name: name != "y"))
def test_any_quoted_name_is_read_back(name):
    assert parse_formula(f"y ~ {quote(name)}").variables == (name,)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("y ~ poly(x, 2)", "poly.. is not supported"),
        ("y ~ log(x, 2)", "more than one argument"),
        ("y ~ log(factor(x))", "calculates with a factor"),
        ("y ~ I(2)", "names no column"),
        ("y ~ log(x) + `log(x)`", "both a function and"),
        ("y ~ x^2", "write I"),
        ("y ~ a %in% b", "found '%in%'"),
        ("log(y) ~ y", "both sides"),
        ("y ~ x + 1|g", "without brackets"),
        ("y ~ (1|g", "found the end"),
        ("y ~ (0|g)", "needs an effect"),
        ("y ~ x + y", "both sides"),
        ("x + z", "expected ~"),
        ("", "expected a column name"),
    ],
)
def test_a_mistake_is_explained(text, words):
    with pytest.raises(InputError, match=words):
        parse_formula(text)


@pytest.mark.parametrize(
    "code", ["open('{}','w')", "{{open('{}','w')}}", "`open('{}','w')`", "I(open('{}','w'))"]
)
def test_code_in_a_formula_is_not_run(study, tmp_path, code):
    with pytest.raises(InputError):
        lmm(study, "score ~ " + code.format(tmp_path / "made"))
    assert not (tmp_path / "made").exists()


@pytest.mark.parametrize(
    ("right", "words"),
    [
        ("x+" * 10**6 + "x", "characters"),
        ("(" * 900 + "x" + ")" * 900, "nested"),
        ("*".join(f"x{i}" for i in range(300)), "terms"),
        ("+".join(f"(1|g{i})" for i in range(31)), "random terms"),
        ("I(" + "x+" * 900 + "x)", "calculations"),
        ("I(" + "x^" * 900 + "x)", "nested"),
    ],
    ids=["length", "depth", "expansion", "random", "sums", "powers"],
)
def test_a_formula_past_a_limit_is_refused_at_once(right, words):
    started = time.process_time()
    with pytest.raises(InputError, match=words):
        parse_formula(f"y ~ {right}")
    assert time.process_time() - started < 0.5


PIECES = st.sampled_from(
    [*"~+-*:/|()01`abxgy ", *"^,", "||", "(1|g)", "I(", "log(", "factor(", "评分", "2", "\0", "."]
)


@settings(max_examples=400)
@given(st.text() | st.lists(PIECES, max_size=20).map(lambda pieces: "y~" + "".join(pieces)))
def test_any_text_parses_or_is_refused_in_words(text):
    with suppress(InputError):
        formula = parse_formula(text)
        assert all(name in text for name in formula.columns_of(formula.response, *formula.variables))


TERMS = st.recursive(
    st.sampled_from([*"abxg", "I(x^2)", "scale(x)", "factor(x)", "log(x + 1)", "I(x * w)", "w"]),
    lambda inner: st.tuples(inner, st.sampled_from("+-*:/"), inner).map(lambda parts: f"({''.join(parts)})"),
    max_leaves=4,
)
PARTS = (
    TERMS
    | st.sampled_from("01")
    | st.builds(
        "({}{}{})".format, st.sampled_from(["1", "x", "b", "0+b"]), st.sampled_from(["|", "||"]), TERMS
    )
)


@settings(max_examples=80)
@given(st.lists(PARTS, min_size=1, max_size=3), st.sampled_from([clmm, lmm]))
def test_any_well_formed_formula_gives_finite_results_or_a_message(parts, model):
    random = np.random.default_rng(0)
    columns = {
        name: random.choice(list(levels), 80) for name, levels in {"a": "pqr", "b": "st", "g": "uvwz"}.items()
    }
    data = pd.DataFrame({**columns, "x": random.integers(5, size=80), "y": random.integers(4, size=80)})
    data["w"] = random.integers(2, size=80)
    with suppress(InputError):
        fit = model(data, "y ~ " + " + ".join(parts))
        assert np.isfinite(fit.coefficients[["estimate", "se"]].to_numpy()).all()
        assert "nan" not in fit.summary().lower()
        assert len(fit.term_tests()) == len(fit.design.formula.fixed.terms)
        assert len(fit.predict())
        for factor in fit.levels:
            assert "nan" not in repr(fit.means(factor, weights="proportional").contrast(factor)).lower()
