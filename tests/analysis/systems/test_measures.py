import numpy as np
import pandas as pd
import pytest
from scipy import stats

from soundalike.analysis.inference.inputs import Inputs
from soundalike.analysis.pipeline import analyse
from soundalike.analysis.report.latex import latex
from support.standard_tests import rated


def test_questions_and_metrics_stand_side_by_side_and_are_correlated_over_systems():
    rng = np.random.default_rng(1)
    qualities = {f"s{place}": 1.5 + 0.3 * place for place in range(10)}
    size = {"listeners": 6, "speakers": 3, "items": 1}
    trials = pd.concat(
        rated(rng, qualities, **size).assign(question=name) for name in ("naturalness", "similarity")
    )
    scores = trials.drop_duplicates("stimulus")[["stimulus", "speaker", "system"]]
    scores = scores.rename(columns={"stimulus": "recording"})
    scores["utmos"] = scores["system"].map(qualities) + rng.normal(0, 0.3, len(scores))
    report = analyse(Inputs(trials=trials.reset_index(drop=True), scores=scores))
    section = next(section for section in report.sections if section.name == "systems")
    overview, correlations = section.tables

    heard = trials[trials["question"] == "naturalness"].groupby("system")["rating"].mean()
    measured = scores.groupby("system")["utmos"].mean()
    rows = overview.rows.set_index("system").sort_index()
    assert rows[["naturalness", "utmos"]].to_numpy() == pytest.approx(np.column_stack([heard, measured]))
    assert "Similarity" in latex(overview, rehearsal=False)
    found = correlations.rows.set_index("question").loc["naturalness"]
    assert found["rho"] == pytest.approx(stats.spearmanr(heard, measured).statistic)
    assert found["pearson_r"] == pytest.approx(stats.pearsonr(heard, measured).statistic)
    assert section.findings[0].startswith("Across the 10 systems, naturalness rose with UTMOS")
