import numpy as np
import pandas as pd

from soundalike.analysis.report.latex import latex
from soundalike.analysis.report.tables import columns_of
from soundalike.analysis.results import Table


def test_latex_escapes_what_it_would_otherwise_obey():
    rows = pd.DataFrame({"system": ["[a]_b & 5% \\input{x}"], "estimate": [-0.5]})
    text = latex(Table("t", "#1", rows), rehearsal=True)
    assert r"{[}a]\_b \& 5\% \textbackslash{}input\{x\} & $-$0.50 \\" in text
    assert r"\caption{\#1 Descriptive. Simulated rehearsal data.}" in text


def test_numbers_print_as_a_paper_prints_them():
    tests = {
        "estimate": [0.21118, None],
        "se": [0.03275, None],
        "lower": [-0.0001, None],
        "upper": [0.3, None],
    }
    columns = columns_of(pd.DataFrame({**tests, "p": [8.82e-5, None], "p_holm": [0.2113, None], "df": None}))
    assert {column.heading: column.cells for column in columns} == {
        "Estimate": ["0.211", "not estimable"],
        "SE": ["0.033", "–"],
        "Unadjusted 95% CI": ["0.000 to 0.300", "–"],
        "Unadjusted p": ["8.8e-5", "–"],
        "Holm p": [".2113", "–"],
    }


def test_a_plain_p_and_interval_are_headed_so_only_where_nothing_is_adjusted():
    plain = pd.DataFrame({"lower": [0.1], "upper": [0.9], "p": [0.03]})
    assert r"95\% CI & p \\" in latex(Table("t", "", plain), rehearsal=False).splitlines()
    adjusted = latex(Table("t", "", plain.assign(p_holm=0.09), family="systems"), rehearsal=False)
    assert r"Unadjusted 95\% CI & Unadjusted p & Holm p \\" in adjusted.splitlines()


def test_questions_side_by_side_take_a_cell_each():
    rows = pd.DataFrame(
        {
            "system": ["T10", "T14"],
            "MOS": [4.3209, 1.4],
            "MOS_lower": [4.2, np.nan],
            "MOS_upper": [4.44, np.nan],
            "MOS_group": ["ab", ""],
            "WER ↓": [0.051, np.nan],
        }
    )
    lines = latex(Table("t", "", rows), rehearsal=False).splitlines()
    assert r"System & MOS (95\% CI) & WER $\downarrow$ \\" in lines
    assert r"T10 & 4.32 (4.20 to 4.44) ab & 0.051 \\" in lines
    assert r"T14 & 1.40 & -- \\" in lines
