import numpy as np
import pandas as pd
import pytest

from soundalike.analysis.ratings import analyse_ratings
from soundalike.analysis.results import Options, Question
from support.ratings import rated
from support.simulated_results import heard_by


def heard_alone(levels, clones):
    """Each speaker has one level, which their clones share. `clones` names each system's speakers."""
    recordings = [(speaker, "original", "original") for speaker in levels]
    recordings += [(speaker, system, "clone") for system, speakers in clones.items() for speaker in speakers]
    stimuli = pd.DataFrame(recordings, columns=["speaker", "system", "source"])
    rows = heard_by(stimuli.assign(stimulus=range(len(stimuli))).astype({"stimulus": str}), 40)
    rows["source"] = pd.Categorical(rows["source"], ["original", "clone"])
    return rated(rows, rows["speaker"].map(levels))


@pytest.mark.parametrize("question", ["intelligibility", "naturalness"])
def test_a_clones_baseline_is_its_own_speakers_originals(question):
    levels = dict(zip("abcdefgh", [2, 2, 2, 0, 0, 0, -4, -4], strict=True))
    rows = heard_alone(levels, {"alder": "abc", "birch": "def"})
    section = analyse_ratings(rows, Question(question, type=question), Options())
    gains = next(table.rows for table in section.tables if table.name == "gain").set_index("system")
    for system, speakers in (("alder", "abc"), ("birch", "def")):
        means = rows[rows["speaker"].isin(list(speakers))].groupby("source")["rating"].mean()
        assert gains.loc[system, "estimate"] == pytest.approx(means["clone"] - means["original"])
        assert -0.8 < gains.loc[system, "lower"] < 0 < gains.loc[system, "upper"] < 0.8


def test_the_opening_means_leave_out_speakers_who_were_never_cloned():
    rows = heard_alone(dict(zip("abcdef", [1, 1, 1, 1, -4, -4], strict=True)), {"alder": "abcd"})
    headline = analyse_ratings(rows, Question("intelligibility"), Options()).headlines[0]
    expected = rows[rows["speaker"] < "e"].groupby("source")["rating"].mean()
    assert np.sort([mean.value for mean in headline.observed]) == pytest.approx(np.sort(expected))
